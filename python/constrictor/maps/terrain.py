"""Turns a height field into coloured facets, and lines into paint on the ground."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from constrictor.core.arrays import unit
from constrictor_kit.arrays import Floats, Mask

PAINT_TEXEL_M = 2.0
PAINT_RANGE_M = 4.0
"""A texel's alpha runs from 0 to 1 between this far outside the paint's edge and this far in."""

SAND = np.array([0.80, 0.73, 0.56])
MEADOW = np.array([0.53, 0.63, 0.31])
GRASS = np.array([0.37, 0.54, 0.28])
HEATH = np.array([0.60, 0.60, 0.35])
ROCK = np.array([0.53, 0.52, 0.49])


class Stroke(NamedTuple):
    line: Floats
    """(n, 2) x and z."""
    colour: tuple[float, float, float]
    width_m: float
    filled: bool


def smoothstep(low: float, high: float, values: Floats) -> Floats:
    share = ((values - low) / (high - low)).clip(0, 1)
    eased: Floats = share * share * (3 - 2 * share)
    return eased


def value_noise(x: Floats, z: Floats, seed: int) -> Floats:
    """Smooth noise from 0 to 1, with features about 1 apart."""
    column, row = np.floor(x), np.floor(z)

    def corner(east: int, south: int) -> Floats:
        key = ((column + east) * 7919 + (row + south) * 104_729 + seed * 15_485_863).astype(int)
        for _ in range(2):
            key = ((key ^ key >> 13) & 0xFFFFFFF) * 1_274_126_177
        return np.asarray((key >> 12 & 0xFFFF) / 0xFFFF)

    across, down = smoothstep(0, 1, x - column), smoothstep(0, 1, z - row)
    north = corner(0, 0) * (1 - across) + corner(1, 0) * across
    south = corner(0, 1) * (1 - across) + corner(1, 1) * across
    return north * (1 - down) + south * down


def grid(heights: Floats) -> Floats:
    """Return the (rows, columns, 3) corners of a height map, 1 apart and round the origin."""
    z, x = np.indices(heights.shape) - (np.array(heights.shape)[:, None, None] - 1) / 2
    return np.stack([x, heights, z], axis=2)


def tiles(points: Floats, cells: int) -> list[Floats]:
    """Cut a grid into squares that share their edges."""
    return [
        points[row : row + cells + 1, column : column + cells + 1]
        for row in range(0, points.shape[0] - 1, cells)
        for column in range(0, points.shape[1] - 1, cells)
    ]


def facets(points: Floats) -> Floats:
    """Cut a (rows, columns, 3) grid into (n, 3, 3) triangles, along the physics' diagonal."""
    north_west, north_east = points[:-1, :-1], points[:-1, 1:]
    south_west, south_east = points[1:, :-1], points[1:, 1:]
    corners = [north_west, north_east, south_west, north_east, south_east, south_west]
    return np.stack(corners, axis=2).reshape(-1, 3, 3)


def facet_normals(triangles: Floats) -> Floats:
    """The engine's front faces are clockwise."""
    return unit(np.cross(triangles[:, 2] - triangles[:, 0], triangles[:, 1] - triangles[:, 0]))


def corner_colours(triangles: Floats) -> Floats:
    """Give (n, 3, RGB): sand near y = 0, then grass, heath on the heights, rock where steep."""
    x, y, z = triangles.mean(axis=1).T
    grain = value_noise(x * 0.9, z * 0.9, 1)
    layers = (
        (GRASS, smoothstep(0.25, 0.75, value_noise(x / 70, z / 70, 2) + 0.2 * grain - 0.1)),
        (HEATH, smoothstep(28, 60, y + 8 * grain)),
        (ROCK, 1 - smoothstep(0.76, 0.83, facet_normals(triangles)[:, 1])),
    )
    colours = np.broadcast_to(MEADOW, (len(triangles), 3))
    for colour, share in layers:
        colours = colours + (colour - colours) * share[:, None]
    # Sand goes by corner, or its edge would be a row of teeth.
    beach = 1 - smoothstep(2.2, 3.0, triangles[..., 1:2])
    corners = colours[:, None] + (SAND - colours[:, None]) * beach
    shaded: Floats = corners * (0.96 + 0.08 * grain[:, None, None])
    return shaded


def distances_to_line(x: Floats, z: Floats, line: Floats) -> Floats:
    nearest = np.full(np.broadcast_shapes(x.shape, z.shape), np.inf)
    for start, end in itertools.pairwise(line):
        east, south, step = x - start[0], z - start[1], end - start
        along = ((east * step[0] + south * step[1]) / max(step @ step, 1e-9)).clip(0, 1)
        nearest = np.minimum(
            nearest, (east - along * step[0]) ** 2 + (south - along * step[1]) ** 2
        )
    distances: Floats = np.sqrt(nearest)
    return distances


def paint(strokes: Sequence[Stroke], x: Floats, z: Floats) -> NDArray[np.uint8]:
    """Paint an RGBA picture whose columns lie at `x` and rows at `z`, both ascending.

    Alpha holds the distance to the paint's edge, which stays sharp when the picture is magnified.
    """
    inside_m = np.full((len(z), len(x)), -PAINT_RANGE_M)
    picture = np.zeros((len(z), len(x), 4))
    for line, colour, width_m, filled in strokes:
        if len(line) < 2:
            continue
        margin = width_m / 2 + PAINT_RANGE_M
        low, high = line.min(axis=0) - margin, line.max(axis=0) + margin
        columns = slice(*np.searchsorted(x, (low[0], high[0])))
        rows = slice(*np.searchsorted(z, (low[1], high[1])))
        east, south = x[columns], z[rows, None]
        outline = np.vstack([line, line[0]]) if filled else line
        depth = -distances_to_line(east, south, outline)
        if filled:
            depth = np.where(_encloses(outline, east, south), -depth, depth)
        depth += width_m / 2
        picture[rows, columns][depth > np.minimum(inside_m[rows, columns], 0)] = (*colour, 0)
        inside_m[rows, columns] = np.maximum(inside_m[rows, columns], depth)
    picture[..., 3] = 0.5 + inside_m / (2 * PAINT_RANGE_M)
    return to_bytes(picture)


def to_bytes(picture: Floats) -> NDArray[np.uint8]:
    return np.asarray((picture.clip(0, 1) * 255).round(), dtype=np.uint8)


def _encloses(outline: Floats, x: Floats, z: Floats) -> Mask:
    inside = np.zeros(np.broadcast_shapes(x.shape, z.shape), dtype=bool)
    for (x0, z0), (x1, z1) in itertools.pairwise(outline):
        if z0 != z1:
            inside ^= ((z0 > z) != (z1 > z)) & (x < x0 + (z - z0) * (x1 - x0) / (z1 - z0))
    return inside
