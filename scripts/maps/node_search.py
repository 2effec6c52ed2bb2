"""Typed searches through a scene."""

from typing import TypeVar

from godot import ClassDB, CSGShape3D, Node
from scripts.maps.physics_queries import WORLD_LAYER

Found = TypeVar("Found", bound=Node)


def find_all(scene: Node, kind: type[Found]) -> list[Found]:
    """List `scene` and its descendants of an engine class or a script's class, in tree order."""
    engine_class = next(c.__name__ for c in kind.__mro__ if ClassDB.class_exists(c.__name__))
    nodes = [scene, *scene.find_children("*", engine_class, True, False)]
    return [node for node in nodes if isinstance(node, kind)]


def solid_csg(scene: Node) -> list[CSGShape3D]:
    """List the CSG trees that are part of the world's geometry, by their roots."""
    roots = [node for node in find_all(scene, CSGShape3D) if node.is_root_shape()]
    solids = [root for root in roots if root.use_collision and root.collision_layer & WORLD_LAYER]
    return [solid for solid in solids if solid.get_aabb().has_surface()]
