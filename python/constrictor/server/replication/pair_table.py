"""What fog of war remembers of each pair of players, and the loops that keep it.

A pair is named by its cell in a square table, the lower slot giving the row. Ticks count from the
match's start.
"""

import math

from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import TICK_S, TICKS_PER_PACKET
from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.loops.rows import F32, I32, dtype_of
from constrictor.server.replication import sight_lines
from constrictor.shared import body_size
from constrictor_kit.rows import Row, Span

LINGER_TICKS = 18
SIGHTED_LINGER_TICKS = 54
"""After a true sighting, since someone glimpsed between trees will be glimpsed again."""
TOUCHING_M = 2.0
"""Enemies this near are always known: they can shove."""
UNATTENDED = -1e-6
"""In place of a round trip: no client is looking through this player's eyes."""
NEVER_TESTED = -10_000
GRACE_TICKS = 2 * TICKS_PER_PACKET
_TRUST_TICKS = 60
"""How long the terrain alone may keep a pair apart."""
_PROOF_TICKS_MIN, _PROOF_TICKS_PER_M = 6.0, 1 / 30
_RETEST_SEEN_TICKS = 8.0
_MOOT_TICKS = 8
"""How late a test may be."""


class Pair(Row):
    tested: I32
    linger_until: I32
    hidden_until: I32
    cover_share: F32
    """How far along their beam to look for a wall."""


class Test(Row):
    """One pair's turn in a survey."""

    cell: int
    gap_m: float
    proof_ticks: float
    is_moot: bool
    """They will be known anyway until after their next test, so cover is no use to them."""
    is_buried: bool
    sees: bool
    is_hidden: bool


PAIR, TEST = dtype_of(Pair), dtype_of(Test)


def _players(cell: int) -> tuple[int, int]:
    return cell // PLAYERS_MAX, cell % PLAYERS_MAX


def _mark(square: Span[bool], cell: int, value: bool) -> None:
    first, second = _players(cell)
    square[cell], square[second * PLAYERS_MAX + first] = value, value


def _round_trip_s(latencies_s: Span[float], cell: int) -> float:
    """Return the longer of the pair's two."""
    first, second = _players(cell)
    return max(latencies_s[first], latencies_s[second])


@loop
def price_looks(
    cells: Span[int], latencies_s: Span[float], trips_s: Span[float], prices: Span[int]
) -> None:
    for at in range(len(cells)):
        trips_s[at] = _round_trip_s(latencies_s, cells[at])
        prices[at] = sight_lines.price_of(trips_s[at])


@loop
def afford_looks(
    watched: Span[int], latencies_s: Span[float], rays: int, doubtful: Span[bool]
) -> int:
    """Return how many of the watched the rays stretch to, and mark those that need guesses."""
    for at in range(len(watched)):
        price = sight_lines.price_of(_round_trip_s(latencies_s, watched[at]))
        rays -= price
        if rays < 0:
            return at
        doubtful[at] = price > sight_lines.RAYS_PER_PAIR
    return len(watched)


@loop
def expose(
    watched: Span[int], glimpsed: Span[bool], pairs: Span[Pair], known: Span[bool], now: int
) -> int:
    """Reveal the glimpsed, and those not looked at. Move the rest to the front, and count them."""
    kept = 0
    for at in range(len(watched)):
        cell = watched[at]
        if at < len(glimpsed) and not glimpsed[at]:
            watched[kept] = cell
            kept += 1
        else:
            pairs[cell].hidden_until, pairs[cell].linger_until = 0, now + SIGHTED_LINGER_TICKS
            _mark(known, cell, True)
    return kept


@loop
def list_near(
    hostile: Span[int], feet: Span[Vector], range_m: float, cells: Span[int], gaps_m: Span[float]
) -> int:
    count = 0
    for at in range(len(hostile)):
        first, second = _players(hostile[at])
        one, other = feet[first], feet[second]
        east, south = one[0] - other[0], one[2] - other[2]
        if east * east + south * south <= range_m * range_m:
            cells[count], gaps_m[count] = hostile[at], math.sqrt(east * east + south * south)
            count += 1
    return count


def _proof_ticks(gap_m: float) -> float:
    return _PROOF_TICKS_MIN + gap_m * _PROOF_TICKS_PER_M


@loop
def rate_urgency(
    cells: Span[int],
    gaps_m: Span[float],
    pairs: Span[Pair],
    sees: Span[bool],
    now: int,
    tests_steady: float,
    urgency: Span[float],
) -> float:
    """A pair is due from 1 up. Return how far proofs must stretch to keep to that many tests."""
    wanted = 0.0
    for at in range(len(cells)):
        period = _proof_ticks(gaps_m[at]) + (_RETEST_SEEN_TICKS if sees[cells[at]] else 0.0)
        urgency[at] = (now - pairs[cells[at]].tested) / period
        wanted += TICKS_PER_PACKET / period
    stretch = max(wanted / tests_steady, 1.0)
    for at in range(len(cells)):
        urgency[at] = urgency[at] / stretch + (2 if 0 < pairs[cells[at]].hidden_until <= now else 0)
    return stretch


@loop
def plan_tests(
    cells: Span[int],
    gaps_m: Span[float],
    stretch: float,
    pairs: Span[Pair],
    latencies_s: Span[float],
    now: int,
    tests: Span[Test],
    attended: Span[int],
    aheads_s: Span[float],
) -> int:
    """Count the tests that need cover. Between bots, all that matters is who sees whom now."""
    count = 0
    for at in range(len(cells)):
        test, trip_s = tests[at], _round_trip_s(latencies_s, cells[at])
        test.cell, test.gap_m = cells[at], gaps_m[at]
        test.proof_ticks = _proof_ticks(test.gap_m) * stretch
        if trip_s > UNATTENDED:
            test.is_moot = pairs[test.cell].linger_until > now + test.proof_ticks + _MOOT_TICKS
            if not test.is_moot:
                attended[count] = at
                aheads_s[count] = trip_s + (test.proof_ticks + TICKS_PER_PACKET) * TICK_S
                count += 1
    return count


@loop
def aim_at_eyes(
    tests: Span[Test],
    pairs: Span[Pair],
    feet: Span[Vector],
    heights_m: Span[float],
    now: int,
    askers: Span[int],
    starts: Span[Vector],
    ends: Span[Vector],
) -> int:
    """Count the rays. Now and then one confirms the terrain: its grid shows no gap under it."""
    count = 0
    for at in range(len(tests)):
        cell, pair = tests[at].cell, pairs[tests[at].cell]
        # Adding the cell gives each pair its own moment for that.
        is_trusted = (pair.tested + cell) // _TRUST_TICKS == (now + cell) // _TRUST_TICKS
        if not (tests[at].is_buried and is_trusted and pair.hidden_until > 0):
            first, second = _players(cell)
            askers[count] = at
            starts[count] = _eyes(feet[first], heights_m[first])
            ends[count] = _eyes(feet[second], heights_m[second])
            count += 1
    return count


def _eyes(feet: Vector, height_m: float) -> Vector:
    return feet[0], feet[1] + (height_m - body_size.EYES_BELOW_TOP_M), feet[2]


@loop
def note_sightings(
    tests: Span[Test], pairs: Span[Pair], sees: Span[bool], sight_m: float, now: int
) -> None:
    for at in range(len(tests)):
        test = tests[at]
        _mark(sees, test.cell, test.sees and test.gap_m <= sight_m)
        pairs[test.cell].tested = now
        test.is_hidden = not (test.sees or test.is_moot) and test.gap_m > TOUCHING_M


@loop
def note_proofs(tests: Span[Test], pairs: Span[Pair], now: int) -> None:
    for at in range(len(tests)):
        test, pair = tests[at], pairs[tests[at].cell]
        pair.hidden_until = int(now + test.proof_ticks) if test.is_hidden else 0
        if test.sees:
            pair.linger_until = max(pair.linger_until, now + SIGHTED_LINGER_TICKS)
        elif not (test.is_hidden or test.is_moot):
            pair.linger_until = max(pair.linger_until, now + LINGER_TICKS)


@loop
def mark_known(cells: Span[int], pairs: Span[Pair], known: Span[bool], now: int) -> None:
    for at in range(len(cells)):
        pair = pairs[cells[at]]
        has_lapsed = 0 < pair.hidden_until < now - GRACE_TICKS
        if has_lapsed or (pair.hidden_until <= 0 and pair.tested >= 0) or pair.linger_until > now:
            _mark(known, cells[at], True)
