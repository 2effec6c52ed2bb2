"""What the rules know of a map besides its geometry: its markers and where one can stand."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.world.height_grid import STEP_M, VOID, HeightGrid
from constrictor_kit.arrays import Floats, Mask
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground
from constrictor_kit.rows import Span

VOID_BELOW_M = 20.0
VOLUMES_MAX = 64
LAUNCH_LEVEL_MAX_M_PER_S, LAUNCH_UP_MAX_M_PER_S = 18.0, 30.0
_VOLUME_SLACK_M = 0.25
"""A volume reaches this far below its floor, so that uneven ground does not let feet under it."""


@dataclass(frozen=True)
class Place:
    name: str
    area: Circle


@dataclass(frozen=True)
class Volume:
    """An upright cylinder that acts on whoever has their feet in it."""

    effect: Literal["launch", "hurt", "kill"]
    position: tuple[float, float, float]
    """The centre of its floor."""
    radius_m: float
    height_m: float
    velocity: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """That a launch gives."""
    damage_per_s: float = 0.0

    def contains(self, feet: Floats) -> Mask:
        inside = np.empty(feet.shape[:-1], bool)
        _test_each(feet, self.position, self.radius_m, self.height_m, inside)
        return inside


def is_in_volume(feet: Vector, floor: Vector, radius_m: float, height_m: float) -> bool:
    east, up, south = feet[0] - floor[0], feet[1] - floor[1], feet[2] - floor[2]
    return east * east + south * south <= radius_m * radius_m and -_VOLUME_SLACK_M <= up <= height_m


@loop
def _test_each(
    feet: Span[Vector], floor: Vector, radius_m: float, height_m: float, inside: Span[bool]
) -> None:
    for row in range(len(feet)):
        inside[row] = is_in_volume(feet[row], floor, radius_m, height_m)


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    digest: str
    """Hex SHA-256 of all that play depends on: equal in a checkout and in its exports."""
    play_area: Circle
    """Nobody can leave it, and the first zone is drawn inside it."""
    water_level_m: float
    """Minus infinity on a map with no water."""
    top_m: float
    """The height of the highest solid."""
    ground: Ground
    spawns: Floats
    """(n, 3) Foot positions, settled on the floor."""
    loot: Floats
    """(n, 3) Where items may lie, settled on the floor."""
    hills: Floats
    """(n, 4) The centre of each hill's floor, and its radius."""
    places: tuple[Place, ...] = ()
    height_grid: HeightGrid | None = None
    """Without it, fog of war needs rays to notice hills."""
    volumes: tuple[Volume, ...] = ()

    @functools.cached_property
    def hazards(self) -> tuple[Volume, ...]:
        return tuple(volume for volume in self.volumes if volume.effect != "launch")

    def is_hazardous(self, feet: Floats) -> Mask:
        found = np.zeros(feet.shape[:-1], bool)
        for volume in self.hazards:
            found |= volume.contains(feet)
        return found

    @functools.cached_property
    def void_m(self) -> float:
        """The height below which a body has fallen off the map: well under its lowest floor."""
        floors = [self.ground.points()[:, 1], self.spawns[:, 1], self.loot[:, 1], self.hills[:, 1]]
        if self.height_grid:
            floors.append(self.height_grid.heights[self.height_grid.heights != VOID] * STEP_M)
        if np.isfinite(self.water_level_m):
            floors.append(np.array([self.water_level_m]))
        return float(np.concatenate(floors).min(initial=self.top_m)) - VOID_BELOW_M
