"""A heat map of points on the ground, as coloured triangles."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.ground import Ground

_BLUR_CELLS = 1.5
_RAMP = np.array(
    [
        (0.0, 0.25, 0.1, 0.7, 0.0),
        (0.15, 0.45, 0.1, 0.8, 0.45),
        (0.5, 0.95, 0.2, 0.3, 0.6),
        (1.0, 1.0, 0.95, 0.3, 0.8),
    ]
)
"""A density, and its red, green, blue and alpha."""


def density(grid: Ground, points: Floats) -> Floats:
    """Spread (n, 2) points, as (x, z), over a grid's cells. The hottest cell is 1."""
    centres = grid.centres()
    east, south = centres[0, :, 0] - points[:, :1], centres[:, 0, 2] - points[:, 1:]
    by_column, by_row = (
        np.exp(-0.5 * (gaps_m / (_BLUR_CELLS * grid.cell_m)) ** 2) for gaps_m in (east, south)
    )
    total: Floats = by_row.T @ by_column
    return total / max(float(total.max()), 1e-12)


def land_share(ground: Ground) -> Floats:
    """Return 1 on and beside standable ground, fading to 0 away from it."""
    is_land = ~np.isnan(ground.heights_m)
    neighbours = sliding_window_view(np.pad(is_land, 1), (3, 3)).sum(axis=(2, 3))
    share: Floats = np.maximum(is_land, np.clip((neighbours - 2) / 4, 0, 1))
    return share


def colours(densities: Floats) -> Floats:
    return np.stack([np.interp(densities, _RAMP[:, 0], part) for part in _RAMP.T[1:]], axis=-1)


def triangle_corners(side: int) -> Ints:
    """Index a square grid's points, row by row, three for each triangle that covers it."""
    firsts = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    corners: Ints = firsts + np.array([0, 1, side, 1, side + 1, side])
    return corners.ravel()
