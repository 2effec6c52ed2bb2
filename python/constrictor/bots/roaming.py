"""Somewhere worth going, for a bot that has nothing better to do."""

import math

import numpy as np

from constrictor.bots.map_queries import MapQueries
from constrictor.bots.sightings import Me, Thing, ZoneStatus
from constrictor.core.arrays import FLAT
from constrictor.shared.timed import Flight
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Floats, dot, length

_GLIDE_M = 190.0
"""How far from the plane's line a landing may be."""
_APART_M = 65.0
_REACHED_M = 2.0
_NEXT_DOOR_M = 6.0
"""Loot points this near each other count as one."""
_CHOICES = 3


class Roamer:
    def __init__(self, map_queries: MapQueries, random: np.random.Generator) -> None:
        self._map, self._random = map_queries, random
        self._landing: Floats | None = None
        self._goal: Floats | None = None
        self._unvisited = np.ones(len(map_queries.layout.loot), bool)

    def landing(self, me: Me, flight: Flight | None) -> Floats:
        if self._landing is None:
            flight = flight if me.stance == "in_plane" else None
            place = _loot_for(me.team, self._map.layout, flight) if flight else me.position
            self._landing = self._map.landing_beside(place, self._random)
        return self._landing

    def goal(
        self, me: Me, objectives: list[Thing], zone: ZoneStatus | None, *, is_blocked: bool
    ) -> Floats:
        """Prefer what the mode asks for, then unvisited loot, then any ground that is safe."""
        self._landing = None
        hills = sorted((o for o in objectives if o.kind == "hill"), key=lambda hill: hill.start_s)
        if asked := [objective for objective in objectives if objective.is_assigned] or hills:
            return asked[0].position
        area, goal = zone.next if zone else self._map.layout.play_area, self._goal
        is_ahead = goal is not None and math.dist(goal, me.position) > _REACHED_M
        if goal is not None and is_ahead and not is_blocked and area.contains(goal):
            return goal
        spots = self._map.layout.loot
        self._unvisited &= length(spots - me.position) > _NEXT_DOOR_M
        if len(spots := spots[self._unvisited & area.contains(spots)]):
            points = spots[length(spots - me.position).argsort(kind="stable")[:_CHOICES]]
        else:
            self._unvisited[:] = True
            points = self._map.ground_in(area, self._random)
        middle = np.array([area.x, me.position[1], area.z])
        self._goal = goal = points[self._random.integers(len(points))] if len(points) else middle
        self._unvisited &= length(self._map.layout.loot - goal) > _NEXT_DOOR_M
        return goal


def _loot_for(team: int, layout: Layout, flight: Flight) -> Floats:
    """A squad's members all pick alike, from what they all know."""
    points = layout.loot if len(layout.loot) else layout.spawns
    line, offsets = np.subtract(flight.target, flight.origin), (points - flight.origin) * FLAT
    along = (dot(offsets, line) / dot(line, line)).clip(0, 1)
    off_line_m = length(offsets - along[:, None] * line)
    points = points[off_line_m <= max(_GLIDE_M, off_line_m.min())]
    # Each team takes its own place in one list, which keeps landings apart while there is room.
    order = np.random.default_rng(round(abs(flight.origin[0]) * 1000)).permutation(len(points))
    places, free = points[order, 0] + 1j * points[order, 2], np.ones(len(points), bool)
    unused, at = free.copy(), 0
    for _ in range(team + 1):
        if not free.any():
            free = unused.copy() if unused.any() else ~unused
        at = int(free.argmax())
        free &= np.abs(places - places[at]) > _APART_M
        unused[at] = False
    chosen: Floats = points[order[at]]
    return chosen
