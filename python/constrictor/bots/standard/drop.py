"""Picks a landing, leaves the plane abreast of it, and glides down to it."""

import math

import numpy as np

from constrictor.bots.map_queries import around
from constrictor.bots.think_context import ThinkContext
from constrictor.core.arrays import FLAT, unit
from constrictor.shared import body, mover, steering
from constrictor.shared.commands import JUMP
from constrictor.shared.timed import Flight
from constrictor_kit.arrays import UP, Floats, dot, length

_GLIDE_M = 190.0
"""How far from the plane's line a landing may be."""
_JUMP_WITHIN_M = 90.0
_APART_M = 65.0
_SCATTER_M = 14.0
_LEVEL_M, _LEAD_S = 3.0, 3.0
_SKYDIVE_GLIDE = steering.SKYDIVE_M_PER_S / steering.SKYDIVE_SINK_M_PER_S
_PARACHUTE_GLIDE = steering.PARACHUTE_M_PER_S / steering.PARACHUTE_SINK_M_PER_S


class Drop:
    def __init__(self) -> None:
        self._landing: Floats | None = None

    def steer(self, now: ThinkContext, person: int | None) -> None:
        """`person` is a human teammate to jump with and land beside."""
        flight, orders = now.senses.flight, now.orders
        if person is not None:
            self._follow(now, person)
        elif self._landing is None:
            self._landing = _beside(now, _choose_loot(now, flight))
        if self._landing is None:
            return
        offset = (self._landing - now.feet) * FLAT
        if now.me["stance"] == body.IN_PLANE and flight:
            offset = (self._landing - flight.at(now.now_us)) * FLAT
            passed = dot(offset, np.subtract(flight.target, flight.origin)) < 0
            orders.pressed = JUMP * bool(passed or length(offset) < _JUMP_WITHIN_M)
            return
        gap_m, height_m = float(length(offset)), now.feet[1] - self._landing[1]
        orders.straight_to = self._landing
        orders.look_at = self._landing if gap_m < 0.5 * height_m else now.eyes + offset
        falling_m = max(height_m - mover.PARACHUTE_OPENS_M, 0)
        reach_m = falling_m * _SKYDIVE_GLIDE + (height_m - falling_m) * _PARACHUTE_GLIDE
        orders.pressed = JUMP * bool(gap_m > reach_m and gap_m > 0.8 * height_m * _PARACHUTE_GLIDE)
        if person is not None and body.is_dropping(now.senses.bodies["stance"][person]):
            _keep_level(now, person, offset)

    def _follow(self, now: ThinkContext, person: int) -> None:
        leader = now.senses.bodies[person]
        if leader["stance"] == body.IN_PLANE:
            return
        # Nobody glides faster than anyone else, so ground lost by aiming behind is lost for good.
        lead_s = _LEAD_S * body.is_dropping(leader["stance"])
        place = now.place_of(person) + leader["velocity"] * FLAT * lead_s
        is_near = self._landing is not None and (
            math.dist(self._landing[::2], place[::2]) < 1.5 * _SCATTER_M
            and self._landing[1] < now.feet[1]  # Not still the place where it left the plane.
        )
        if not is_near:
            self._landing = _beside(now, place)
        if now.me["stance"] == body.IN_PLANE:
            over_void = now.map_queries.are_over_void(now.feet[None])[0]
            self._landing = _beside(now, now.feet) if over_void else now.feet


def _keep_level(now: ThinkContext, person: int, offset: Floats) -> None:
    """Fall as a person does: dive when above them, and open the parachute when they have."""
    above_m = now.feet[1] - now.place_of(person)[1]
    has_opened = now.senses.bodies["stance"][person] == body.PARACHUTING
    now.orders.pressed = JUMP * bool(has_opened and above_m < _LEVEL_M)
    now.orders.look_at = now.eyes + unit(offset) - UP * max(above_m / _LEVEL_M - 1, 0)


def _choose_loot(now: ThinkContext, flight: Flight | None) -> Floats:
    """A squad's members all pick alike, from what they all know."""
    layout = now.map_queries.layout
    points = layout.loot if len(layout.loot) else layout.spawns
    if flight is None:
        return now.feet
    line, offsets = np.subtract(flight.target, flight.origin), (points - flight.origin) * FLAT
    along = (dot(offsets, line) / dot(line, line)).clip(0, 1)
    off_line_m = length(offsets - along[:, None] * line)
    points = points[off_line_m <= max(_GLIDE_M, off_line_m.min())]
    # Each team takes its own place in one list, which keeps landings apart while there is room.
    order = np.random.default_rng(round(abs(flight.origin[0]) * 1000)).permutation(len(points))
    places, free = points[order, 0] + 1j * points[order, 2], np.ones(len(points), bool)
    unused = free.copy()
    for _ in range(int(now.senses.teams[now.player]) + 1):
        if not free.any():
            free = unused.copy() if unused.any() else ~unused
        at = int(free.argmax())
        free &= np.abs(places - places[at]) > _APART_M
        unused[at] = False
    chosen: Floats = points[order[at]]
    return chosen


def _beside(now: ThinkContext, place: Floats) -> Floats:
    """Find ground under open sky: a roof may have no way down but a fall."""
    map_queries = now.map_queries
    points = map_queries.ground_in(around(place, _SCATTER_M), now.random)
    points = points[map_queries.world.are_clear(points + UP * mover.PARACHUTE_OPENS_M, points + UP)]
    if len(points) or not map_queries.are_over_void(place[None])[0]:
        return points[0] if len(points) else place
    ground = map_queries.layout.ground.points()
    nearest: Floats = ground[length((ground - place) * FLAT).argmin()]
    return nearest
