"""The zone on a minimap: this circle, the next, and an arrow for the player."""

from addons.constrictor_kit.cameras import yaw_of
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.zone_look import (
    COLOUR,
    get_ready,
    own_copy,
    subject_or_camera,
    zone_warnings,
)
from godot import (
    Color,
    ColorRect,
    Node3D,
    ShaderMaterial,
    Vector2,
    Vector3,
    export,
    export_group,
    exposed,
)

_NO_CIRCLE = Vector3(0, 0, -1)
_WHOLE_ZONE_RADII = 2.2


@exposed(icon="icons/shrinking_zone.svg", tool=True)
class ZoneRing(ColorRect):
    """Instance addons/constrictor_kit/zone_ring.tscn. North (-Z) is up, and `color` is the backing.

    To lay it over a map of your own, make `color` transparent and match `span_m`.
    """

    zone = export(ShrinkingZone)
    """Whose circles to draw."""
    subject = export(Node3D)
    """Who the arrow stands for. If empty, the current camera."""

    export_group("Look")
    span_m = export(float, default=0.0, range=(0, 2000, 1, "or_greater", "suffix:m"))
    """How much shows around the subject, from side to side. 0 shows the whole first circle."""
    colour = export(Color, default=COLOUR)
    """Of the circle, and of what lies outside it."""
    shows_arrow = export(bool, default=True)
    """Draw the subject."""

    def _ready(self) -> None:
        if get_ready(self):
            self.material = own_copy(self.material)

    def _process(self, delta: float) -> None:
        zone, material = self.zone, self.material
        if not (zone and self.is_visible_in_tree() and isinstance(material, ShaderMaterial)):
            return
        x, z, radius_m = zone.first_circle()
        window, arrow = Vector3(x, z, self.span_m or radius_m * _WHOLE_ZONE_RADII), Vector3()
        if subject := subject_or_camera(self, self.subject, zone):
            x, _, z = subject.global_position
            arrow = Vector3(x, z, yaw_of(subject))
            window = Vector3(x, z, self.span_m) if self.span_m else window
        values = {
            "window": window,
            "subject": arrow,
            "has_subject": self.shows_arrow and subject is not None,
            "circle": zone.get_circle(),
            "next_circle": zone.get_next_circle() if zone.is_running() else _NO_CIRCLE,
            "size": self.size.max(Vector2.ONE),
            "zone_colour": self.colour,
        }
        for name, value in values.items():
            material.set_shader_parameter(name, value)

    def _get_configuration_warnings(self) -> list[str]:
        return zone_warnings(self, self.zone)
