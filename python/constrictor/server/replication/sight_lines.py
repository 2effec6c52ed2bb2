"""Looks along the very sight lines of chosen pairs, as each player's screen will soon show them."""

import math
from typing import NamedTuple

import numpy as np

from constrictor.core.ticks import TICK_S, TICKS_PER_PACKET
from constrictor.core.vectors import Vector, moved, unit3
from constrictor.loops import loop
from constrictor.shared import body_size
from constrictor.shared.steering import GROUND_GRIP_M_PER_S2
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.rows import Span

RAYS_PER_PAIR = 6
"""From each one's eyes to the other's head, chest and knees."""
GUESSES_ABOVE_S = 0.08
"""Over a longer round trip, a viewer can be well away from where their velocity leads."""
GUESSES = 3
"""Of where else each viewer may be, at each look."""
LEAD_S = TICKS_PER_PACKET * TICK_S
"""Until the next snapshot."""
DRAWN_BEHIND_S = 4 * TICK_S
"""A client's usual interpolation delay."""
_CHEST_SHARE = 0.6
_STANDING_EYES_M = body_size.STANDING_HEIGHT_M - body_size.EYES_BELOW_TOP_M
_GUESS_TURNS = 64
_SERIALS = np.arange(_GUESS_TURNS * GUESSES)
# Low-discrepancy sequences: a slit that one look misses is found by the next few.
_SWERVES = np.sin(_SERIALS * 2.399963) * 1.2
_RISES_M_PER_S = 2.6 * (_SERIALS * 0.7549 % 1 - 0.4)
_OTHER_LEADS = 0.9 * (_SERIALS * 0.5698 % 1)
_OTHER_SHARES = np.array([1, 1, 0.65, 1, 0.35]).take(_SERIALS, mode="wrap")


class Motion(NamedTuple):
    """One row a player slot."""

    feet: Floats
    velocities: Floats
    heights_m: Floats
    latencies_s: Floats


def are_glimpsed(world: RayCaster, motion: Motion, pairs: Ints) -> Mask:
    """Tell whether either of each (n, 2) pair will see any of the other when a packet reaches them.

    By then a player's own eyes are a round trip ahead of the server, and the others just behind.
    """
    starts, ends = np.empty((2, len(pairs) * RAYS_PER_PAIR, 3))
    _aim_at_parts(*motion, pairs, starts, ends)
    return _any_of(world.are_clear(starts, ends), RAYS_PER_PAIR)


def could_be_glimpsed(
    world: RayCaster, motion: Motion, leeways: Floats, pairs: Ints, top_m_per_s: float, turn: int
) -> Mask:
    """Look from a few of the places that each viewer could swerve to within their round trip.

    Only the viewer is in doubt. The other will be drawn where the server already has them.
    `leeways` multiply each player's top speed, and how fast they may rise.
    """
    starts, ends = np.empty((2, len(pairs) * 2 * GUESSES, 3))
    _aim_guesses(*motion, leeways, pairs, top_m_per_s, turn % _GUESS_TURNS, starts, ends)
    return _any_of(world.are_clear(starts, ends), 2 * GUESSES)


def price_of(round_trip_s: float) -> int:
    """Count the rays of a look at a pair, by the longer of its round trips."""
    return RAYS_PER_PAIR + 2 * GUESSES * (round_trip_s > GUESSES_ABOVE_S)


def _any_of(clear: Mask, each: int) -> Mask:
    found: Mask = np.logical_or.reduce(clear.reshape(-1, each), axis=1)
    return found


def _raised(point: Vector, by_m: float) -> Vector:
    return point[0], point[1] + by_m, point[2]


@loop
def _aim_at_parts(
    feet: Span[Vector],
    velocities: Span[Vector],
    heights_m: Span[float],
    latencies_s: Span[float],
    pairs: Span[int],
    starts: Span[Vector],
    ends: Span[Vector],
) -> None:
    for at in range(len(pairs)):
        viewer, other, ray = pairs[at], pairs[at ^ 1], 3 * at
        own = moved(feet[viewer], velocities[viewer], latencies_s[viewer] + LEAD_S)
        eyes = _raised(own, heights_m[viewer] - body_size.EYES_BELOW_TOP_M)
        behind_s = DRAWN_BEHIND_S if latencies_s[viewer] > 0 else 0.0
        drawn = moved(feet[other], velocities[other], LEAD_S - behind_s)
        starts[ray], starts[ray + 1], starts[ray + 2] = eyes, eyes, eyes
        ends[ray] = _raised(drawn, heights_m[other] - body_size.EYES_BELOW_TOP_M)
        ends[ray + 1] = _raised(drawn, heights_m[other] * _CHEST_SHARE)
        ends[ray + 2] = _raised(drawn, body_size.KNEE_M)


@loop
def _aim_guesses(
    feet: Span[Vector],
    velocities: Span[Vector],
    heights_m: Span[float],
    latencies_s: Span[float],
    leeways: Span[float],
    pairs: Span[int],
    top_m_per_s: float,
    turn: int,
    starts: Span[Vector],
    ends: Span[Vector],
) -> None:
    for at in range(len(pairs)):
        viewer, other, first, second = (
            pairs[at],
            pairs[at ^ 1],
            feet[pairs[at & ~1]],
            feet[pairs[at | 1]],
        )
        across = unit3(first[2] - second[2], 0.0, second[0] - first[0])
        velocity, ahead_s = velocities[viewer], latencies_s[viewer] + LEAD_S
        own = moved(feet[viewer], velocity, ahead_s)
        top, spring = top_m_per_s * leeways[2 * viewer], leeways[2 * viewer + 1]
        for guess in range(GUESSES):
            serial, ray = turn * GUESSES + guess, at * GUESSES + guess
            swerve = _SWERVES.item(serial)
            drift = (velocity[0] * across[0] + velocity[2] * across[2]) * math.copysign(1.0, swerve)
            gain = min(max(top - drift, 0.0), GROUND_GRIP_M_PER_S2 * ahead_s)
            aside_m = gain * (ahead_s - gain / (2 * GROUND_GRIP_M_PER_S2)) * swerve
            rise_m = _STANDING_EYES_M + _RISES_M_PER_S.item(serial) * ahead_s * spring
            starts[ray] = _raised(moved(own, across, aside_m), rise_m)
            drawn = moved(feet[other], velocities[other], _OTHER_LEADS.item(serial) * ahead_s)
            level_m = heights_m[other] * _OTHER_SHARES.item(serial) - body_size.EYES_BELOW_TOP_M
            ends[ray] = _raised(drawn, level_m)
