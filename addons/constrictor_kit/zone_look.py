"""What the zone's wall, ring and tint share."""

from typing import Any

from addons.constrictor_kit.cameras import current_camera
from addons.constrictor_kit.editing import grey_out, rest_in_editor
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from godot import Color, ColorRect, Node, Node3D, export


class ZoneLook:
    """A mixin for a node that draws a zone."""

    zone = export(ShrinkingZone)
    """The zone to show."""
    colour = export(Color, default=Color(0.62, 0.33, 1.0))
    """Of the zone's edge, and of what lies outside it."""
    driven = export(bool, default=False)
    """Your script calls `redraw`. Set this before it enters the tree."""

    def _begin_drawing(self, material_property: str) -> None:
        assert isinstance(self, Node)
        if rest_in_editor(self):
            return
        self.set_process(not self.driven)
        # It outlasts a pause, as its zone does.
        self.set_process_mode(self.get_process_mode() or Node.PROCESS_MODE_ALWAYS)
        # Instances of a scene share its material, and each may show another zone.
        if material := self.get(material_property):
            self.set(material_property, material.duplicate())

    def _get_configuration_warnings(self) -> list[str]:
        assert isinstance(self, Node)
        is_in_own_scene = self.owner is None
        if self.zone or is_in_own_scene:
            return []
        return ["It has no zone to show. Assign a ShrinkingZone."]


class ZoneOverlay(ZoneLook, ColorRect):
    """Shows on the screen how someone stands to a zone."""

    subject = export(Node3D)
    """The player that it is for. If empty, the current camera."""

    def _ready(self) -> None:
        self._begin_drawing("material")

    def _find_subject(self) -> Node3D | None:
        if self.subject and self.subject.is_inside_tree():
            return self.subject
        return current_camera(self, self.zone) if self.zone.is_inside_tree() else None

    def _validate_property(self, info: dict[str, Any]) -> None:
        if self.driven:
            grey_out(info, "subject")
