"""Turns every bot's head at once, with a hand's speed, lag and error."""

import math
from collections.abc import Sequence

import numpy as np

from constrictor.bots.skill import Skill
from constrictor.bots.think_context import NO_ENEMY, Orders
from constrictor.core.arrays import Records
from constrictor.core.ticks import TICK_S
from constrictor.shared import body
from constrictor.shared.commands import UNITS_PER_RADIAN, angles_of
from constrictor_kit.arrays import Floats, Mask, length

_EASE = 0.3
"""The share of the remaining angle that a hand covers in a tick."""
_EASE_LAG_S = TICK_S / _EASE
_STEADY_LAG_SHARE = 0.25
"""Of the tracking lag: what is left of it against a target that keeps its course."""
_CLOSE_ENOUGH_M, _CLOSE_ENOUGH_RAD = 0.4, 0.015
_CLIMB_ALLOWED_M = 0.6
"""When recoil has lifted the muzzle this far off the target, the burst ends."""


class Aim:
    def __init__(self, skills: Sequence[Skill], random: np.random.Generator) -> None:
        count, self._random = len(skills), random
        self.yaw_rad, self.pitch_rad = np.zeros(count), np.zeros(count)
        self.enemies = np.full(count, NO_ENEMY)
        self._lag_s = np.array([[skill.tracking_lag_s] for skill in skills])
        self._control = np.array([skill.recoil_control for skill in skills])
        self._turn_rad = np.radians([skill.turn_deg_per_s for skill in skills]) * TICK_S
        self._look_at, self._expected = np.full((count, 3), np.nan), np.zeros((count, 3))
        self._error_rad, self._share = np.zeros((count, 2)), np.zeros(count)
        self._lead_s = np.zeros((count, 1))

    def take_orders(self, row: int, orders: Orders) -> None:
        if orders.enemy != self.enemies[row]:
            self.enemies[row], self._expected[row] = orders.enemy, 0
        self._look_at[row] = np.nan if orders.look_at is None else orders.look_at
        if orders.enemy != NO_ENEMY:
            self._share[row], self._lead_s[row] = orders.aim_share, orders.lead_s
            across, up = self._random.standard_normal(2).tolist()
            self._error_rad[row] = across * orders.aim_error_rad, up * orders.aim_error_rad * 0.6

    def turn(self, own: Records, ways: Floats, bodies: Records, in_sight: Mask) -> Mask:
        """Run one tick. Return who believes that they are on target."""
        eyes = body.eyes(own)
        lines = np.where(np.isnan(self._look_at), ways, self._look_at - eyes)
        lines[self.enemies != NO_ENEMY] = 0  # An enemy who has just vanished is not followed.
        rows = in_sight.nonzero()[0]
        if len(rows):
            lines[rows] = self._perceive(rows, body.take(bodies, self.enemies[rows])) - eyes[rows]
        yaw, pitch = angles_of(lines)
        kick_rad = own["kick"] / UNITS_PER_RADIAN
        yaw += self._error_rad[:, 0] * in_sight
        pitch += (self._error_rad[:, 1] - kick_rad * self._control) * in_sight
        distances_m = length(lines)
        yaw_gap = ((yaw - self.yaw_rad + math.pi) % math.tau - math.pi) * (distances_m > 0)
        pitch_gap = pitch - self.pitch_rad
        gap = np.hypot(yaw_gap, pitch_gap)
        share = np.minimum(self._turn_rad / np.maximum(gap, 1e-9), _EASE)
        self.yaw_rad = (self.yaw_rad + yaw_gap * share) % math.tau
        self.pitch_rad += pitch_gap * share
        on_target: Mask = in_sight & ((gap - _CLOSE_ENOUGH_RAD) * distances_m < _CLOSE_ENOUGH_M)
        on_target &= kick_rad * (1 - self._control) * distances_m < _CLIMB_ALLOWED_M
        return on_target

    def _perceive(self, rows: Records, foes: Records) -> Floats:
        """Place each target where it seems to be: a change of course takes a while to sink in."""
        lag_s, velocity, expected = self._lag_s[rows], foes["velocity"], self._expected[rows]
        self._expected[rows] = expected + (velocity - expected) * (TICK_S / (lag_s + TICK_S))
        places: Floats = foes["position"] + (expected - velocity) * lag_s
        places += expected * (_EASE_LAG_S - lag_s * _STEADY_LAG_SHARE + self._lead_s[rows])
        places[:, 1] += body.heights_m(foes["crouched"]) * self._share[rows]
        return places
