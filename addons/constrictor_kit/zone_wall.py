"""The zone's edge, drawn every frame from the phase's timestamps."""

import math

from addons.constrictor_kit.zone_look import ZoneLook
from constrictor_kit.timed import SECOND_US, microseconds
from godot import MeshInstance3D, ShaderMaterial, Vector3, export, export_group, exposed

_THINNEST_M = 0.05


@exposed(icon="icons/shrinking_zone.svg", tool=True)
class ZoneWall(ZoneLook, MeshInstance3D):
    """Instance zone_wall.tscn. Its mesh is an open cylinder of radius and height 1."""

    export_group("Look")
    height_m = export(float, default=80.0, range=(1, 1000, 1, "or_greater", "suffix:m"))
    """How far it reaches above the zone's node. It fades toward the top."""
    depth_m = export(float, default=20.0, range=(0, 1000, 1, "or_greater", "suffix:m"))
    """How far it reaches below."""
    warning_s = export(float, default=10.0, range=(0, 60, 0.5, "suffix:s"))
    """It throbs for this long before it moves."""

    def redraw(self) -> None:
        """Stand where the zone's edge is. Unless it is driven, it does so on every frame."""
        if not ((zone := self.zone) and zone.is_inside_tree()):
            return
        self.visible = zone.is_running()
        if (shrink := zone.shrink) is None:
            return
        now_us, base_m = zone.now_us(), zone.global_position.y
        circle, material = shrink.at(now_us), self.material_override
        radius_m = max(circle.radius_m, _THINNEST_M)
        self.position = Vector3(circle.x, base_m + (self.height_m - self.depth_m) / 2, circle.z)
        self.scale = Vector3(radius_m, self.height_m + self.depth_m, radius_m)
        if not isinstance(material, ShaderMaterial):  # A dedicated server's export strips it.
            return
        alarm, wait_us = float(shrink.is_under_way(now_us)), shrink.start_us - now_us
        if 0 < wait_us < microseconds(self.warning_s):
            alarm = 0.5 + 0.5 * math.cos(wait_us / SECOND_US * math.tau)
        material.set_shader_parameter("colour", self.colour)
        material.set_shader_parameter("radius_m", radius_m)
        material.set_shader_parameter("alarm", alarm)

    def _ready(self) -> None:
        self._begin_drawing("material_override")

    def _process(self, delta: float) -> None:
        self.redraw()
