"""The lie of a map's land, as a picture: it tells with no ray whether a hill is in the way."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from constrictor.arrays import Floats, Mask

STEP_M = 1 / 8
VOID = np.iinfo(np.int16).min
_SAMPLES = 24
# Closer together near the ends, where a low bank is enough.
_SHARES = np.sin(np.linspace(0, np.pi / 2, _SAMPLES + 4, dtype=np.float32)[2:-2]) ** 2


@dataclass(frozen=True, eq=False)
class Land:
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
        """Tell which of these lines are seen to pass under the land. It may miss a narrow ridge."""
        corner, scale = (self.west_m, 0, self.north_m), (self.cell_m, STEP_M, self.cell_m)
        first = ((starts - corner) / scale).T.astype(np.float32, order="C")
        span = ((ends - starts) / scale).T.astype(np.float32, order="C")
        column, height, row = first[:, None] + span[:, None] * _SHARES[:, None]
        cells = row.astype(np.intp) * self.heights.shape[1] + column.astype(np.intp)
        buried: Mask = (self.heights.take(cells, mode="clip") > height).any(axis=0)
        return buried
