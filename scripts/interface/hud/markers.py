"""A layer of landmarks' icons. The compass, each map and the view of the world have one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from constrictor.client.view import View
from constrictor.interface.landmarks import Kind, Landmark
from godot import (
    Camera3D,
    Control,
    Label,
    PackedScene,
    TextureRect,
    Vector2,
    Vector3,
    export,
    exposed,
)
from scripts.interface.hud.style import Style

ROLES = {
    "zone": "next_zone",
    "hill": "hill",
    "next_hill": "next_zone",
    "airdrop": "airdrop",
    "ping": "own",
    "ally": "ally",
    "downed": "danger",
}
"""The palette's colour for each kind of landmark."""
NAMED_WITHIN_M = 60.0


class Pin(NamedTuple):
    x: float
    y: float
    kind: Kind
    text: str = ""


@exposed
class Markers(Control):
    marker_scene = export(PackedScene)

    def __init__(self) -> None:
        self._nodes: list[Control] = []
        self._shown: list[Pin | None] = []
        self._colours: object = None

    def place(self, pins: Sequence[Pin], style: Style) -> None:
        while len(self._nodes) < len(pins):
            node = self.marker_scene.instantiate()
            assert isinstance(node, Control)
            self.add_child(node)
            self._nodes.append(node)
            self._shown.append(None)
        recoloured, self._colours = style.colours is not self._colours, style.colours
        for index, (node, old) in enumerate(zip(self._nodes, self._shown, strict=True)):
            pin = self._shown[index] = pins[index] if index < len(pins) else None
            if pin == old and not recoloured:
                continue
            node.visible = pin is not None
            if pin is None:
                continue
            node.position = Vector2(pin.x, pin.y)
            if old is None or recoloured or old.kind != pin.kind:
                node.get_node_as("Icon", TextureRect).texture = self.get_theme_icon(pin.kind, "Hud")
                node.modulate = style.colour(ROLES[pin.kind])
            if old is None or old.text != pin.text:
                node.get_node_as("Text", Label).text = pin.text

    def project(self, view: View, camera: Camera3D, marks: list[Landmark], style: Style) -> None:
        """Pin each landmark where the camera sees it. The zone has its wall instead."""
        pins, here = [], view.position.tolist()
        for kind, position, name in marks:
            if kind != "zone" and not camera.is_position_behind(place := Vector3(*position)):
                metres = math.dist(here, position)
                is_named = name and (metres < NAMED_WITHIN_M or kind != "ally")
                x, y = camera.unproject_position(place)
                pins.append(Pin(x, y, kind, name if is_named else f"{metres:.0f} m"))
        self.place(pins, style)
