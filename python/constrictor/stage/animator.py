"""Solves limbs about 20 times a second, and draws the frames between by blending two solutions.

Where a figure stands and which way it faces are exact in every frame.
"""

import numpy as np

from constrictor.arrays import Floats, Ints, Records
from constrictor.stage.poses import Posed, Poser, set_in_world

KEY_S = 1 / 20


class Animator:
    def __init__(self) -> None:
        self.poser = Poser()
        self._cast: bytes | None = None
        self._before: Floats = np.zeros(0)
        self._key = Posed(self._before, *np.zeros((2, 0), bool))
        self._age_s = self._unposed_s = 0.0

    def pose(self, figures: Records, grips: Ints, delta_s: float) -> Posed:
        cast, stepped = figures["player"].tobytes(), np.zeros(len(figures), bool)
        self._age_s, self._unposed_s = self._age_s + delta_s, self._unposed_s + delta_s
        if cast != self._cast or self._unposed_s + delta_s / 2 >= KEY_S:
            key = self.poser.pose_at_origin(figures, grips, self._unposed_s)
            self._before = self._key.bones if cast == self._cast else key.bones
            self._key, self._cast, stepped = key, cast, key.stepped
            self._age_s, self._unposed_s = delta_s, 0.0
        bones, share = self._key.bones, self._age_s / KEY_S
        if share < 0.95:
            bones = self._before + (bones - self._before) * share
        return Posed(set_in_world(bones, figures), self._key.holding, stepped)
