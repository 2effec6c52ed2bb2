"""A layer of landmarks' icons. The compass, each map and the view of the world have one."""

import math
from collections.abc import Sequence
from typing import TypeAlias

from constrictor.client.view import View
from constrictor.interface.landmarks import SQUAD_KINDS, Kind, Landmark, stacked
from godot import (
    Camera3D,
    Color,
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
    "ally_2": "ally_2",
    "ally_3": "ally_3",
    "enemy_ping": "enemy",
    "loot_ping": "next_zone",
    "prize": "airdrop",
}
"""The palette's colour for each kind of landmark."""
NAMED_WITHIN_M = 60.0
_CHAR_WIDTH, _MARKER_HEIGHT = 7.5, 40
_CLEAR_OF_AIM = 90
"""A marker fades as it comes this near the crosshair, in pixels, so that it hides no target."""
_FADED = 0.18
_TEXT_WHITENESS = 0.5
"""Small text in pure red cannot be read on its dark plate."""


Pin: TypeAlias = tuple[float, float, Kind, str]
"""Where a marker goes, its kind and its text."""


@exposed
class Markers(Control):
    marker_scene = export(PackedScene)

    def __init__(self) -> None:
        self._nodes: list[tuple[Control, TextureRect, Label]] = []
        self._shown: list[Pin | None] = []
        self._colours: object = None
        self._faded: set[int] = set()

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
                icon.self_modulate = colour = style.colour(ROLES[kind])
                label.self_modulate = colour.lerp(Color.WHITE, _TEXT_WHITENESS)
            if old is None or old[3] != text:
                label.text, label.visible = text, bool(text)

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
        pins: dict[int, Pin] = {}
        here = view.position.tolist()
        for index, (kind, position, name) in enumerate(marks):
            if kind != "zone" and not camera.is_position_behind(place := Vector3(*position)):
                metres = math.dist(here, position)
                is_named = name and (metres < NAMED_WITHIN_M or kind not in SQUAD_KINDS)
                x, y = camera.unproject_position(place)
                pins[index] = x, y, kind, name if is_named else f"{metres:.0f} m"
        boxes = [(x, y, len(text) * _CHAR_WIDTH + 10) for x, y, _, text in pins.values()]
        for (index, (x, _, kind, text)), y in zip(
            pins.items(), stacked(boxes, _MARKER_HEIGHT), strict=True
        ):
            pins[index] = x, y, kind, text
        self.place([pins.get(index) for index in range(len(marks))], style)
        middle = tuple(self.size / 2)
        for index, (x, y, _, _) in pins.items():
            share = math.dist((x, y), middle) / _CLEAR_OF_AIM
            if share < 1 or index in self._faded:
                self._nodes[index][0].modulate = Color(1, 1, 1, min(max(share**2, _FADED), 1))
                (self._faded.add if share < 1 else self._faded.discard)(index)
