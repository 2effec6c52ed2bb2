"""Circles on the ground plane."""

import math
from typing import NamedTuple

import numpy as np

from constrictor_kit.arrays import Floats, Mask


class Circle(NamedTuple):
    x: float
    z: float
    radius_m: float

    def distances(self, positions: Floats) -> Floats:
        """Measure from the centre to each (..., 3) position, ignoring height."""
        east, south = positions[..., 0] - self.x, positions[..., 2] - self.z
        distances: Floats = np.sqrt(east * east + south * south)
        return distances

    def contains(self, positions: Floats) -> Mask:
        """The rim is outside, so a circle of radius 0 shelters nobody."""
        return self.distances(positions) < self.radius_m

    def outsiders(self, positions: Floats) -> list[int]:
        """Return the rows of (n, 3) positions that it does not contain."""
        rows: list[int] = (~self.contains(positions)).nonzero()[0].tolist()
        return rows

    def gap_to(self, other: "Circle") -> float:
        """Measure between the two centres."""
        return math.hypot(self.x - other.x, self.z - other.z)
