"""The zone on a minimap: this circle, the next, and an arrow for the player."""

from addons.constrictor_kit.cameras import yaw_of
from addons.constrictor_kit.zone_look import ZoneOverlay
from godot import ShaderMaterial, Vector2, Vector3, export, export_group, exposed

_NO_CIRCLE = Vector3(0, 0, -1)
_WHOLE_ZONE_RADII = 2.2


@exposed(icon="icons/shrinking_zone.svg", tool=True)
class ZoneRing(ZoneOverlay):
    """Instance addons/constrictor_kit/zone_ring.tscn. North (-Z) is up, and `color` is the backing.

    To lay it over a map of your own, make `color` transparent and match `span_m`.
    """

    export_group("Look")
    span_m = export(float, default=0.0, range=(0, 2000, 1, "or_greater", "suffix:m"))
    """How much shows around the subject, from side to side. 0 shows the whole first circle."""
    shows_arrow = export(bool, default=True)
    """Draw the subject."""
    shows_idle_circle = export(bool, default=True)
    """Draw the first circle while the zone is not running."""

    def redraw(self, window: Vector3, arrow: Vector3 | None) -> None:
        """Draw the circles. `window` is (x, z, width), and `arrow` is (x, z, yaw), or null."""
        zone, material = self.zone, self.material
        if not (zone and isinstance(material, ShaderMaterial)):
            return
        is_running = zone.is_running()
        values = {
            "window": window,
            "subject": Vector3() if arrow is None else arrow,
            "has_subject": self.shows_arrow and arrow is not None,
            "circle": zone.get_circle() if is_running or self.shows_idle_circle else _NO_CIRCLE,
            "next_circle": zone.get_next_circle() if is_running else _NO_CIRCLE,
            "size": self.size.max(Vector2.ONE),
            "zone_colour": self.colour,
        }
        for name, value in values.items():
            material.set_shader_parameter(name, value)

    def _process(self, delta: float) -> None:
        if not ((zone := self.zone) and self.is_visible_in_tree()):
            return
        x, z, radius_m = zone.first_circle()
        window, arrow = Vector3(x, z, self.span_m or radius_m * _WHOLE_ZONE_RADII), None
        if subject := self._find_subject():
            x, _, z = subject.global_position
            arrow = Vector3(x, z, yaw_of(subject))
            window = Vector3(x, z, self.span_m) if self.span_m else window
        self.redraw(window, arrow)
