"""Finds out where players can stand, by asking a World."""

import dataclasses
import math
from typing import Protocol

import numpy as np

from constrictor.maps.raster import look_down, pixel_centres
from constrictor.shared import body_size
from constrictor.world import height_grid
from constrictor.world.layout import Layout
from constrictor.world.queries import Contacts, RayCaster
from constrictor_kit.arrays import UP, Floats, Mask
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground

RADIUS_MIN_M, RADIUS_MAX_M = 5.0, 1000.0
"""Of the play area."""
SETTLE_FROM_M = 0.9
SETTLE_TO_M = 3.0
"""A marker comes to rest on the first floor between this far above it and this far below."""
SOLID_SIZE_MAX_M = 500.0
GROUND_CELLS_MAX = 400
HEIGHT_GRID_CELLS_MAX = 800
_FLOORS_MAX = 12
_FLOOR_DEPTH_M = 500.0


class MapError(Exception):
    """A map cannot be played. The message is meant for whoever chose or made it."""


class SolidQueries(RayCaster, Protocol):
    """The part of `World` that answers before any navigation has been baked."""

    def touch_capsules(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts: ...


def settle(
    world: SolidQueries, points: Floats, from_m: float = SETTLE_FROM_M
) -> tuple[Floats, Mask]:
    """Move points to the floor. Also says which found one that can be stood on."""
    starts, ends = points + UP * from_m, points - UP * SETTLE_TO_M
    fraction, normal = world.cast_rays(starts, ends)
    feet = starts + (ends - starts) * fraction[:, None]
    return feet, normal[:, 1] >= body_size.WALKABLE_NORMAL_Y


def have_room(world: SolidQueries, feet: Floats) -> Mask:
    """Whether a standing player fits at each spot."""
    height_m = body_size.STANDING_HEIGHT_M - body_size.STEP_M
    centres = feet + UP * (body_size.STEP_M + height_m / 2)
    contacts = world.touch_capsules(centres, np.full(len(feet), height_m), body_size.RADIUS_M)
    return contacts.depth_m <= 0


def are_buried(world: SolidQueries, points: Floats, ways_min: int) -> Mask:
    """Whether each point is inside a solid. A capsule cannot tell: a triangle mesh is hollow.

    A ray leaves a solid unhindered, so the way out is clear while the way back is not. That must be
    so in `ways_min` of five directions. It is also so from behind a one-sided wall or roof.
    """
    ways_out = np.zeros(len(points), int)
    for way in np.vstack([np.eye(3), -np.eye(3)[::2]]) * SOLID_SIZE_MAX_M:
        reach = world.cast_rays(points, points + way).fraction[:, None] * 0.9999
        ways_out += world.cast_rays(points + way * reach, points).fraction < 1
    return ways_out >= ways_min


def faults(
    world: SolidQueries,
    points: Floats,
    area: Circle | None,
    water_level_m: float,
    buried_ways: int = 5,
) -> list[str]:
    """Say what is wrong with each marker's position: an empty text where nothing is."""
    feet, floored = settle(world, points)
    feet = np.where(floored[:, None], feet, points)
    buried = are_buried(world, feet + UP * SETTLE_FROM_M, buried_ways)
    checks = {
        "is outside the play area": area.contains(points) if area else np.ones(len(points), bool),
        "is inside a solid, or has no room for a player": have_room(world, feet) & ~buried,
        f"has no walkable floor within {SETTLE_TO_M:g} m below it": floored,
        "is in deep water": feet[:, 1] > water_level_m - body_size.SWIM_DEPTH_M,
    }
    return [
        next((fault for fault, passed in checks.items() if not passed[index]), "")
        for index in range(len(points))
    ]


def find_ground(
    world: SolidQueries, walkable: Floats, area: Circle, water_level_m: float
) -> Ground:
    """Sample the lowest of the (n, 3, 3) `walkable` triangles, and check each cell for real."""
    cells = min(math.ceil(2 * area.radius_m), GROUND_CELLS_MAX)
    heights = -look_down(walkable * (1, -1, 1), area, cells).heights_m
    x, z = pixel_centres(area, cells)
    row, column = np.nonzero(np.isfinite(heights))
    feet, floored = settle(world, np.column_stack([x[column], heights[row, column], z[row]]))
    good = floored & (feet[:, 1] > water_level_m) & area.contains(feet) & have_room(world, feet)
    standable = np.full((cells, cells), np.nan)
    standable[row[good], column[good]] = feet[good, 1]
    west, north = area.x - area.radius_m, area.z - area.radius_m
    return Ground(west, north, 2 * area.radius_m / cells, standable)


def find_height_grid(world: RayCaster, area: Circle, top_m: float) -> height_grid.HeightGrid:
    """Drop a ray through each corner of a grid, floor after floor, to the last."""
    cells = min(math.ceil(2 * area.radius_m), HEIGHT_GRID_CELLS_MAX)
    cell_m = 2 * area.radius_m / cells
    west, north = area.x - area.radius_m, area.z - area.radius_m
    z, x = np.indices((cells + 1, cells + 1)).reshape(2, -1) * cell_m
    starts = np.column_stack([x + west, np.full(len(x), top_m + 1), z + north])
    floors_m, rows = np.full(len(x), -np.inf), np.arange(len(x))
    for _ in range(_FLOORS_MAX):
        fraction = world.cast_rays(starts[rows], starts[rows] - UP * _FLOOR_DEPTH_M).fraction
        rows, fraction = rows[fraction < 1], fraction[fraction < 1]
        floors_m[rows] = starts[rows, 1] - fraction * _FLOOR_DEPTH_M
        starts[rows, 1] = floors_m[rows] - 0.05
    floors_m[rows] = -np.inf
    corners = (
        np.floor(floors_m / height_grid.STEP_M)
        .clip(height_grid.VOID, -1 - height_grid.VOID)
        .astype(np.int16)
    )
    around = np.lib.stride_tricks.sliding_window_view(corners.reshape(cells + 1, -1), (2, 2))
    heights = np.pad(around.min(axis=(2, 3)), 1, constant_values=height_grid.VOID)
    return height_grid.HeightGrid(west - cell_m, north - cell_m, cell_m, heights)


def without_hazards(layout: Layout) -> Layout:
    """Take the spawn points, loot points and standable ground out of hurt and kill volumes."""
    if not layout.hazards:
        return layout
    heights_m = layout.ground.heights_m.copy()
    cells = np.argwhere(~np.isnan(heights_m))[layout.is_hazardous(layout.ground.points())]
    heights_m[cells[:, 0], cells[:, 1]] = np.nan
    spawns, loot = (points[~layout.is_hazardous(points)] for points in (layout.spawns, layout.loot))
    if not len(spawns):
        raise MapError("every spawn point is inside a hurt or kill volume")
    ground = dataclasses.replace(layout.ground, heights_m=heights_m)
    return dataclasses.replace(layout, ground=ground, spawns=spawns, loot=loot)
