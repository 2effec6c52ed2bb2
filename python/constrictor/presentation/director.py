"""Where the camera is: behind the subject's eyes, on a boom behind them, or circling the map."""

import math
from typing import NamedTuple

import numpy as np

from constrictor.client.view import View
from constrictor.presentation.skeleton import CROUCHED_HEAD_HEIGHT_M, HEAD_HEIGHT_M
from constrictor.shared import body
from constrictor.shared.commands import UNITS_PER_RADIAN
from constrictor.shared.events import point
from constrictor.world.queries import World
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import Point

CLEARANCE_M = 0.3
"""Kept between a boom's end and the map: more than the reach of the near plane's corners."""
_BALL_M, _BALL_HEIGHT_M, _PUSHES_MAX = 0.25, np.array([0.52]), 3
_INSIDE_HEAD_M = 0.55
_ORBIT_RAD_PER_S = 0.06
_FEELERS = np.array([(0, 0, 0), (1, 1, 0), (-1, 1, 0), (1, -1, 0), (-1, -1, 0)]) * CLEARANCE_M
_BOOMS: dict[int, Point] = {
    body.DEAD: (0, 0.4, 4.0),
    body.IN_PLANE: (0, 5.0, 30.0),
    body.SKYDIVING: (0, 0.9, 4.6),
    body.PARACHUTING: (0, 1.3, 6.2),
    body.ON_FOOT: (0.65, 0.25, 2.8),
    body.DOWNED: (0.3, 0.4, 2.8),
}
"""Right, up and back from the head, by stance."""
PLANE_PITCH_RAD = -0.6
"""A flight begins looking down on the plane and the map."""
_PORTRAIT: Point = (2.9, -0.35, 2.9)
"""This puts the subject to the left of the table of results."""


class Shot(NamedTuple):
    position: Point
    yaw_rad: float
    pitch_rad: float
    first_person: bool = False
    near_m: float = 0.1
    """Farther where nothing is close, which keeps distant surfaces from flickering."""


class Director:
    def __init__(self, world: World) -> None:
        self._world = world
        self._clock_s = 0.0
        self._eyes_m = HEAD_HEIGHT_M
        self._boom = np.zeros(3)
        self._share = 1.0
        self._pivot: Floats | None = None
        self._yaw_rad = self._pitch_rad = self._kick_rad = 0.0

    def frame(
        self, view: View, yaw_rad: float, pitch_rad: float, corpse: Point | None, delta_s: float
    ) -> Shot:
        """`corpse` is where the subject's ragdoll is, if there is one."""
        self._clock_s += delta_s
        stance = int(view.body["stance"])
        if view.phase == "lobby":
            self._pivot = None
        elif stance != body.DEAD:
            eyes_m = CROUCHED_HEAD_HEIGHT_M if view.body["crouched"] else HEAD_HEIGHT_M
            self._eyes_m += (eyes_m - self._eyes_m) * ease(16, delta_s)
            self._pivot = view.position + np.array([0, self._eyes_m, 0])
        elif corpse is not None and self._pivot is not None:
            # Chase the body, though not through a wall that it has gone round.
            goal = np.array([corpse]) + np.array([0, 0.6, 0])
            step = self._pivot + (goal - self._pivot) * ease(8, delta_s)
            if self._world.are_clear(self._pivot[None], step)[0]:
                self._pivot = step[0]
        if self._pivot is None:
            return self._overview(view)

        if stance == body.DEAD:
            self._turn_to(self._yaw_rad + 1, -0.5, 0.3 * delta_s, ease(4, delta_s))
            return self._on_boom(view, self._pivot, _BOOMS[body.DEAD], delta_s)
        if view.phase == "results" and stance != body.IN_PLANE:
            facing_rad = int(view.body["yaw"]) / UNITS_PER_RADIAN + 2.2
            self._turn_to(facing_rad, -0.05, ease(3, delta_s), ease(3, delta_s))
            return self._on_boom(view, self._pivot, _PORTRAIT, delta_s)
        if view.is_watching:
            self._follow_watched(view, delta_s)
        else:
            self._yaw_rad, self._pitch_rad = yaw_rad, pitch_rad
        if stance != body.ON_FOOT or view.is_watching:
            return self._on_boom(view, self._pivot, _BOOMS.get(stance, _BOOMS[body.DEAD]), delta_s)
        self._boom[:] = 0
        kick_rad = int(view.body["kick"]) / UNITS_PER_RADIAN
        self._kick_rad += (kick_rad - self._kick_rad) * ease(60, delta_s)
        return Shot(point(self._pivot), yaw_rad, pitch_rad + self._kick_rad, first_person=True)

    def _follow_watched(self, view: View, delta_s: float) -> None:
        """Their angles arrive in coarse steps, so ease between them."""
        watched = view.avatars[view.avatars["player"] == view.subject]
        if len(watched):
            yaw_rad, pitch_rad = float(watched["yaw_rad"][0]), float(watched["pitch_rad"][0])
        else:
            yaw_rad, pitch_rad = (
                int(view.body[key]) / UNITS_PER_RADIAN for key in ("yaw", "pitch")
            )
        if view.body["stance"] == body.IN_PLANE:
            yaw_rad, pitch_rad = view.way_to_go_rad(), PLANE_PITCH_RAD
        self._turn_to(yaw_rad, pitch_rad, ease(12, delta_s), ease(12, delta_s))

    def _turn_to(
        self, yaw_rad: float, pitch_rad: float, yaw_share: float, pitch_share: float
    ) -> None:
        self._yaw_rad += math.remainder(yaw_rad - self._yaw_rad, math.tau) * yaw_share
        self._pitch_rad += (pitch_rad - self._pitch_rad) * pitch_share

    def _on_boom(self, view: View, pivot: Floats, boom: Point, delta_s: float) -> Shot:
        """The boom shortens at once for whatever is in its way, and grows back gently."""
        aboard = view.body["stance"] == body.IN_PLANE
        self._boom += (boom - self._boom) * (1 if aboard else ease(5, delta_s))
        axes = _axes(self._yaw_rad, self._pitch_rad)
        ends = pivot + (self._boom + _FEELERS + (0, 0, CLEARANCE_M)) @ axes
        clear = float(self._world.cast_rays(np.tile(pivot, (len(ends), 1)), ends).fraction.min())
        self._share = min(clear, self._share + (1 - self._share) * ease(4, delta_s))
        reach = self._boom * self._share
        position: Floats = pivot + reach @ axes
        if self._share < 0.99:
            position = self._pushed_clear(position)
        position[1] = max(position[1], min(view.layout.water_level_m + CLEARANCE_M, pivot[1]))
        cramped = reach[2] < _INSIDE_HEAD_M and view.body["stance"] != body.DEAD
        near_m = 1.0 if aboard else 0.1
        return Shot(point(position), self._yaw_rad, self._pitch_rad, bool(cramped), near_m)

    def _pushed_clear(self, position: Floats) -> Floats:
        """The feelers draw together on a shortened boom, and so leave less room beside it."""
        for _ in range(_PUSHES_MAX):
            depth_m, normal = self._world.touch_capsules(position[None], _BALL_HEIGHT_M, _BALL_M)
            if not depth_m[0]:
                break
            position = position + normal[0] * depth_m[0]
        return position

    def _overview(self, view: View) -> Shot:
        area, yaw_rad = view.layout.play_area, 0.6 + self._clock_s * _ORBIT_RAD_PER_S
        out_m, up_m = 0.75 * area.radius_m, view.layout.top_m + 0.12 * area.radius_m
        position = area.x + out_m * math.sin(yaw_rad), up_m, area.z + out_m * math.cos(yaw_rad)
        drop_m = up_m - float(view.layout.spawns[:, 1].min())  # A level's ground is at any height.
        return Shot(position, yaw_rad, -0.8 * math.atan2(drop_m, out_m), near_m=1.0)


def ease(per_s: float, delta_s: float) -> float:
    """Return the share of the remaining way to go in a frame, alike at any frame rate."""
    return 1 - math.exp(-per_s * delta_s)


def _axes(yaw_rad: float, pitch_rad: float) -> Floats:
    """Return the camera's right, up and back."""
    sine, cosine = math.sin(yaw_rad), math.cos(yaw_rad)
    rise, level = math.sin(pitch_rad), math.cos(pitch_rad)
    return np.array(
        [
            (cosine, 0, -sine),
            (sine * rise, level, cosine * rise),
            (sine * level, -rise, cosine * level),
        ]
    )
