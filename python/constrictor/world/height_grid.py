"""A map's terrain, as a grid of heights: it tells with no ray whether a hill is in the way."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.loops.rows import I16
from constrictor_kit.arrays import Floats, Mask
from constrictor_kit.rows import Span

STEP_M = 1 / 8
VOID = np.iinfo(np.int16).min
_SAMPLES = 24
# Closer together near the ends, where a low bank is enough.
_SHARES = tuple((np.sin(np.linspace(0, np.pi / 2, _SAMPLES + 4)[2:-2]) ** 2).tolist())


@dataclass(frozen=True, eq=False)
class HeightGrid:
    west_m: float
    north_m: float
    cell_m: float
    heights: NDArray[np.int16]
    """(rows along z, columns along x) The least height in each cell of the lowest floor, in STEP_M.

    VOID where there is none, and all round the edge.
    """

    def is_solid(self, places: Floats) -> Mask:
        """Tell which (n, 3) places have some floor all over their cell."""
        column = ((places[:, 0] - self.west_m) / self.cell_m).astype(np.intp)
        row = ((places[:, 2] - self.north_m) / self.cell_m).astype(np.intp)
        solid: Mask = self.heights.take(row * self.heights.shape[1] + column, mode="clip") != VOID
        return solid

    def buries(self, starts: Floats, ends: Floats) -> Mask:
        """Tell which lines are seen to pass under the terrain. It may miss a narrow ridge."""
        buried = np.zeros(len(starts), bool)
        _bury(self, self._writable_heights, self.heights.shape[1], starts, ends, buried)
        return buried

    @functools.cached_property
    def _writable_heights(self) -> NDArray[np.int16]:
        """Or a loop would copy them every time."""
        return np.require(self.heights, np.int16, ("C", "W"))


@loop
def _bury(
    grid: HeightGrid,
    heights: Span[I16],
    columns: int,
    starts: Span[Vector],
    ends: Span[Vector],
    buried: Span[bool],
) -> None:
    west_m, north_m, cell_m = grid.west_m, grid.north_m, grid.cell_m
    for line in range(len(buried)):
        start, end = starts[line], ends[line]
        column, row = (start[0] - west_m) / cell_m, (start[2] - north_m) / cell_m
        east, south = (end[0] - start[0]) / cell_m, (end[2] - start[2]) / cell_m
        for sample in range(_SAMPLES):
            share = _SHARES[sample]
            cell = int(row + south * share) * columns + int(column + east * share)
            height_m = start[1] + (end[1] - start[1]) * share
            if 0 <= cell < len(heights) and heights[cell] * STEP_M > height_m:
                buried[line] = True
                break
