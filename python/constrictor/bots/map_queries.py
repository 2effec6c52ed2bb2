"""What a player who knows the map could say of it: where to stand, to hide and to be in time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from constrictor.config.rules import Rules
from constrictor.core.arrays import FLAT
from constrictor.core.vectors import Vector
from constrictor.shared import body_size, mover
from constrictor.shared.steering import GRAVITY_M_PER_S2
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.arrays import UP, Floats, Mask, length
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import SECOND_US, Shrink

SCATTER_M = 14.0
_COVER_M = 12.0
_TRAVEL_SHARE = 0.7
"""Of sprinting speed, allowing for detours and fights."""
_ZONE_MARGIN_S = 10.0
_ROOMY_M = 80.0
_SAFE_SHARE = 0.9
"""Of a circle's radius."""


class MapQueries:
    def __init__(self, rules: Rules, layout: Layout, world: World) -> None:
        self.rules, self.layout, self.world = rules, layout, world
        jump_m = rules.movement.jump_m_per_s**2 / (2 * GRAVITY_M_PER_S2)
        self._reach_m = rules.movement.mantle_m + 0.8 * jump_m
        """The highest ledge that a jump is sure to mantle."""
        self._travel_m_per_s = rules.movement.sprint_m_per_s * _TRAVEL_SHARE

    def ground_in(self, area: Circle, random: np.random.Generator, count: int = 12) -> Floats:
        """Draw up to `count` standable points: cells' centres, which are known to have room."""
        ground, (turns, shares) = self.layout.ground, random.random((2, count))
        radii_m = area.radius_m * np.sqrt(shares)
        column = (area.x + radii_m * np.cos(turns * math.tau) - ground.west_m) // ground.cell_m
        row = (area.z + radii_m * np.sin(turns * math.tau) - ground.north_m) // ground.cell_m
        points = np.empty((count, 3))
        points[:, 0] = x = ground.west_m + (column + 0.5) * ground.cell_m
        points[:, 2] = z = ground.north_m + (row + 0.5) * ground.cell_m
        points[:, 1] = ground.heights_at(x, z)
        standable: Floats = points[~np.isnan(points[:, 1])]
        return standable

    def cover(self, feet: Floats, threat: Floats, random: np.random.Generator) -> Floats | None:
        """Find a place nearby, on this floor, where a crouch is hidden from the threat's eyes."""
        points = self.ground_in(around(feet, _COVER_M), random, 16)
        gaps_m = length(points - feet)
        sensible = (np.abs(points[:, 1] - feet[1]) < 2) & (gaps_m < length(points - threat))
        points, gaps_m = points[sensible], gaps_m[sensible]
        heads = points + UP * body_size.CROUCHING_HEIGHT_M
        gaps_m[self.world.are_clear(np.tile(threat, (len(heads), 1)), heads)] = np.inf
        return points[gaps_m.argmin()] if np.isfinite(gaps_m).any() else None

    def landing_beside(self, place: Floats, random: np.random.Generator) -> Floats:
        """Find ground under open sky: a roof may have no way down but a fall."""
        points = self.ground_in(around(place, SCATTER_M), random)
        points = points[self.world.are_clear(points + UP * mover.PARACHUTE_OPENS_M, points + UP)]
        if len(points) or not self.are_over_void(place[None])[0]:
            return points[0] if len(points) else place
        ground = self.layout.ground.points()
        nearest: Floats = ground[length((ground - place) * FLAT).argmin()]
        return nearest

    def can_step(self, feet: Floats, place: Floats) -> bool:
        """Tell whether a place a stride or two away has no wall before it, and a floor."""
        knee = UP * 2 * body_size.STEP_M
        starts, ends = np.array([feet + knee, place + knee]), np.array([place + knee, place - UP])
        open_way, no_floor = self.world.are_clear(starts, ends).tolist()
        return bool(open_way and not no_floor)

    def ledge_between(self, feet: Floats, place: Floats) -> Floats | None:
        """Return where the straight way meets a wall low enough to climb, if only that bars it."""
        heights_m = np.array([[2 * body_size.STEP_M], [self._reach_m], [self._reach_m + 1.2]])
        shares = self.world.cast_rays(feet + UP * heights_m, place + UP * heights_m).fraction
        if shares[0] == 1 or (shares[1:] < 1).any():
            return None
        line = np.linspace(feet, place, math.ceil(math.dist(feet, place)) + 1)
        has_gap = self.world.are_clear(line + UP * self._reach_m, line - UP).any()
        ledge: Floats = feet + (place - feet) * shares[0]
        return None if has_gap or self.layout.is_hazardous(line).any() else ledge

    def are_over_void(self, places: Floats) -> Mask:
        """Tell which places have nothing under them at all. Rays are cast only near an edge."""
        layout, void = self.layout, np.zeros(len(places), bool)
        if math.isfinite(layout.water_level_m):
            return void
        doubtful = ~layout.height_grid.is_solid(places) if layout.height_grid else ~void
        if len(rows := doubtful.nonzero()[0]):
            tops = places[rows] + UP * body_size.STANDING_HEIGHT_M
            bottoms = tops.copy()
            bottoms[:, 1] = layout.void_m
            void[rows] = self.world.are_clear(tops, bottoms)
        return void

    def in_view(self, eyes: ArrayLike, place: ArrayLike) -> bool:
        """Tell whether no solid lies between two points."""
        return bool(self.world.are_clear(np.array([eyes], float), np.array([place], float))[0])

    def spare_s(self, place: Vector, zone: Shrink | None, now_us: int) -> float:
        """Return how long one could stay here and still reach the next circle ahead of the wall."""
        if zone is None:
            return math.inf
        x, _, z = place
        target = zone.target
        outside_m = math.hypot(x - target.x, z - target.z) - target.radius_m * _SAFE_SHARE
        if outside_m < 1:
            return math.inf
        present = zone.origin
        inside_m = present.radius_m - math.hypot(x - present.x, z - present.z)
        if inside_m < 0:
            return -math.inf
        # About this share of its journey brings the wall here.
        share = inside_m / (inside_m + outside_m)
        start_s = (zone.start_us - now_us) / SECOND_US
        duration_s = zone.duration_us / SECOND_US
        leave_s = min(duration_s * share, duration_s * 0.8 - outside_m / self._travel_m_per_s)
        # To be early in a small circle is to be shot at from all round it.
        return start_s + leave_s - _ZONE_MARGIN_S * min(target.radius_m / _ROOMY_M, 1)


def around(place: Floats, radius_m: float) -> Circle:
    return Circle(float(place[0]), float(place[2]), radius_m)
