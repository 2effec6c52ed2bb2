"""A map may have mechanics' nodes too. Each mirrors the server's or the client's, its lead."""

from collections.abc import Callable
from typing import TypeVar

from godot import Node
from scripts.maps.map_world import MapWorld

_Kind = TypeVar("_Kind", bound=Node)


def find_lead(node: Node, kind: type[_Kind]) -> _Kind | None:
    """For a node in a loaded map, return the one of this kind that stands beside the world."""
    while node and not isinstance(node, MapWorld):
        node = node.get_parent()
    beside = node.get_parent().get_children() if node else []
    return next((one for one in beside if isinstance(one, kind)), None)


def on_unload(lead: Node, forget: Callable[[], None]) -> None:
    """A lead outlasts each map, and must not answer for one that has gone."""
    for node in lead.get_parent().get_children():
        if isinstance(node, MapWorld):
            node.unloaded.connect(forget)
