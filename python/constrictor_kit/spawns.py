"""Chooses where the dead return: far from the enemies' centre of mass, and out of their sight."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from constrictor_kit.arrays import UP, Floats, Ints, Mask, length
from constrictor_kit.geometry import Circle

OCCUPIED_M = 1.5
EYE_HEIGHT_M = 1.62
BODY_HEIGHT_M = 0.9


class Sight(Protocol):
    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        """Tell which of these (n, 3) lines meet no cover."""
        ...


class Surroundings(NamedTuple):
    world: Sight
    enemy_feet: Floats
    enemy_eyes: Floats
    occupied: Floats
    """Everyone's feet, friends' included."""
    zone: Circle | None
    is_crowded: bool = False
    """Room is so short that points near an enemy are not ruled out."""


class Shortlist(NamedTuple):
    rows: Ints
    """The points to draw among. Empty if none can be used."""
    seen: bool


class SpawnChoice(NamedTuple):
    row: int
    """Of the points that were offered."""
    position: Floats
    seen: bool


@dataclass(eq=False, repr=False)
class SpawnRule:
    """The SpawnPicker node is one, whose exports are these settings and explain them."""

    visibility_m: float
    enemy_distance_m: float
    choices: int
    eye_height_m: float
    body_height_m: float

    def choose(
        self, points: Floats, around: Surroundings, random: np.random.Generator
    ) -> SpawnChoice | None:
        """Draw among the farthest hidden points; else take the safest seen one; else None."""
        rows, seen = self.shortlist(points, around)
        if not len(rows):
            return None
        row = int(rows[0 if seen else random.integers(len(rows))])
        return SpawnChoice(row, points[row], seen)

    def shortlist(self, points: Floats, around: Surroundings) -> Shortlist:
        """Find the farthest hidden points; with none hidden, the one farthest from any enemy."""
        rows = self._usable(points, around).nonzero()[0]
        if not len(rows) or not len(around.enemy_feet):
            return Shortlist(rows, seen=False)
        centre_of_mass = around.enemy_feet.mean(axis=0)
        farthest_first = rows[np.argsort(-length(points[rows] - centre_of_mass), kind="stable")]
        hidden = (row for row in farthest_first if not self.is_seen(points[row], around))
        if best := list(islice(hidden, max(self.choices, 1))):
            return Shortlist(np.array(best), seen=False)
        return Shortlist(rows[[_nearest_m(points[rows], around.enemy_feet).argmax()]], seen=True)

    def verdicts(self, points: Floats, around: Surroundings) -> list[str]:
        """Call each point "hidden", "seen" or "ruled_out"."""
        return [
            ("seen" if self.is_seen(point, around) else "hidden") if is_free else "ruled_out"
            for point, is_free in zip(points, self._usable(points, around), strict=True)
        ]

    def is_seen(self, position: Floats, around: Surroundings) -> bool:
        """Tell whether any enemy in range has a clear ray to the head or body of someone there."""
        starts, ends = self.sight_lines(position, around)
        return any(  # A few at a time: one clear ray settles it.
            around.world.are_clear(starts[first : first + 8], ends[first : first + 8]).any()
            for first in range(0, len(starts), 8)
        )

    def sight_lines(self, position: Floats, around: Surroundings) -> tuple[Floats, Floats]:
        """Return the lines from each enemy in range, nearest first, to a head and a body there."""
        distances_m = length(around.enemy_feet - position)
        nearest_first = np.argsort(distances_m, kind="stable")
        eyes = around.enemy_eyes[nearest_first[distances_m[nearest_first] <= self.visibility_m]]
        ends = position + UP * np.array([[self.eye_height_m], [self.body_height_m]])
        return np.repeat(eyes, 2, axis=0), np.tile(ends, (len(eyes), 1))

    def _usable(self, points: Floats, around: Surroundings) -> Mask:
        free = _nearest_m(points, around.occupied) > OCCUPIED_M
        if not around.is_crowded:
            free &= _nearest_m(points, around.enemy_feet) >= self.enemy_distance_m
        return free & around.zone.contains(points) if around.zone else free


def _nearest_m(points: Floats, others: Floats) -> Floats:
    x, y, z = (np.square(points[:, axis, None] - others[:, axis]) for axis in range(3))
    nearest: Floats = np.sqrt((x + y + z).min(axis=1, initial=np.inf))
    return nearest
