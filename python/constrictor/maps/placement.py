"""Places the markers that a map file lacks. The same ground always gives the same places."""

import math
from typing import NamedTuple

import numpy as np

from constrictor.core.arrays import unit
from constrictor.maps import survey
from constrictor.maps.raster import look_down
from constrictor.maps.survey import MapError, SolidQueries
from constrictor.maps.walkways import areas, nearest_triangles
from constrictor.shared import body_size
from constrictor_kit.arrays import UP, Floats, Ints, Mask, length
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground

METHOD = 2
"""Raise this when places are chosen otherwise, so that map files are baked again."""
SPOTS = 6000
"""How many points of the ground are considered."""
SPAWNS, LOOT = (150.0, 12, 250), (40.0, 16, 1200)
"""Square metres to each, then the least and the most."""
HILLS = 4
HILL_RADIUS_M = (2.0, 6.0)
ISLANDS_TRIED = 16
_PROBES = 24
_ROOFED_SHARE, _ROOM_SHARE = 0.5, 0.25
"""Ground is a roof if this much of it lies over other ground, of at least this share of its size.
"""
_COURT_SHARE, _WALLED_MORE = 0.1, 0.3
"""It is also one if it looks down into courts of this share of its size, which have walls in this
much more of all directions than it has."""
_OUTDOOR_SHARE, _WALLED_SHARE = 0.2, 0.6
"""A court has the sky over this much of it, and walls in this much of all directions."""
_BURIED_WAYS = 2
"""Of five. The others may end on a solid that adjoins the one that a point is in."""
_WALL_M = 2.3
"""Anything lower may be a parapet."""
_RING = np.array([(math.cos(a), 0, math.sin(a)) for a in np.arange(8) * math.tau / 8]).round(6)


class _Storey(NamedTuple):
    area_m2: float
    heights_m: Floats
    """Seen from above."""
    level_m: float
    walled_share: float
    """Of all level directions, from all over it."""
    sky_share: float

    @property
    def is_court(self) -> bool:
        return self.sky_share > _OUTDOOR_SHARE and self.walled_share > _WALLED_SHARE


def choose_ground(
    world: SolidQueries,
    islands: list[Floats],
    fronts: Floats,
    marked: Floats,
    area: Circle,
    water_m: float,
) -> Floats:
    """Pick the (n, 3, 3) stretch of connected ground to play on.

    That is the one with most of the `marked` places, or else the largest that is no roof or hollow.
    Navigation also finds floors inside solids, and on the backs of faces. `fronts` tells those.
    """
    islands = [island[area.contains(island.mean(axis=1))] for island in islands]
    islands = sorted(filter(area_of, islands), key=area_of, reverse=True)
    normals = unit(np.cross(fronts[:, 1] - fronts[:, 0], fronts[:, 2] - fronts[:, 0]))
    floors = fronts[normals[:, 1] >= body_size.WALKABLE_NORMAL_Y].astype(float)
    usable, upright = [], []
    for island in islands:
        if len(feet := _usable(world, scatter(island, _PROBES), area, water_m)) > _PROBES / 3:
            usable.append(island)
            if (nearest_triangles(floors, feet, 0.1) >= 0).mean() > 0.5:
                upright.append(island)
    if not (islands := upright or usable):
        raise MapError(
            "it has no ground where a player can stand and walk. Check that y is up, "
            "and that a unit is a metre"
        )
    for island in islands if len(marked) else ():
        if (nearest_triangles(island, marked[:_PROBES]) >= 0).mean() >= 0.5:
            return island
    storeys = [_storey(world, island, area) for island in islands]
    for island, storey in zip(islands, storeys, strict=True):
        if not _is_roof(storey, storeys) and not _is_hollow(storey, storeys):
            return island
    return islands[0]


def roof_height_m(ground: Ground, triangles: Floats, area: Circle) -> float:
    """Return where to cut a level that is mostly indoors, so that its minimap shows the rooms."""
    tops_m = look_down(triangles, area, len(ground.heights_m)).heights_m
    floors_m = ground.heights_m[is_ground := ~np.isnan(ground.heights_m)]
    is_indoors = (tops_m[is_ground] > floors_m + body_size.STANDING_HEIGHT_M).mean() > 0.8
    return (
        float(np.quantile(floors_m, 0.9)) + body_size.STANDING_HEIGHT_M if is_indoors else math.inf
    )


class Spots:
    """The points of some walkable ground where a marker could be."""

    def __init__(self, world: SolidQueries, walkable: Floats, area: Circle, water_m: float) -> None:
        self._world = world
        feet = _usable(world, scatter(walkable, SPOTS), area, water_m)
        self._area_m2 = area_of(walkable) * len(feet) / SPOTS
        if not len(feet):
            raise MapError("it has no dry ground to stand on")
        roomy = feet[self._openness(feet, 1.5) == 1]
        self._feet = roomy if len(roomy) > len(feet) / 10 else feet

    def spawns(self) -> Floats:
        return spread(self._feet, self._count(*SPAWNS))

    def loot(self) -> Floats:
        """Half of the points are tried, so that items do not lie on the spawn points."""
        return spread(self._feet[::-2], self._count(*LOOT))

    def hills(self) -> Floats:
        """Return (n, 4) centres and radii: in the open, and nearer the middle than most."""
        radius_m = round(float(np.clip(math.sqrt(self._area_m2) / 10, *HILL_RADIUS_M)), 1)
        gaps_m = length(self._feet - self._feet.mean(axis=0))
        feet = self._feet[gaps_m <= np.median(gaps_m)]
        openness = self._openness(feet, radius_m)
        centres = spread(feet[openness >= np.quantile(openness, 0.7)], HILLS)
        return np.column_stack([centres, np.full(len(centres), radius_m)])

    def _count(self, each_m2: float, least: int, most: int) -> int:
        return min(max(round(self._area_m2 / each_m2), least), most)

    def _openness(self, feet: Floats, radius_m: float) -> Floats:
        """Return the share of directions with neither a wall nor a drop this near."""
        ring = (feet[:, None] + _RING * radius_m).reshape(-1, 3)
        is_clear = self._world.cast_rays(feet.repeat(len(_RING), 0) + UP, ring + UP).fraction == 1
        is_open: Mask = is_clear & survey.settle(self._world, ring)[1]
        shares: Floats = is_open.reshape(len(feet), -1).mean(axis=1)
        return shares


def area_of(triangles: Floats) -> float:
    return float(areas(triangles).sum())


def scatter(triangles: Floats, count: int) -> Floats:
    """Spread points evenly over triangles, by a low-discrepancy sequence."""
    totals, serial = areas(triangles).cumsum(), np.arange(count) + 0.5
    rows: Ints = np.searchsorted(totals, serial / count * totals[-1])
    u, v = serial * 0.7548776662466927 % 1, serial * 0.5698402909980532 % 1
    u, v = (np.where(u + v > 1, 1 - share, share)[:, None] for share in (u, v))
    a, b, c = (triangles[rows, at] for at in range(3))
    points: Floats = a + (b - a) * u + (c - a) * v
    return points


def spread(points: Floats, count: int, gap_min_m: float = 1.0) -> Floats:
    """Start in the middle, and keep taking the point that is furthest from all those taken."""
    taken = [int(length(points - points.mean(axis=0)).argmin())]
    gaps_m = length(points - points[taken[0]])
    while len(taken) < count and gaps_m.max() >= gap_min_m:
        taken.append(int(gaps_m.argmax()))
        gaps_m = np.minimum(gaps_m, length(points - points[taken[-1]]))
    return points[taken]


def _storey(world: SolidQueries, island: Floats, area: Circle) -> _Storey:
    feet = scatter(island, _PROBES)
    tops, reach_m = (feet + UP * _WALL_M).repeat(len(_RING), 0), 2 * area.radius_m
    walls = world.cast_rays(tops, tops + np.tile(_RING, (len(feet), 1)) * reach_m).fraction < 1
    skies = world.cast_rays(feet + UP, feet + UP * reach_m).fraction == 1
    return _Storey(
        area_of(island),
        look_down(island, area, 128).heights_m,
        float(np.median(feet[:, 1])),
        float(walls.mean()),
        float(skies.mean()),
    )


def _is_roof(own: _Storey, storeys: list[_Storey]) -> bool:
    """Rooms and courts are added up, since a door too narrow for a path divides them."""
    is_over, rooms_m2, courts_m2 = np.zeros(own.heights_m.shape, bool), 0.0, 0.0
    for other in storeys:
        if (covered := np.isfinite(other.heights_m) & (other.heights_m < own.heights_m)).any():
            is_over, rooms_m2 = is_over | covered, rooms_m2 + other.area_m2
        if _looks_into(own, other):
            courts_m2 += other.area_m2
    is_mostly_over = is_over.sum() > _ROOFED_SHARE * np.isfinite(own.heights_m).sum()
    if is_mostly_over and rooms_m2 >= _ROOM_SHARE * own.area_m2:
        return True
    return courts_m2 >= _COURT_SHARE * own.area_m2


def _looks_into(own: _Storey, other: _Storey) -> bool:
    """A pit in a yard has the shape of a court in thick walls. The ground is the nearer y = 0."""
    is_pit = -_WALL_M < own.level_m < -other.level_m
    is_walled_in = other.is_court and other.walled_share > own.walled_share + _WALLED_MORE
    return is_walled_in and not is_pit and other.level_m < own.level_m - _WALL_M


def _is_hollow(own: _Storey, storeys: list[_Storey]) -> bool:
    """A thick wall with no underside has a floor in it, which is shut off from the court beside."""
    return not own.sky_share and any(
        other.is_court
        and other.level_m < own.level_m + _WALL_M
        and other.area_m2 >= _COURT_SHARE * own.area_m2
        for other in storeys
    )


def _usable(world: SolidQueries, points: Floats, area: Circle, water_m: float) -> Floats:
    faults = survey.faults(world, points, area, water_m, _BURIED_WAYS)
    is_sound = np.array([not fault for fault in faults])
    feet = survey.settle(world, points[is_sound])[0]
    dry: Floats = feet[feet[:, 1] > water_m]
    return dry
