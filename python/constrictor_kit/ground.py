"""Where on a map a zone may close."""

import functools
from dataclasses import dataclass

import numpy as np

from constrictor_kit.arrays import Floats, Mask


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
