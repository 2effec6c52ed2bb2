"""Ratings from results, by openskill's Plackett-Luce model.

Its usual use, one update after each match, follows players who change: the latest matches count
most. Bots do not change, so these ratings are fitted to all the matches at once.
"""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from openskill.models import PlackettLuce

from constrictor.tournament.results import MatchResult
from constrictor_kit.arrays import Floats

SIGMAS = 1.96
"""Either side of a rating, for 95%."""
_SCALE = 4 / math.log(2)
"""A lead of 4 doubles the odds of finishing ahead."""
_PASSES_MAX, _SETTLED = 100, 1e-3
# With no drift (tau), no damping (gamma) and no noise of its own (beta), an update is the plain
# slope and curvature of a match's likelihood.
_MODEL = PlackettLuce(beta=0.0, tau=0.0, gamma=lambda *_: 1.0)

_Ranking: TypeAlias = tuple[tuple[int, int], ...]
"""Each entrant in a match, and how many finished ahead of it."""


class Rating(NamedTuple):
    mean: float
    sigma: float

    @property
    def uncertainty(self) -> float:
        return SIGMAS * self.sigma

    def leads(self, other: "Rating") -> bool:
        """Tell whether the gap is significant."""
        return self.mean - other.mean > math.hypot(self.uncertainty, other.uncertainty)


def rate(entrants: int, results: Iterable[MatchResult]) -> list[Rating]:
    """Find the likeliest ratings, by Newton's method."""
    rankings = Counter(sorted(map(_ranking_of, results)))
    means, prior = np.full(entrants, _MODEL.mu), _MODEL.sigma**-2
    for _ in range(_PASSES_MAX):
        slopes, curvatures = _evidence(rankings, means)
        # Only gaps matter, and as one rating rises the others fall.
        precisions = prior + curvatures * entrants / (entrants - 1)
        steps = np.clip((slopes - prior * (means - _MODEL.mu)) / precisions, -_SCALE, _SCALE)
        means += steps - steps.mean()
        if np.ptp(steps) < _SETTLED:
            break
    return list(map(Rating, means.tolist(), (precisions**-0.5).tolist()))


def _ranking_of(result: MatchResult) -> _Ranking:
    """In whole numbers, since openskill would take places of 2.25 and 2.75 for a tie."""
    ranks = sorted(showing.rank for showing in result.showings)
    return tuple((showing.entrant, ranks.index(showing.rank)) for showing in result.showings)


def _evidence(rankings: Counter[_Ranking], means: Floats) -> tuple[Floats, Floats]:
    """Return the slope and the curvature of the log-likelihood, along each entrant's rating."""
    slopes, curvatures = np.zeros((2, len(means)))
    for ranking, count in rankings.items():
        variance = _SCALE**2 / len(ranking)  # The model's scale is the root of their sum.
        teams = [[_MODEL.rating(means.item(entrant), variance**0.5)] for entrant, _ in ranking]
        rated = _MODEL.rate(teams, ranks=[rank for _, rank in ranking])
        for (entrant, _), (after,) in zip(ranking, rated, strict=True):
            slopes[entrant] += count * (after.mu - means[entrant]) / variance
            curvatures[entrant] += count * (1 - after.sigma**2 / variance) / variance
    return slopes, curvatures
