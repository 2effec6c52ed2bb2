"""Follows a path to a goal, and notices when the walker has stopped getting anywhere."""

import math
from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from constrictor.core.ticks import ticks_in
from constrictor.world.queries import World
from constrictor_kit.arrays import Floats

_STUCK_TICKS = ticks_in(0.5)
_STUCK_M = 0.4
_DODGE_M = 2.0
_SETBACKS_MAX = 3
_ARRIVED_M = 1.0
_OFF_MESH_STRIDE_M = 6.0
_SHORTCUT_M, _SAVING_M = 24.0, 1.5
"""The longest way that is tried over a wall, and the least that it must save."""


class Errand(Enum):
    NONE = auto()
    ZONE = auto()
    COVER = auto()
    HUNT = auto()
    MATE = auto()
    HILL = auto()
    OBJECTIVE = auto()
    ITEM = auto()
    SEARCH = auto()
    AIRDROP = auto()
    PRIZE = auto()
    ROAM = auto()


class PathFollower:
    def __init__(self) -> None:
        self.errand = Errand.NONE
        self.goal: Floats | None = None
        self._needs_path = self._dodging = False
        self._setbacks = 0
        self._corners: list[Floats] = []
        self.ledge: Floats | None = None
        """A wall to climb on the way to the next corner."""
        self._is_surveyed = False
        self._anchor, self._anchor_tick = [math.inf] * 3, 0

    @property
    def waypoint(self) -> Floats | None:
        """Head straight for the goal while waiting for a path."""
        if self._corners:
            return self._corners[0]
        return self.goal if self._needs_path else None

    @property
    def is_hopeless(self) -> bool:
        """Tell whether the walker has been stuck, or at a dead end, too often on this errand."""
        return self._setbacks >= _SETBACKS_MAX

    def is_on(self, errand: Errand) -> bool:
        """Tell whether this errand is under way, and neither done nor hopeless."""
        return self.errand is errand and self.waypoint is not None and not self.is_hopeless

    def go(self, errand: Errand, goal: Floats, tolerance_m: float = 0.3) -> None:
        """Set off, unless already bound for much the same place."""
        moved_m = math.inf if self.goal is None else math.dist(goal, self.goal)
        if errand is not self.errand or moved_m >= tolerance_m:
            self.stop()
            self.errand, self.goal, self._needs_path = errand, goal, True

    def stop(self) -> None:
        self.errand, self.goal, self._corners = Errand.NONE, None, []
        self.ledge = None
        self._needs_path, self._dodging, self._setbacks = False, False, 0

    def wants_path(self) -> bool:
        return self._needs_path and not self._dodging

    def plan(self, feet: Floats, world: World) -> None:
        if self.goal is None:
            return
        path, gap_m = world.find_path(feet, self.goal), math.dist(feet, self.goal)
        self._needs_path, self._is_surveyed, self.ledge = False, False, None
        if len(path) == 0:  # Off the navigation mesh, on a roof or at sea: walk until back on it.
            share = _OFF_MESH_STRIDE_M / max(gap_m, _OFF_MESH_STRIDE_M)
            self._corners = [feet + (self.goal - feet) * share]
        else:
            self._corners = list(path[1:] if len(path) > 1 else path)
            dead_end = math.dist(path[-1], feet) < _ARRIVED_M < math.dist(path[-1], self.goal)
            self._setbacks += dead_end

    def pass_waypoint(self, feet: Floats) -> None:
        del self._corners[:1]
        self._is_surveyed, self.ledge = False, None
        if not self._corners and self.goal is not None:
            self._needs_path, self._dodging = math.dist(feet, self.goal) > _ARRIVED_M, False

    def cut_corners(
        self, feet: Floats, ledge_between: Callable[[Floats, Floats], Floats | None]
    ) -> None:
        """Paths go round low walls. Once a leg, see whether going over one would be shorter."""
        if self._is_surveyed or self._setbacks or not self._corners:
            return
        self._is_surveyed, path_m = True, math.dist(feet, self._corners[0])
        for index in range(1, len(self._corners)):
            corner = self._corners[index]
            path_m += math.dist(self._corners[index - 1], corner)
            if (straight_m := math.dist(feet, corner)) > _SHORTCUT_M:
                return
            if (
                path_m > straight_m + _SAVING_M
                and (ledge := ledge_between(feet, corner)) is not None
            ):
                self.ledge, self._corners = ledge, self._corners[index:]
                return

    def pause(self) -> None:
        """Note that the walker is busy with something else, and so cannot be stuck."""
        self._anchor = [math.inf] * 3

    def check_stuck(self, feet: Floats, tick: int, random: np.random.Generator) -> bool:
        """If there has been no headway, step aside and plan again. Return whether to jump."""
        if self.waypoint is None:
            self.pause()
            return False
        if math.dist(feet[::2], self._anchor[::2]) > _STUCK_M:
            self._anchor, self._anchor_tick = feet.tolist(), tick
        if tick - self._anchor_tick < _STUCK_TICKS:
            return False
        angle = random.uniform(0, math.tau)
        self._corners = [feet + np.array([math.cos(angle), 0, math.sin(angle)]) * _DODGE_M]
        self._anchor_tick, self._needs_path, self._dodging = tick, True, True
        self._setbacks, self.ledge = self._setbacks + 1, None
        return True
