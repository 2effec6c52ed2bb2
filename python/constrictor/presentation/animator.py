"""Solves limbs about 20 times a second, and draws the frames between by blending two solutions.

Where an avatar stands and which way it faces are exact in every frame.
"""

import numpy as np

from constrictor.config.rules import Movement
from constrictor.core.arrays import Records
from constrictor.presentation.poses import Posed, Poser, set_in_world
from constrictor_kit.arrays import Floats, Ints

KEY_S = 1 / 20


class Animator:
    def __init__(self, movement: Movement | None = None) -> None:
        self.poser = Poser(movement)
        self._players = b""
        """The players of the last solution, in its order."""
        self._before: Floats = np.zeros(0)
        self._key: Posed | None = None
        self._age_s = self._unposed_s = 0.0

    def pose(self, avatars: Records, grips: Ints, delta_s: float) -> Posed:
        players, stepped = avatars["player"].tobytes(), np.zeros(len(avatars), bool)
        self._age_s, self._unposed_s = self._age_s + delta_s, self._unposed_s + delta_s
        key, has_newcomer = self._key, False
        if key and players != self._players:
            rows = np.array([self._players.find(player) for player in players], np.intp)
            has_newcomer = -1 in rows
            if not has_newcomer:
                self._before = self._before.take(rows, axis=0)
                key = Posed(key.bones.take(rows, axis=0), key.holding[rows], stepped)
        if key is None or has_newcomer or self._unposed_s + delta_s / 2 >= KEY_S:
            last, key = key, self.poser.pose_at_origin(avatars, grips, self._unposed_s)
            self._before, stepped = (key if has_newcomer else last or key).bones, key.stepped
            self._age_s, self._unposed_s = delta_s, 0.0
        self._key, self._players = key, players
        bones, share = key.bones, self._age_s / KEY_S
        if share < 0.95:
            bones = self._before + (bones - self._before) * share
        return Posed(set_in_world(bones, avatars), key.holding, stepped)
