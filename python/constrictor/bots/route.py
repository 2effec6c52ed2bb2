"""Follows a path to a goal, and notices when the walker has stopped getting anywhere."""

import math

import numpy as np

from constrictor.arrays import Floats
from constrictor.ticks import ticks_in
from constrictor.world import World

_STUCK_TICKS = ticks_in(0.7)
_STUCK_M = 0.5
_DODGE_M = 2.5


class Route:
    def __init__(self) -> None:
        self.goal: Floats | None = None
        self.needs_path = False
        self.setbacks = 0
        """Times stuck or at a dead end on the way to this goal."""
        self._corners: list[Floats] = []
        self._anchor = (0.0, 0.0, 0.0)
        self._anchor_tick = 0
        self._dodging = False

    @property
    def waypoint(self) -> Floats | None:
        """Head straight for the goal while waiting for a path."""
        if self._corners:
            return self._corners[0]
        return self.goal if self.needs_path else None

    def head_for(self, goal: Floats | None, tolerance_m: float = 0.3) -> None:
        if goal is not None and self.goal is not None and math.dist(goal, self.goal) < tolerance_m:
            return
        self.goal, self.needs_path, self.setbacks = goal, goal is not None, 0
        self._corners, self._dodging = [], False

    def plan(self, feet: Floats, world: World) -> None:
        if self.goal is None:
            return
        path = world.find_path(feet, self.goal)
        self.needs_path, self._dodging = False, False
        if len(path) == 0:  # Off the navigation mesh, on a roof or at sea: walk until back on it.
            self._corners = [feet + (self.goal - feet) * min(8 / math.dist(feet, self.goal), 1)]
        else:
            self._corners = list(path[1:] if len(path) > 1 else path)
            self.setbacks += math.dist(path[-1], feet) < 1 < math.dist(path[-1], self.goal)

    def pass_waypoint(self, feet: Floats) -> None:
        if self._corners:
            del self._corners[0]
        if not self._corners and self.goal is not None:
            self.needs_path, self._dodging = math.dist(feet, self.goal) > 1, False

    def wants_path(self) -> bool:
        return self.needs_path and not self._dodging

    def check_stuck(self, feet: Floats, tick: int, random: np.random.Generator) -> bool:
        """If there has been no headway, step aside and plan again. Return whether to jump."""
        if self.waypoint is None or math.dist(feet, self._anchor) > _STUCK_M:
            self._anchor, self._anchor_tick = tuple(feet.tolist()), tick
        if tick - self._anchor_tick < _STUCK_TICKS:
            return False
        angle = random.uniform(0, math.tau)
        self._corners = [feet + np.array([math.cos(angle), 0, math.sin(angle)]) * _DODGE_M]
        self._anchor_tick, self.needs_path, self._dodging = tick, True, True
        self.setbacks += 1
        return True
