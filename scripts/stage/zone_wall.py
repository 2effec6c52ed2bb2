"""The safe zone's edge, drawn every frame from the phase's timestamps."""

import math

from constrictor.client.view import View
from constrictor.ticks import SECOND_US
from godot import Color, MeshInstance3D, ShaderMaterial, Vector3, export, exposed

WARNING_US = 10 * SECOND_US
"""The wall throbs for this long before it moves."""
_THINNEST_M = 0.05


@exposed
class ZoneWall(MeshInstance3D):
    """Its mesh is an open cylinder of radius 1 and height 1, centred on its origin."""

    depth_m = export(float, default=60.0)
    """How far it reaches below the origin."""
    height_m = export(float, default=280.0)
    """How far it reaches above the map's highest point."""

    def _ready(self) -> None:
        assert isinstance(self.material_override, ShaderMaterial)
        self._set_uniform = self.material_override.set_shader_parameter

    def paint(self, colour: Color) -> None:
        self._set_uniform("colour", colour)

    def draw(self, view: View) -> None:
        zone = view.zone
        self.visible = zone is not None
        if zone is None:
            return
        circle, top_m = zone.at(view.now_us), view.layout.top_m + self.height_m
        radius_m = max(circle.radius_m, _THINNEST_M)
        self.position = Vector3(circle.x, (top_m - self.depth_m) / 2, circle.z)
        self.scale = Vector3(radius_m, top_m + self.depth_m, radius_m)
        self._set_uniform("radius_m", radius_m)
        wait_us = zone.start_us - view.now_us
        if 0 < wait_us < WARNING_US:
            self._set_uniform("alarm", 0.5 + 0.5 * math.cos(wait_us / SECOND_US * math.tau))
        else:
            self._set_uniform("alarm", float(zone.start_us <= view.now_us < zone.end_us))
