"""Fog of war: who can see what, or could by the time that a snapshot reaches them.

A client's own body is a round trip ahead of the server's, and may start to peek at any moment. So
a look also starts from places that the viewer could reach by then. The places and the points
aimed at are random, so a slit that one look misses is found by the next few.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from constrictor_kit.arrays import UP, Floats, Ints, Mask, length

LINGER_S = 0.6
"""How long a sighting holds. A pair that goes this long without a look counts as seen."""
RETEST_SEEN_S = 0.25
SURVEY_S = 1 / 15
"""How often to call `update`. Each call looks at every hidden pair that it can afford."""
MARGIN_S = 0.1
"""Added to the round trip, for the server's input buffer and a lost snapshot."""
ROUND_TRIP_MAX_S = 0.5
"""A client can pretend to lag, and would be shown more for it."""
RAYS_PER_LOOK, GUESSES = 5, 8
"""Each viewer also takes a ray for each guess and one ahead, and each target one ahead."""
_CLEARANCE_M = 0.25
"""A guess stops this short of a wall."""
_RING = np.arange(GUESSES) * 2 * np.pi / GUESSES

Trace: TypeAlias = Callable[[Floats, Floats], Floats]
"""Takes (n, 3) starts and ends, and says how far along each is blocked: 1 if it is clear."""


class Viewers(NamedTuple):
    keys: Sequence[Hashable]
    """What was known under a key is forgotten when it changes, as it should at a teleport."""
    eyes: Floats
    speeds_m_per_s: Floats
    jumps_m: Floats
    round_trips_s: Floats


class Silhouettes(NamedTuple):
    """The targets, as upright cylinders."""

    keys: Sequence[Hashable]
    tops: Floats
    heights_m: Floats
    radii_m: Floats
    ranges_m: Floats


class _Track:
    """Follows a changing list of points, to tell their velocities."""

    def __init__(self) -> None:
        self._keys: Sequence[Hashable] = []
        self._places: Floats = np.zeros((0, 3))
        self.velocities: Floats = np.zeros((0, 3))

    def move(self, keys: Sequence[Hashable], places: Floats, step_s: float) -> Ints | None:
        """Return each key's former row, or -1 if it is new. Return None if no key has changed."""
        rows, before = None, self._places
        if keys != self._keys:
            former = {key: row for row, key in enumerate(self._keys)}
            rows, before = np.array([former.get(key, -1) for key in keys], np.intp), places.copy()
            before[rows >= 0] = self._places[rows[rows >= 0]]
        self._keys, self._places = keys, places
        self.velocities = np.where(np.isfinite(before), places - before, 0.0) / step_s
        return rows


class SightTable:
    """Its arrays have a row for each viewer, and a column for each target."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._dice = trace, np.random.default_rng(0)
        self._viewers, self._targets = _Track(), _Track()
        self.is_behind = False
        """The last update ran out of rays."""
        self._since_look_s: Floats = np.zeros((0, 0))
        self._since_seen_s: Floats = np.zeros((0, 0))

    def update(
        self, viewers: Viewers, targets: Silhouettes, wanted: Mask, step_s: float, rays_max: int
    ) -> Mask:
        """Return which of the wanted pairs are to be shown. The stalest get the rays."""
        viewers = viewers._replace(round_trips_s=viewers.round_trips_s.clip(0, ROUND_TRIP_MAX_S))
        rows = self._viewers.move(viewers.keys, viewers.eyes, step_s)
        columns = self._targets.move(targets.keys, targets.tops, step_s)
        for axis, former in enumerate((rows, columns)):
            if former is not None:
                self._since_look_s = _rearranged(self._since_look_s, former, axis, RETEST_SEEN_S)
                self._since_seen_s = _rearranged(self._since_seen_s, former, axis, np.inf)
        since_look_s = self._since_look_s = self._since_look_s + step_s
        since_seen_s = self._since_seen_s = self._since_seen_s + step_s
        reaches_m = viewers.speeds_m_per_s * (viewers.round_trips_s + MARGIN_S + SURVEY_S)
        gaps_m = length(targets.tops - viewers.eyes[:, None])
        near = wanted & (gaps_m <= targets.ranges_m + reaches_m[:, None])
        since_look_s[~near] = 0
        row, column = (near & (since_seen_s >= RETEST_SEEN_S)).nonzero()
        stalest = (-since_look_s[row, column]).argsort(kind="stable")
        count = _affordable(row := row[stalest], column := column[stalest], rays_max)
        self.is_behind = count < len(row)
        if count:
            wait_s = min(max(step_s * len(row) / count, SURVEY_S), LINGER_S)
            row, column = row[:count], column[:count]
            seen = self._look(viewers, targets, row, column, wait_s + MARGIN_S)
            since_look_s[row, column] = since_seen_s[row[seen], column[seen]] = 0
        since_seen_s[since_look_s >= LINGER_S] = RETEST_SEEN_S
        return wanted & (since_seen_s < LINGER_S)

    def _look(
        self, viewers: Viewers, targets: Silhouettes, row: Ints, column: Ints, ahead_s: float
    ) -> Mask:
        """`ahead_s` is for how long the answer must hold."""
        eyes, tops, each = viewers.eyes[row], targets.tops[column], np.arange(len(row))
        looking, watched = np.bincount(row).nonzero()[0], np.bincount(column).nonzero()[0]
        moves = self._guess_moves(viewers, looking, ahead_s)[looking.searchsorted(row)]
        steps = self._targets.velocities[watched] * ahead_s
        steps = self._stop_at_walls(targets.tops[watched], steps)[watched.searchsorted(column)]
        across = (tops - eyes)[:, ::-1] * (1, 0, -1)
        across /= np.maximum(length(across), 1e-6)[:, None]
        asides_m = (moves @ across[:, :, None])[..., 0]
        drifts_right = (steps * across).sum(axis=1) > 0

        # Ray 0 is from the eyes to where the head will be, and 1 from ahead. 2 and 3 are from the
        # far right and left, to that edge of the target. 4 is from anywhere to anywhere.
        share, depth, side, soon = self._dice.random((4, RAYS_PER_LOOK, len(row), 1))
        guess = np.full((RAYS_PER_LOOK, len(row)), GUESSES)
        guess[2:] = (
            asides_m.argmax(1),
            asides_m.argmin(1),
            self._dice.integers(0, GUESSES, len(row)),
        )
        share[0], share[1:4], depth[0], soon[0] = 0, 1, 0, 1
        side[0], side[1], side[2], side[3] = 0.5, side[1].round(), 1, 0
        soon[2, :, 0], soon[3, :, 0] = drifts_right, ~drifts_right
        starts = eyes + moves[each, guess] * share
        depth **= 3  # Mostly near the top, which is the first part to clear a wall.
        ends = tops + steps * soon - UP * depth * targets.heights_m[column, None]
        ends += across * (2 * side - 1) * targets.radii_m[column, None]
        clear = self._trace(starts.reshape(-1, 3), ends.reshape(-1, 3)) >= 1
        seen: Mask = np.logical_or.reduce(clear.reshape(RAYS_PER_LOOK, -1))
        return seen

    def _guess_moves(self, viewers: Viewers, rows: Ints, ahead_s: float) -> Floats:
        """Return a ring of runs and jumps for each viewer, and last, where its velocity leads."""
        leads_s = viewers.round_trips_s[rows, None] + ahead_s
        reaches_m = viewers.speeds_m_per_s[rows, None] * leads_s
        turns = _RING + self._dice.random((len(rows), 1))
        leaps = self._dice.uniform(-0.5, 1.5, turns.shape).clip(0, 1)
        moves = np.empty((len(rows), GUESSES + 1, 3))
        moves[:, :-1, 0], moves[:, :-1, 2] = np.cos(turns) * reaches_m, np.sin(turns) * reaches_m
        moves[:, :-1, 1] = np.minimum(viewers.jumps_m[rows, None], reaches_m) * leaps
        moves[:, -1] = self._viewers.velocities[rows] * leads_s
        eyes = viewers.eyes[rows].repeat(GUESSES + 1, axis=0)
        return self._stop_at_walls(eyes, moves.reshape(-1, 3)).reshape(moves.shape)

    def _stop_at_walls(self, starts: Floats, moves: Floats) -> Floats:
        shares = self._trace(starts, starts + moves)
        short = np.maximum(shares - _CLEARANCE_M / np.maximum(length(moves), 1e-6), 0)
        return moves * np.where(shares < 1, short, 1.0)[:, None]


def _rearranged(table: Floats, former: Ints, axis: int, new: float) -> Floats:
    return np.insert(table, table.shape[axis], new, axis).take(former, axis)


def _affordable(row: Ints, column: Ints, rays_max: int) -> int:
    """Count how many of these pairs, from the first, can be looked at."""
    if len(row) * (RAYS_PER_LOOK + GUESSES + 2) <= rays_max:
        return len(row)
    prices = np.full(len(row), RAYS_PER_LOOK)
    for side, price in ((row, GUESSES + 1), (column, 1)):
        prices[np.unique(side, return_index=True)[1]] += price
    return int(prices.cumsum().searchsorted(rays_max, "right"))
