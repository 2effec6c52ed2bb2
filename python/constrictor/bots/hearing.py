"""Gunfire, footsteps and wounds, as far and as vaguely as a client is told of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from constrictor.core.limits import NOBODY
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.timed import Point

STEPS_HEARD_M = 18.0


class Noise(NamedTuple):
    place: Point
    """The centre of a coarse cell."""
    reach_m: float
    team: int = NOBODY
    """Its maker's, whose members know where each other are and so ignore it."""
    victim: int = NOBODY
    """Whoever has just been hurt from there. Nobody else is told."""


class Hearing:
    """Keeps, for each bot, the most pressing noise since it last thought."""

    def __init__(self, players: Ints) -> None:
        self._rows = {player: row for row, player in enumerate(players.tolist())}
        self._gaps_m = np.full(len(players), np.inf)
        self._heard: dict[int, Noise] = {}

    def listen(self, noises: Sequence[Noise], feet: Floats, teams: Ints) -> None:
        if not noises:
            return
        places = np.array([[complex(noise.place[0], noise.place[2])] for noise in noises])
        reaches_m, makers = np.array([(noise.reach_m, noise.team) for noise in noises]).T[..., None]
        gaps_m = np.abs(feet[:, 0] + 1j * feet[:, 2] - places)
        gaps_m[(gaps_m >= reaches_m) | (teams.astype(float) == makers)] = np.inf
        nearest, nearest_m = gaps_m.argmin(axis=0).tolist(), gaps_m.min(axis=0)
        for row in (nearest_m < self._gaps_m).nonzero()[0].tolist():
            self._heard[row] = noises[nearest[row]]
        self._gaps_m = np.minimum(self._gaps_m, nearest_m)
        for noise in noises:
            if noise.victim in self._rows:
                row = self._rows[noise.victim]
                self._heard[row], self._gaps_m[row] = noise, -1

    def take(self, row: int) -> Noise | None:
        self._gaps_m[row] = np.inf
        return self._heard.pop(row, None)
