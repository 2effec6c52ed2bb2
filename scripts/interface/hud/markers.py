"""A layer of landmarks' icons. The compass, each map and the view of the world have one."""

import math
from collections.abc import Sequence
from typing import TypeAlias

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
    "objective": "hill",
    "own_objective": "ally",
    "enemy_objective": "enemy",
}
"""The palette's colour for each kind of landmark."""
NAMED_WITHIN_M = 60.0


Pin: TypeAlias = tuple[float, float, Kind, str]
"""Where a marker goes, its kind and its text."""


@exposed
class Markers(Control):
    marker_scene = export(PackedScene)

    def __init__(self) -> None:
        self._nodes: list[tuple[Control, TextureRect, Label]] = []
        self._shown: list[Pin | None] = []
        self._colours: object = None

    def place(self, pins: Sequence[Pin | None], style: Style) -> None:
        """Each place in the list has its own node, so a steady order makes the least work."""
        while len(self._nodes) < len(pins):
            self._add_marker()
        recoloured, self._colours = style.colours is not self._colours, style.colours
        olds, self._shown = self._shown, [*pins, *[None] * (len(self._nodes) - len(pins))]
        for (node, icon, label), old, pin in zip(self._nodes, olds, self._shown, strict=True):
            if pin == old and not recoloured:
                continue
            if old is None or pin is None:
                node.visible = pin is not None
            if pin is None:
                continue
            x, y, kind, text = pin
            node.set_position(Vector2(x, y), False)
            if old is None or recoloured or old[2] != kind:
                icon.texture = self.get_theme_icon(kind, "Hud")
                node.modulate = style.colour(ROLES[kind])
            if old is None or old[3] != text:
                label.text = text

    def _add_marker(self) -> None:
        node = self.marker_scene.instantiate()
        assert isinstance(node, Control)
        node.hide()
        self.add_child(node)
        self._nodes.append(
            (node, node.get_node_as("Icon", TextureRect), node.get_node_as("Text", Label))
        )
        self._shown.append(None)

    def project(self, view: View, camera: Camera3D, marks: list[Landmark], style: Style) -> None:
        """Pin each landmark where the camera sees it. The zone has its wall instead."""
        pins: list[Pin | None] = []
        here = view.position.tolist()
        for kind, position, name in marks:
            if kind != "zone" and not camera.is_position_behind(place := Vector3(*position)):
                metres = math.dist(here, position)
                is_named = name and (metres < NAMED_WITHIN_M or kind != "ally")
                x, y = camera.unproject_position(place)
                pins.append((x, y, kind, name if is_named else f"{metres:.0f} m"))
            else:
                pins.append(None)
        self.place(pins, style)
