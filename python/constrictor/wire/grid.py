"""Quantises positions to 16 bits an axis, as finely as the map's size allows."""

import math

import numpy as np

from constrictor.core.vectors import Vector, moved
from constrictor.loops import loop
from constrictor.loops.rows import I16
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.rows import Span

COARSE_CELL_M = 12.0
_STEPS_MAX = 32767.0


class Grid:
    def __init__(self, layout: Layout) -> None:
        area = layout.play_area
        self._centre = area.x, layout.top_m, area.z
        self.reach_m = max(area.radius_m + 32, 256)
        self.step_m = self.reach_m / _STEPS_MAX

    def pack(self, positions: Floats, cell_m: float = 0.0) -> Ints:
        steps = np.empty(np.shape(positions), np.int16)
        _pack(np.array(positions, float, order="C"), self._centre, self.step_m, cell_m, steps)
        return steps

    def unpack(self, steps: Ints) -> Floats:
        positions: Floats = steps * self.step_m + self._centre
        return positions

    def pack_line(self, starts: Floats, ends: Floats) -> Ints:
        """Pack each line's end. One that leaves the grid is shortened: clipping would bend it."""
        ends = np.array(ends, float, order="C")
        _shorten(np.ascontiguousarray(starts, float), ends, self._centre, self.step_m * _STEPS_MAX)
        return self.pack(ends)

    def pack_coarse(self, positions: Floats) -> Ints:
        """A fixed lattice, not noise: noise could be averaged away."""
        return self.pack(positions, COARSE_CELL_M)


@loop
def _pack(
    positions: Span[Vector], centre: Vector, step_m: float, cell_m: float, steps: Span[I16]
) -> None:
    for row in range(len(positions)):
        x, y, z = positions[row]
        steps[3 * row] = _steps(x, centre[0], step_m, cell_m)
        steps[3 * row + 1] = _steps(y, centre[1], step_m, cell_m)
        steps[3 * row + 2] = _steps(z, centre[2], step_m, cell_m)


def _steps(place_m: float, centre_m: float, step_m: float, cell_m: float) -> int:
    if cell_m:
        place_m = (math.floor(place_m / cell_m) + 0.5) * cell_m
    return round(max(-_STEPS_MAX, min(_STEPS_MAX, (place_m - centre_m) / step_m)))


@loop
def _shorten(starts: Span[Vector], ends: Span[Vector], centre: Vector, reach_m: float) -> None:
    for row in range(len(ends)):
        out, line = moved(ends[row], centre, -1.0), moved(ends[row], starts[row], -1.0)
        spare = max(
            _spare(out[0], line[0], reach_m),
            _spare(out[1], line[1], reach_m),
            _spare(out[2], line[2], reach_m),
        )
        ends[row] = moved(ends[row], line, -spare)


def _spare(out_m: float, line_m: float, reach_m: float) -> float:
    """Return the share of a line that lies beyond the grid, on one axis."""
    return max(abs(out_m) - reach_m, 0.0) / max(abs(line_m), 1e-6)
