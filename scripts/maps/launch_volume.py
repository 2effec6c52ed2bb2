"""A jump pad: throws whoever enters it up, and the way that the marker faces (-z)."""

import math

from constrictor.world.layout import LAUNCH_LEVEL_MAX_M_PER_S, LAUNCH_UP_MAX_M_PER_S, Volume
from godot import export, exposed
from scripts.maps.volume_marker import VolumeMarker


@exposed(global_name=True, icon="icons/volume.svg", tool=True)
class LaunchVolume(VolumeMarker):
    """A jump pad. It throws players up, and along its -Z."""

    radius_m = export(float, default=1.2)
    height_m = export(float, default=0.5)
    up_m_per_s = export(float, default=16.0)
    forward_m_per_s = export(float, default=0.0)

    tint = (0.2, 0.8, 1.0, 0.5)

    def volume(self) -> Volume:
        yaw_rad = self.global_rotation.y
        east, south = (round(-f(yaw_rad) * self.forward_m_per_s, 2) for f in (math.sin, math.cos))
        velocity = east, self.up_m_per_s, south
        return Volume("launch", self.floor(), self.radius_m, self.height_m, velocity)

    def facts(self) -> tuple[object, ...]:
        return (*super().facts(), round(self.up_m_per_s, 3), round(self.forward_m_per_s, 3))

    def size_fault(self) -> str:
        if not 1 <= self.up_m_per_s <= LAUNCH_UP_MAX_M_PER_S:
            return f"needs an up_m_per_s from 1 to {LAUNCH_UP_MAX_M_PER_S:g}"
        if not 0 <= self.forward_m_per_s <= LAUNCH_LEVEL_MAX_M_PER_S:
            return f"needs a forward_m_per_s from 0 to {LAUNCH_LEVEL_MAX_M_PER_S:g}"
        return super().size_fault()
