"""Gunfire, footsteps and wounds, as far and as vaguely as a client is told of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from constrictor.bots.sightings import Sound
from constrictor.core.arrays import Records
from constrictor.core.limits import NOBODY
from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.loops.rows import dtype_of
from constrictor.shared import body
from constrictor.shared.body import Body
from constrictor.shared.traits import factor
from constrictor.wire.grid import COARSE_CELL_M
from constrictor_kit.arrays import Ints
from constrictor_kit.rows import Row, Span
from constrictor_kit.timed import Point

STEPS_HEARD_M = 18.0
SOUNDS_MAX = 8
"""In one view."""
_NOISES_KEPT = 2048
_FELT = -1.0
_STEP_TICKS = 30
_QUIET_M_PER_S = 3.5


class Noise(NamedTuple):
    place: Point
    """The centre of a coarse cell."""
    reach_m: float
    team: int = NOBODY
    """Its maker's, whose members know where each other are and so ignore it."""
    victim: int = NOBODY
    """Whoever has just been hurt from there. Nobody else is told."""


def noise_of(
    player: int, bodies: Records, teams: Ints, reach_m: float, victim: int = NOBODY
) -> Noise:
    place = bodies["position"][player].tolist()
    x, y, z = [(math.floor(metres / COARSE_CELL_M) + 0.5) * COARSE_CELL_M for metres in place]
    return Noise((x, y, z), reach_m, teams.item(player), victim)


def footsteps(bodies: Records, teams: Ints, tick: int) -> list[Noise]:
    walkers = _stepping(bodies, tick % _STEP_TICKS)
    return [noise_of(player, bodies, teams, STEPS_HEARD_M) for player in walkers]


@loop
def _stepping(bodies: Span[Body], turn: int) -> list[int]:
    """List those whose turn it is to make a step, and who are fast enough to be heard."""
    loud = []
    for player in range(turn, len(bodies), _STEP_TICKS):
        east, _, south = bodies[player].velocity
        quiet_m_per_s = _QUIET_M_PER_S * factor(bodies[player].extra_speed)
        is_fast = math.sqrt(east * east + south * south) > quiet_m_per_s
        if is_fast and bodies[player].grounded and bodies[player].stance != body.DEAD:
            loud.append(player)
    return loud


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
        self._lives = b""
        self._reborn_ticks: dict[int, int] = {}

    def listen(self, noises: Sequence[Noise], tick: int, lives: Ints) -> None:
        if (packed := lives.tobytes()) != self._lives:
            reborn = np.frombuffer(self._lives or packed, lives.dtype) != lives
            self._reborn_ticks |= dict.fromkeys(reborn.nonzero()[0].tolist(), tick)
            self._lives = packed
        for noise in noises:
            self._ring[self._count % _NOISES_KEPT] = tick, *noise
            self._count += 1

    def sounds(self, after_tick: int, player: int, team: int, feet: Vector) -> list[Sound]:
        """List hits first, and then the nearest. A cell makes one sound of each kind."""
        after_tick = max(after_tick, self._reborn_ticks.get(player, 0))  # None from a past life.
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
