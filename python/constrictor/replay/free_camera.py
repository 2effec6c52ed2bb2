"""The viewer's free camera."""

import math

import numpy as np

from constrictor.world.layout import Layout
from constrictor_kit.arrays import UP, Floats, length

_SLOWEST_M_PER_S, _FASTEST_M_PER_S = 2.0, 200.0
_NOTCH = 1.25
_PITCH_MAX_RAD = math.radians(89)
_EASE_PER_S = 10.0
_REACH_RADII = 1.5


class FreeCamera:
    def __init__(self, layout: Layout, position: Floats, yaw_rad: float, pitch_rad: float) -> None:
        self.position, self.yaw_rad, self.pitch_rad = position, yaw_rad, pitch_rad
        area = layout.play_area
        self.speed_m_per_s = max(area.radius_m / 15, 10.0)
        self._centre = np.array([area.x, 0, area.z])
        self._reach_m = area.radius_m * _REACH_RADII + abs(layout.top_m)
        self._velocity: Floats = np.zeros(3)

    def turn(self, right_rad: float, up_rad: float) -> None:
        self.yaw_rad = (self.yaw_rad - right_rad) % math.tau
        self.pitch_rad = max(-_PITCH_MAX_RAD, min(_PITCH_MAX_RAD, self.pitch_rad + up_rad))

    def change_speed(self, notches: int) -> None:
        wished = self.speed_m_per_s * _NOTCH**notches
        self.speed_m_per_s = max(_SLOWEST_M_PER_S, min(_FASTEST_M_PER_S, wished))

    def fly(self, right: float, up: float, forward: float, elapsed_s: float) -> None:
        """Each wish is in multiples of the speed. It stays near the map, so it cannot get lost."""
        sine, cosine = math.sin(self.yaw_rad), math.cos(self.yaw_rad)
        level = math.cos(self.pitch_rad)
        ahead = np.array([-sine * level, math.sin(self.pitch_rad), -cosine * level])
        rightward = np.array([cosine, 0, -sine])
        wish = (ahead * forward + rightward * right + UP * up) * self.speed_m_per_s
        self._velocity += (wish - self._velocity) * (1 - math.exp(-_EASE_PER_S * elapsed_s))
        offset = self.position + self._velocity * elapsed_s - self._centre
        self.position = self._centre + offset / max(float(length(offset)) / self._reach_m, 1)
