"""Merges a scene's meshes into one, so that any number of copies take a draw call a material."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from constrictor.core.arrays import unit
from constrictor_kit.arrays import Floats, Ints
from godot import ArrayMesh, Material, Mesh, MeshInstance3D, Node, Node3D, PackedScene, Transform3D
from scripts.maps.mesh_arrays import add_surface, faces_of
from scripts.maps.transforms import axes_of, transformed

PAINT = "res://scenes/presentation/paint.tres"
"""The built-in models' material. The game's shaders can take its place, and move them too."""
_COLUMNS: dict[int, tuple[int, ...]] = {
    Mesh.ARRAY_VERTEX: (0, 0, 0),
    Mesh.ARRAY_NORMAL: (0, 1, 0),
    Mesh.ARRAY_TANGENT: (1, 0, 0, 1),
    Mesh.ARRAY_COLOR: (1, 1, 1, 1),
    Mesh.ARRAY_TEX_UV: (0, 0),
}
"""What stands in for each where a mesh has none."""


class MeshPart(NamedTuple):
    columns: dict[int, Floats]
    triangles: Ints
    material: Material | None


def placement(node: Node, root: Node) -> Transform3D:
    """Return a node's transform as seen from outside `root`. Neither need be in the tree."""
    own = node.transform if isinstance(node, Node3D) else Transform3D()
    return own if node == root else placement(node.get_parent(), root) * own


def is_paint(material: Material | None) -> bool:
    return material is not None and material.resource_path == PAINT


def is_painted(mesh: Mesh) -> bool:
    return all(is_paint(mesh.surface_get_material(n)) for n in range(mesh.get_surface_count()))


def pieces_of(node: Node, frame: Transform3D) -> list[MeshPart]:
    """List the visible surfaces in and under a node, placed in `frame`."""
    if isinstance(node, Node3D):
        if not node.visible:
            return []
        frame = frame * node.transform
    pieces = [piece for child in node.get_children() for piece in pieces_of(child, frame)]
    if isinstance(node, MeshInstance3D) and (mesh := node.mesh) is not None:
        pieces += [
            _piece(mesh.surface_get_arrays(surface), frame, node.get_active_material(surface))
            for surface in range(mesh.get_surface_count())
            if not isinstance(mesh, ArrayMesh)
            or mesh.surface_get_primitive_type(surface) == Mesh.PRIMITIVE_TRIANGLES
        ]
    return pieces


def merge(pieces: list[MeshPart]) -> ArrayMesh:
    alike: defaultdict[int, list[MeshPart]] = defaultdict(list)
    for piece in pieces:
        alike[piece.material.get_instance_id() if piece.material else 0].append(piece)
    mesh = ArrayMesh()
    for surface, group in enumerate(alike.values()):
        columns = {key: np.concatenate([piece.columns[key] for piece in group]) for key in _COLUMNS}
        firsts = np.cumsum([0, *(len(piece.columns[Mesh.ARRAY_VERTEX]) for piece in group)])
        triangles = [piece.triangles + first for piece, first in zip(group, firsts, strict=False)]
        add_surface(mesh, {**columns, Mesh.ARRAY_INDEX: np.concatenate(triangles)})
        mesh.surface_set_material(surface, group[0].material)
    return mesh


def flatten(scene: PackedScene | None) -> ArrayMesh:
    """An empty slot in the inspector gives an empty mesh."""
    if scene is None:
        return ArrayMesh()
    node = scene.instantiate()
    mesh = merge(pieces_of(node, Transform3D()))
    node.free()
    return mesh


def _piece(arrays: list[Any], frame: Transform3D, material: Material | None) -> MeshPart:
    count, axes = len(arrays[Mesh.ARRAY_VERTEX]), axes_of(frame)
    columns = {
        column: np.array(
            np.tile(default, count) if arrays[column] is None else arrays[column], float
        ).reshape(count, -1)
        for column, default in _COLUMNS.items()
    }
    columns[Mesh.ARRAY_VERTEX] = transformed(columns[Mesh.ARRAY_VERTEX], frame)
    columns[Mesh.ARRAY_NORMAL] = unit(columns[Mesh.ARRAY_NORMAL] @ np.linalg.pinv(axes).T)
    tangents = columns[Mesh.ARRAY_TANGENT]
    tangents[:, :3] = unit(tangents[:, :3] @ axes)
    triangles = faces_of(arrays)
    if np.linalg.det(axes) < 0:  # A mirror turns faces inside out.
        triangles, tangents[:, 3] = triangles[:, ::-1], -tangents[:, 3]
    return MeshPart(columns, triangles, material)
