"""Gunfire, footsteps and wounds, as far and as vaguely as a client is told of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from constrictor.bots.sightings import Sound
from constrictor.core.limits import NOBODY
from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.loops.rows import dtype_of
from constrictor_kit.rows import Row, Span
from constrictor_kit.timed import Point

STEPS_HEARD_M = 18.0
SOUNDS_MAX = 8
"""In one view."""
_NOISES_KEPT = 2048
_FELT = -1.0


class Noise(NamedTuple):
    place: Point
    """The centre of a coarse cell."""
    reach_m: float
    team: int = NOBODY
    """Its maker's, whose members know where each other are and so ignore it."""
    victim: int = NOBODY
    """Whoever has just been hurt from there. Nobody else is told."""


class _TimedNoise(Row):
    tick: int
    place: Vector
    reach_m: float
    team: int
    victim: int


class Hearing:
    """The latest noises of a match, in a ring."""

    def __init__(self) -> None:
        self._ring, self._count = np.zeros(_NOISES_KEPT, dtype_of(_TimedNoise)), 0

    def listen(self, noises: Sequence[Noise], tick: int) -> None:
        for noise in noises:
            self._ring[self._count % _NOISES_KEPT] = tick, *noise
            self._count += 1

    def sounds(self, after_tick: int, player: int, team: int, feet: Vector) -> list[Sound]:
        """List hits first, and then the nearest. A cell makes one sound of each kind."""
        heard = _audible(self._ring, self._count, after_tick, player, team, feet)
        return [
            Sound(
                "hit" if gap_m == _FELT else "step" if is_step else "shot",
                np.array((x, y, z)),
                math.dist((x, y, z), feet),
            )
            for gap_m, is_step, x, y, z in sorted(set(heard))[:SOUNDS_MAX]
        ]


@loop
def _audible(
    ring: Span[_TimedNoise], count: int, after_tick: int, player: int, team: int, feet: Vector
) -> list[tuple[float, bool, float, float, float]]:
    heard = []
    for age in range(min(count, len(ring))):
        noise = ring[(count - 1 - age) % len(ring)]
        if noise.tick <= after_tick:
            break
        x, y, z = noise.place
        gap_m = math.sqrt((x - feet[0]) * (x - feet[0]) + (z - feet[2]) * (z - feet[2]))
        if noise.victim == player:
            heard.append((_FELT, False, x, y, z))
        elif gap_m < noise.reach_m and noise.team != team:
            heard.append((gap_m, noise.reach_m == STEPS_HEARD_M, x, y, z))
    return heard
