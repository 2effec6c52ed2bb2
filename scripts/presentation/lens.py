"""What is laid over the picture and under the HUD: the zone's tint and ripple, and a scope."""

from addons.constrictor_kit.zone_tint import ZoneTint
from constrictor.interface.palette import Rgb
from godot import Color, ShaderMaterial, exposed


@exposed
class Lens(ZoneTint):
    """The scope shares the tint's shader, so that the screen is copied once."""

    def _ready(self) -> None:
        assert isinstance(self.material, ShaderMaterial)
        self._set_uniform = self.material.set_shader_parameter
        self.set_process(False)  # The presentation drives it.

    def configure(self, zone: Rgb, ripples: bool) -> None:
        self.colour, self.ripples = Color(*zone), ripples

    def clear(self) -> None:
        self.strength = 0.0
        self.hide()

    def look(self, outside: bool, scoped: bool, delta: float) -> None:
        self.fade(outside, delta, stay_shown=scoped)
        if self.visible:
            self._set_uniform("scoped", scoped)
