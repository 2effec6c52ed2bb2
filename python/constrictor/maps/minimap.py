"""Draws a map from above, north up, lit from the north-west."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from constrictor.core.arrays import unit
from constrictor.maps import terrain
from constrictor.maps.raster import look_down, pixel_centres
from constrictor_kit.arrays import Floats, Mask, dot
from constrictor_kit.geometry import Circle

PIXELS = 1024
TO_SUN = unit(np.array([-0.5, 0.8, -0.5]))
SHALLOWS = np.array([0.42, 0.78, 0.78])
DEEPS = np.array([0.13, 0.38, 0.58])
VOID = np.array([0.10, 0.12, 0.15])


class Surfaces(NamedTuple):
    triangles: Floats
    """(n, 3, 3)"""
    colours: Floats
    """(n, 3) sRGB from 0 to 1."""
    is_terrain: Mask
    """(n,) Only terrain takes paint."""


def draw(
    surfaces: Surfaces, strokes: Sequence[terrain.Stroke], area: Circle, water_level_m: float
) -> NDArray[np.uint8]:
    """Return (PIXELS, PIXELS, 3) RGB over the square around `area`."""
    heights, top = look_down(surfaces.triangles, area, PIXELS)
    pixel_m = 2 * area.radius_m / PIXELS
    # The last row of each table is for pixels with nothing under them.
    picture = np.vstack([surfaces.colours, VOID])[top]
    add_paint(picture, strokes, area, np.append(surfaces.is_terrain, False)[top])
    normals = terrain.facet_normals(surfaces.triangles)
    light = 0.4 + 0.8 * dot(normals * np.sign(normals[:, 1:2]), TO_SUN).clip(0, 1)
    picture *= np.append(light, 1)[top][..., None]
    if np.isfinite(water_level_m):
        depth = water_level_m - heights
        water = SHALLOWS + (DEEPS - SHALLOWS) * np.sqrt((depth / 8).clip(0, 1))[..., None]
        picture += (water - picture) * (depth / 0.3).clip(0, 1)[..., None]
    lowest = max(water_level_m, float(surfaces.triangles[..., 1].min(initial=0)))
    picture *= _shade(np.maximum(heights, lowest), pixel_m)[..., None]
    return terrain.to_bytes(picture)


def add_paint(
    picture: Floats, strokes: Sequence[terrain.Stroke], area: Circle, is_terrain: Mask
) -> None:
    """Paint roads and fields on a picture of the square around `area`."""
    pixel_m = 2 * area.radius_m / len(picture)
    paint = terrain.paint(strokes, *pixel_centres(area, len(picture))) / 255
    cover = ((paint[..., 3] - 0.5) * 2 * terrain.PAINT_RANGE_M / pixel_m + 0.5).clip(0, 1)
    picture += (paint[..., :3] - picture) * (cover * is_terrain)[..., None]


def _shade(heights: Floats, pixel_m: float) -> Floats:
    """Short shadows and an outline at the foot of every wall, so that levels can be told apart."""
    reach = 8
    padded = np.pad(heights, reach, mode="edge")

    def rise(south: int, east: int) -> Floats:
        return padded[reach + south :, reach + east :][:PIXELS, :PIXELS] - heights

    shadow = np.max([rise(-n, -n) - 2.5 * n * pixel_m for n in range(1, reach + 1)], axis=0)
    step = np.max([rise(0, 1), rise(1, 0), rise(0, -1), rise(-1, 0)], axis=0) - 1.5 * pixel_m
    shade: Floats = (1 - 0.25 * shadow.clip(0, 1)) * (1 - 0.2 * (2 * step).clip(0, 1))
    return shade
