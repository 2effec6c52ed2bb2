"""Hashes what play depends on in a map: its colliders and its markers.

Only stored values go in, such as each node's own transform. Products of them could round
differently from one processor to the next.
"""

import hashlib

import numpy as np

from constrictor.maps import baked
from constrictor.shared import body_size
from godot import (
    GridMap,
    Node,
    Node3D,
    PhysicsBody3D,
    PhysicsServer3D,
    Shape3D,
    var_to_bytes,
)
from scripts.maps.marker import MapMarker
from scripts.maps.node_search import find_all, solid_csg
from scripts.maps.physics_queries import WORLD_LAYER

BAKED_FOR = (
    baked.VERSION,
    body_size.RADIUS_M,
    body_size.STANDING_HEIGHT_M,
    body_size.STEP_M,
    body_size.WALKABLE_NORMAL_Y,
    body_size.SWIM_DEPTH_M,
)


def digest_map(scene: Node) -> str:
    """`scene` must have been in the tree for a frame, so that its CSG is built."""
    digest = hashlib.sha256(repr(BAKED_FOR).encode())
    shapes: dict[int, bytes] = {}
    placements = {scene.get_instance_id(): _own_transform(scene)}

    def placement(node: Node) -> bytes:
        if (key := node.get_instance_id()) not in placements:
            placements[key] = placement(node.get_parent()) + _own_transform(node)
        return placements[key]

    def geometry(shape: Shape3D) -> bytes:
        if (key := shape.get_instance_id()) not in shapes:
            data = _encode(shape.margin) + _encode(PhysicsServer3D.shape_get_data(shape.get_rid()))
            shapes[key] = hashlib.sha256(shape.get_class().encode() + data).digest()
        return shapes[key]

    for body in find_all(scene, PhysicsBody3D):
        if body.collision_layer & WORLD_LAYER:
            digest.update(placement(body))
            for owner in body.get_shape_owners().tolist():
                if not body.is_shape_owner_disabled(owner):
                    digest.update(var_to_bytes(body.shape_owner_get_transform(owner)))
                    for index in range(body.shape_owner_get_shape_count(owner)):
                        digest.update(geometry(body.shape_owner_get_shape(owner, index)))
    for solid in solid_csg(scene):
        digest.update(placement(solid) + solid.bake_collision_shape().get_faces().tobytes())
    for grid in find_all(scene, GridMap):
        if grid.mesh_library and grid.collision_layer & WORLD_LAYER:
            digest.update(placement(grid) + _encode(grid.cell_size) + _encode(grid.get("data")))
            for item in grid.mesh_library.get_item_list().tolist():
                for part in grid.mesh_library.get_item_shapes(item):
                    digest.update(
                        geometry(part) if isinstance(part, Shape3D) else var_to_bytes(part)
                    )
    for marker in find_all(scene, MapMarker):
        digest.update(placement(marker) + repr((type(marker).__name__, marker.facts())).encode())
    return digest.hexdigest()


def _encode(value: object) -> bytes:
    if isinstance(value, dict):
        return b"".join(key.encode() + _encode(value[key]) for key in sorted(value))
    return value.tobytes() if isinstance(value, np.ndarray) else var_to_bytes(value)


def _own_transform(node: Node) -> bytes:
    return var_to_bytes(node.transform) if isinstance(node, Node3D) else b""
