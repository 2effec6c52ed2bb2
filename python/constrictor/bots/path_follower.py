"""What `move_to` means on foot: follow a path, climb low walls, and notice being stuck."""

import math
from typing import Literal, TypeAlias

import numpy as np

from constrictor.bots.map_queries import MapQueries
from constrictor.bots.sightings import Me
from constrictor.core.ticks import ticks_in
from constrictor.core.vectors import Vector, moved

PathStatus: TypeAlias = Literal["none", "walking", "arrived", "blocked"]
"""One that is blocked has been stuck, or at a dead end, too often. It still tries."""

_STUCK_TICKS = ticks_in(0.5)
_STUCK_M = 0.4
_DODGE_M = 2.0
_SETBACKS_MAX = 3
_RETRY_TICKS = ticks_in(1)
_ARRIVED_M = 1.0
_SAME_GOAL_M, _SAME_GOAL_SHARE = 0.3, 0.1
"""A goal that has moved less than this, or than this share of its distance, keeps its path."""
_OFF_MESH_STRIDE_M = 6.0
_SHORTCUT_M, _SAVING_M = 24.0, 1.5
"""The longest way that is tried over a wall, and the least that it must save."""
_TAKE_OFF_M = 2.0
_FAR_AWAY = math.inf, math.inf, math.inf


class PathFollower:
    def __init__(self, map_queries: MapQueries, random: np.random.Generator) -> None:
        self._map, self._random = map_queries, random
        self.is_paused = False
        """The walker is busy with something else, and so cannot be stuck."""
        self._anchor: Vector = _FAR_AWAY
        self._anchor_tick = self._planned_tick = 0
        self._set_off(None)

    def _set_off(self, goal: Vector | None) -> None:
        self._goal = self._first_goal = goal
        self._corners: list[Vector] = []
        self._ledge: Vector | None = None
        """A wall to climb on the way to the next corner."""
        self._needs_path, self._is_dodging, self._is_surveyed = goal is not None, False, False
        self._setbacks = 0

    @property
    def waypoint(self) -> Vector | None:
        """Head straight for the goal while waiting for a path."""
        if self._corners:
            return self._corners[0]
        return self._goal if self._needs_path else None

    @property
    def status(self) -> PathStatus:
        if self._goal is None:
            return "none"
        if self.waypoint is None:
            return "arrived"
        return "blocked" if self._setbacks >= _SETBACKS_MAX else "walking"

    def head_for(self, goal: Vector | None, feet: Vector) -> None:
        if goal is None or self._first_goal is None:
            self._set_off(goal)
            return
        gap_m = math.dist(feet, goal)
        has_moved = math.dist(goal, self._first_goal) >= max(_SAME_GOAL_M, gap_m * _SAME_GOAL_SHARE)
        if has_moved or (self.waypoint is None and gap_m > _ARRIVED_M):
            self._set_off(goal)
        self._goal = goal

    def wants_path(self, tick: int) -> bool:
        is_resting = self._setbacks >= _SETBACKS_MAX and tick < self._planned_tick + _RETRY_TICKS
        return self._needs_path and not (self._is_dodging or self.is_paused or is_resting)

    def plan(self, feet: Vector, tick: int) -> None:
        if (goal := self._goal) is None:
            return
        path = self._map.world.find_path(np.array(feet), np.array(goal, float)).tolist()
        self._needs_path, self._is_surveyed, self._ledge = False, False, None
        self._planned_tick = tick
        if path:
            self._corners = path[1:] or path
            self._setbacks += math.dist(path[-1], feet) < _ARRIVED_M < math.dist(path[-1], goal)
        else:  # Off the navigation mesh, on a roof or at sea: walk until back on it.
            share = _OFF_MESH_STRIDE_M / max(math.dist(feet, goal), _OFF_MESH_STRIDE_M)
            self._corners = [moved(feet, moved(goal, feet, -1), share)]

    def pass_waypoint(self, feet: Vector) -> None:
        del self._corners[:1]
        self._is_surveyed, self._ledge = False, None
        if not self._corners and self._goal is not None:
            self._needs_path, self._is_dodging = math.dist(feet, self._goal) > _ARRIVED_M, False

    def is_time_to_climb(self, me: Me) -> bool:
        """Paths go round low walls. Where over one is shorter, tell when to jump at it."""
        if not self._corners:
            return False
        feet = me.position.tolist()
        if not (self._is_surveyed or self._setbacks) and me.is_grounded and me.task == "idle":
            self._cut_corners(feet)
        if self._ledge is None:
            return False
        is_ahead = math.dist(feet, self._corners[0]) > math.dist(self._ledge, self._corners[0])
        return is_ahead and math.dist(feet, self._ledge) < _TAKE_OFF_M

    def check_stuck(self, me: Me, tick: int) -> bool:
        """If there has been no headway, step aside and plan again. Return whether to jump."""
        if self.waypoint is None or self.is_paused or me.task == "climbing":
            self._anchor = _FAR_AWAY
            return False
        feet = me.position.tolist()
        if math.dist(feet[::2], self._anchor[::2]) > _STUCK_M:
            self._anchor, self._anchor_tick = feet, tick
        if tick - self._anchor_tick < _STUCK_TICKS:
            return False
        angle = self._random.uniform(0, math.tau)
        self._corners = [moved(feet, (math.cos(angle), 0, math.sin(angle)), _DODGE_M)]
        self._anchor_tick, self._needs_path, self._is_dodging = tick, True, True
        self._setbacks, self._ledge = self._setbacks + 1, None
        return True

    def _cut_corners(self, feet: Vector) -> None:
        self._is_surveyed, path_m = True, math.dist(feet, self._corners[0])
        for index in range(1, len(self._corners)):
            corner = self._corners[index]
            path_m += math.dist(self._corners[index - 1], corner)
            if (straight_m := math.dist(feet, corner)) > _SHORTCUT_M:
                return
            if path_m <= straight_m + _SAVING_M:
                continue
            if (ledge := self._map.ledge_between(np.array(feet), np.array(corner))) is not None:
                self._ledge, self._corners = ledge.tolist(), self._corners[index:]
                return
