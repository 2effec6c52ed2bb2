"""Typed searches through a scene."""

from typing import TypeVar

from godot import ClassDB, Node

Found = TypeVar("Found", bound=Node)


def find_all(scene: Node, kind: type[Found]) -> list[Found]:
    """List `scene` and its descendants of an engine class or a script's class, in tree order."""
    engine_class = next(c.__name__ for c in kind.__mro__ if ClassDB.class_exists(c.__name__))
    nodes = [scene, *scene.find_children("*", engine_class, True, False)]
    return [node for node in nodes if isinstance(node, kind)]
