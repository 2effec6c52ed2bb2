"""What is laid over the picture and under the HUD: the zone's tint and ripple, and a scope."""

import math

from constrictor.interface.palette import Rgb
from godot import Color, ColorRect, ShaderMaterial, exposed


@exposed
class Lens(ColorRect):
    def _ready(self) -> None:
        assert isinstance(self.material, ShaderMaterial)
        self._set_uniform = self.material.set_shader_parameter
        self._outside = 0.0

    def configure(self, zone: Rgb, ripples: bool) -> None:
        self._set_uniform("zone", Color(*zone))
        self._set_uniform("ripple", float(ripples))

    def clear(self) -> None:
        self._outside = 0.0
        self.hide()

    def look(self, outside: bool, scoped: bool, delta: float) -> None:
        self._outside += (outside - self._outside) * (1 - math.exp(-9 * delta))
        # It copies the whole screen, so it is hidden whenever it would change nothing.
        needed = self.visible = scoped or self._outside > 0.01
        if needed:
            self._set_uniform("outside", self._outside)
            self._set_uniform("scoped", scoped)
