"""Ratings from results, by openskill's Plackett-Luce model."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from openskill.models import PlackettLuce

from constrictor.tournament.results import MatchResult

SIGMAS = 1.96
"""Either side of a rating, for 95%."""
# A bot does not change between matches, so there is no drift (tau), and no evidence is damped to
# allow for one (gamma).
_MODEL = PlackettLuce(tau=0.0, gamma=lambda *_: 1.0)


class Rating(NamedTuple):
    mean: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @property
    def uncertainty(self) -> float:
        return SIGMAS * self.sigma

    def leads(self, other: "Rating") -> bool:
        """Tell whether the gap is significant."""
        return self.mean - other.mean > math.hypot(self.uncertainty, other.uncertainty)


def rate(entrants: int, results: Iterable[MatchResult]) -> list[Rating]:
    """Judge all of a round's matches by the ratings before it, so that their order is no help."""
    ratings = [Rating()] * entrants
    for _, matches in groupby(sorted(results), key=lambda result: result.round):
        updates: list[list[Rating]] = [[] for _ in ratings]
        for showings in (match.showings for match in matches):
            teams = [[_MODEL.rating(*ratings[showing.entrant])] for showing in showings]
            rated = _MODEL.rate(teams, ranks=[showing.rank for showing in showings])
            for showing, (after,) in zip(showings, rated, strict=True):
                updates[showing.entrant].append(Rating(after.mu, after.sigma))
        ratings = list(map(_pooled, ratings, updates))
    return ratings


def _pooled(before: Rating, updates: list[Rating]) -> Rating:
    """Multiply the normal distributions, and divide out all but one copy of their shared prior."""
    factors = [(1 - len(updates), before), *((1, update) for update in updates)]
    precision = math.fsum(power / each.sigma**2 for power, each in factors)
    weighted = math.fsum(power * each.mean / each.sigma**2 for power, each in factors)
    return Rating(weighted / precision, precision**-0.5)
