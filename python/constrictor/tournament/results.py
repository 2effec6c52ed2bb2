"""What a match gave each entrant."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from constrictor.shared.events import Ended


class Showing(NamedTuple):
    """One entrant's, over all its copies."""

    entrant: int
    place: float
    """Their mean, from 1. Players who tie share the mean of their places."""
    has_won: bool
    kills: int
    deaths: int
    error: str = ""
    """Why the first of them was stopped."""

    @property
    def rank(self) -> float:
        """The lower the better. A win counts for more than all its other copies' places."""
        return 0.0 if self.has_won else self.place


class MatchResult(NamedTuple):
    number: int
    round: int
    showings: list[Showing]
    seconds: float
    """Simulated."""
    was_stopped: bool = False
    """By the tournament's time limit."""


def showings_of(slots: Sequence[int], ended: Ended, errors: Mapping[int, str]) -> list[Showing]:
    """`slots` has each player's entrant, and `errors` is by entrant."""
    rows = {row.player: row for row in ended.standings}
    # A placement of 0 is still in the running, so it is behind only the winners.
    merits = [
        (player not in ended.winners, rows[player].placement, -rows[player].score)
        for player in range(len(slots))
    ]
    ranked = sorted(merits)
    places = [ranked.index(merit) + (ranked.count(merit) + 1) / 2 for merit in merits]
    showings = []
    for entrant in sorted(set(slots)):
        own = [player for player, each in enumerate(slots) if each == entrant]
        place, has_won = fmean(places[p] for p in own), any(p in ended.winners for p in own)
        kills, deaths = sum(rows[p].kills for p in own), sum(rows[p].deaths for p in own)
        showings.append(Showing(entrant, place, has_won, kills, deaths, errors.get(entrant, "")))
    return showings
