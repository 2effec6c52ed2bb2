"""The screen effect for being outside the zone."""

import math

from addons.constrictor_kit.zone_look import ZoneOverlay
from constrictor_kit.timed import SECOND_US
from godot import ShaderMaterial, Time, Vector3, export, export_group, exposed

_FADE_PER_S = 9.0


@exposed(icon="icons/shrinking_zone.svg", tool=True)
class ZoneTint(ZoneOverlay):
    """Instance zone_tint.tscn, before the rest of the HUD, which then stays clear."""

    export_group("Look")
    ripples = export(bool, default=True)
    """Turn it off for players who want less motion."""

    strength = 0.0
    """From 0 inside to 1 outside."""
    _faded_us = 0

    def redraw(self, point: Vector3 | None, delta: float, stay_shown: bool = False) -> bool:
        """Fade in or out, and return whether `point` is outside. A null point is nobody's.

        `stay_shown` is for a material of your own that draws more than the tint.
        """
        zone = self.zone
        outside = (
            bool(zone) and point is not None and zone.is_running() and not zone.contains(point)
        )
        self.strength += (outside - self.strength) * (1 - math.exp(-_FADE_PER_S * delta))
        # It copies the whole screen, so it is hidden whenever it would change nothing.
        needed = self.visible = stay_shown or self.strength > 0.01
        if needed and isinstance(material := self.material, ShaderMaterial):
            material.set_shader_parameter("outside", self.strength)
            material.set_shader_parameter("zone", self.colour)
            material.set_shader_parameter("ripple", float(self.ripples))
        return outside

    def _process(self, delta: float) -> None:
        before_us, self._faded_us = self._faded_us, Time.get_ticks_usec()
        real_s = (self._faded_us - before_us) / SECOND_US  # `delta` follows Engine.time_scale.
        if zone := self.zone:
            subject = self._find_subject() if zone.is_running() else None
            self.redraw(subject.global_position if subject else None, real_s)
