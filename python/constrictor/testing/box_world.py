"""A World of axis-aligned boxes on an endless floor, for tests that need no engine."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from constrictor.world.layout import Layout
from constrictor.world.queries import Contacts, RayHits
from constrictor_kit.arrays import UP, Floats, Mask, length
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground

Corner = tuple[float, float, float]
FLOOR = ((-1e6, -1e6, -1e6), (1e6, 0.0, 1e6))
WAYS_OUT = np.concatenate([np.eye(3), -np.eye(3)])
_ANSWERS_MAX = 128
_PAIRS_AT_ONCE = 4000
"""Of a ray and a box. Many more would not fit the processor's cache."""


class BoxWorld:
    """Each box is a pair of opposite corners. So is the floor, which is all below y = 0."""

    def __init__(
        self, boxes: Sequence[tuple[Corner, Corner]] = (), floor: tuple[Corner, Corner] = FLOOR
    ) -> None:
        corners = np.array([floor, *boxes], dtype=np.float64)
        self._low, self._high = corners.min(axis=1), corners.max(axis=1)
        self._planes = np.array([self._low.T, self._high.T], order="C")[:, :, None]
        """By side, axis, ray and box: numpy is slow to reduce a short last axis."""
        self._answers: dict[object, Any] = {}

    def cast_rays(self, starts: Floats, ends: Floats) -> RayHits:
        return RayHits(*self._recall(BoxWorld._cast, starts, ends))

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        clear: Mask = self.cast_rays(starts, ends).fraction == 1
        return clear

    def touch_capsules(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts:
        return Contacts(*self._recall(BoxWorld._touch, centres, np.asarray(heights_m), radius_m))

    def find_path(self, start: Floats, goal: Floats) -> Floats:
        """The straight line, whatever lies on it."""
        return np.array([start, goal], dtype=np.float64)

    def _recall(
        self, ask: Callable[..., Any], first: Floats, second: Floats, *more: float
    ) -> tuple[Floats, Floats]:
        """Boxes never move, and whoever stands still asks the same on every tick."""
        question = ask, len(first), first.tobytes(), second.tobytes(), more
        if (answer := self._answers.get(question)) is None:
            if len(self._answers) == _ANSWERS_MAX:
                self._answers.clear()
            answer = self._answers[question] = ask(self, first, second, *more)
        return answer[0].copy(), answer[1].copy()

    def _cast(self, starts: Floats, ends: Floats) -> RayHits:
        if len(starts) > 1 and len(starts) * len(self._low) > _PAIRS_AT_ONCE:
            halves = slice(len(starts) // 2), slice(len(starts) // 2, None)
            hits = [self._cast(starts[half], ends[half]) for half in halves]
            return RayHits(*map(np.concatenate, zip(*hits, strict=True)))
        entries, fractions = self._enter(starts, ends)
        fraction, normal = fractions.min(axis=1), np.zeros((len(starts), 3))
        if len(rows := (fraction < 1).nonzero()[0]):
            axis = entries[:, rows, fractions.argmin(axis=1)[rows]].argmax(axis=0)
            normal[rows, axis] = np.sign(starts - ends)[rows, axis]
        return RayHits(fraction, normal)

    def _touch(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts:
        # A capsule meets a box as a ball meets that box stretched by the capsule's straight part.
        stretch = (heights_m / 2 - radius_m)[:, None, None] * UP
        points, low, high = centres[:, None], self._low - stretch, self._high + stretch
        away = points - np.minimum(np.maximum(points, low), high)
        gap = length(away)
        if not np.count_nonzero(gap < radius_m):
            return Contacts(np.zeros(len(centres)), np.zeros((len(centres), 3)))
        exits = np.concatenate([high - points, points - low], axis=2)
        depths = np.where(gap > 0, radius_m - gap, radius_m + exits.min(axis=2))
        deepest = np.arange(len(centres)), depths.argmax(axis=1)
        depth, distance = np.maximum(depths[deepest], 0), gap[deepest][:, None]
        outward = away[deepest] / np.maximum(distance, 1e-300)
        normal = np.where(distance > 0, outward, WAYS_OUT[exits[deepest].argmin(axis=1)])
        return Contacts(depth, np.where(depth[:, None] > 0, normal, 0.0))

    def _enter(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """Find when each ray enters each box's three slabs, and the box itself (1 for never)."""
        step = (ends - starts).T[:, :, None]
        crossings = np.subtract(self._planes, starts.T[:, :, None], order="C")
        crossings /= np.where(step, step, 1e-200)
        low, high = crossings[0], crossings[1]
        entries = np.minimum(low, high)
        enter = np.maximum.reduce(entries)
        leave = np.minimum.reduce(np.maximum(low, high), initial=1.0)
        return entries, np.where((enter >= 0) & (enter < leave), enter, 1.0)


def flat_layout(
    radius_m: float = 100,
    spawns: ArrayLike | None = None,
    loot: ArrayLike | None = None,
    hills: ArrayLike | None = None,
    water_level_m: float = -math.inf,
) -> Layout:
    """A level disc. By default it has a ring of 32 spawns, 96 loot points and four hills."""
    cell_m = radius_m / 25
    centres = (np.arange(50) + 0.5) * cell_m - radius_m
    inside = np.hypot(centres, centres[:, None]) < radius_m
    if spawns is None:
        spawns = _ring(32, 0.7 * radius_m)
    if loot is None:
        loot = np.concatenate([_ring(32, share * radius_m) for share in (0.2, 0.5, 0.8)])
    if hills is None:
        hills = np.column_stack([_ring(4, 0.35 * radius_m), np.full(4, min(6, radius_m / 5))])
    return Layout(
        name="flat",
        digest="0" * 64,
        play_area=Circle(0.0, 0.0, radius_m),
        water_level_m=water_level_m,
        top_m=10.0,
        ground=Ground(-radius_m, -radius_m, cell_m, np.where(inside, 0.0, np.nan)),
        spawns=np.array(spawns, dtype=np.float64).reshape(-1, 3),
        loot=np.array(loot, dtype=np.float64).reshape(-1, 3),
        hills=np.array(hills, dtype=np.float64).reshape(-1, 4),
    )


def _ring(count: int, radius_m: float) -> Floats:
    angles = np.arange(count) * (math.tau / count)
    return radius_m * np.stack([np.cos(angles), np.zeros(count), np.sin(angles)], axis=1)
