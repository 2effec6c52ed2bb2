"""What the rules know of a map besides its geometry: its markers and where one can stand."""

import functools
from dataclasses import dataclass

import numpy as np

from constrictor.arrays import Floats, Mask
from constrictor.geometry import Circle
from constrictor.land import STEP_M, VOID, Land

VOID_BELOW_M = 20.0


@dataclass(frozen=True, eq=False)
class Ground:
    """A grid over the map of where a player can stand on dry ground and walk away."""

    west_m: float
    north_m: float
    cell_m: float
    heights_m: Floats
    """(rows along z, columns along x) Foot height at each cell's centre; NaN if not standable."""

    def heights_at(self, x: Floats, z: Floats) -> Floats:
        column = np.floor((x - self.west_m) / self.cell_m).astype(np.intp)
        row = np.floor((z - self.north_m) / self.cell_m).astype(np.intp)
        rows, columns = self.heights_m.shape
        on_grid = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        heights = self.heights_m[row.clip(0, rows - 1), column.clip(0, columns - 1)]
        return np.where(on_grid, heights, np.nan)

    def is_standable(self, x: Floats, z: Floats) -> Mask:
        return ~np.isnan(self.heights_at(x, z))

    def holds(self, x: float, z: float) -> bool:
        return bool(self.is_standable(np.array(x), np.array(z)))

    def points(self) -> Floats:
        """List the centre of every standable cell, as (n, 3) foot positions."""
        return self._points

    @functools.cached_property
    def _points(self) -> Floats:
        row, column = np.nonzero(~np.isnan(self.heights_m))
        x = self.west_m + (column + 0.5) * self.cell_m
        z = self.north_m + (row + 0.5) * self.cell_m
        return np.stack([x, self.heights_m[row, column], z], axis=1)


@dataclass(frozen=True)
class Place:
    name: str
    area: Circle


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
    land: Land | None = None
    """Without it, fog of war needs rays to notice hills."""

    @functools.cached_property
    def void_m(self) -> float:
        """The height below which a body has fallen off the map: well under its lowest floor."""
        floors = [self.ground.points()[:, 1], self.spawns[:, 1], self.loot[:, 1], self.hills[:, 1]]
        if self.land:
            floors.append(self.land.heights[self.land.heights != VOID] * STEP_M)
        if np.isfinite(self.water_level_m):
            floors.append(np.array([self.water_level_m]))
        return float(np.concatenate(floors).min(initial=self.top_m)) - VOID_BELOW_M
