"""Hands `Model`s to the engine, singly or as many copies in one draw call."""

import numpy as np

from constrictor.arrays import Floats, Records
from constrictor.stage.model import Model
from godot import (
    AABB,
    ArrayMesh,
    GeometryInstance3D,
    Material,
    Mesh,
    MeshInstance3D,
    MultiMesh,
    MultiMeshInstance3D,
    Node,
    PackedColorArray,
    PackedVector2Array,
    PackedVector3Array,
    Vector3,
)

COPY = np.dtype([("rows", "<f4", (3, 4)), ("colour", "<f4", 4), ("custom", "<f4", 4)])
"""One instance, as a MultiMesh stores it. The transform's last column is its origin."""
_REACH_M = 20_000.0


def mesh_of(model: Model) -> ArrayMesh:
    surface, mesh = model.surface(), ArrayMesh()
    arrays: list[object] = [None] * Mesh.ARRAY_MAX
    arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(surface.vertices)
    arrays[Mesh.ARRAY_NORMAL] = PackedVector3Array(surface.normals)
    arrays[Mesh.ARRAY_COLOR] = PackedColorArray(surface.colours)
    arrays[Mesh.ARRAY_TEX_UV] = PackedVector2Array(surface.tags)
    mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
    return mesh


def quads(count: int) -> ArrayMesh:
    """Return squares for a shader to place. A corner's x and y are 1 or -1; z is its square."""
    square = ((-1, -1), (-1, 1), (1, 1), (-1, -1), (1, 1), (1, -1))
    arrays: list[object] = [None] * Mesh.ARRAY_MAX
    corners = np.array([(x, y, number) for number in range(count) for x, y in square], np.float32)
    arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(corners)
    arrays[Mesh.ARRAY_COLOR] = PackedColorArray(np.ones((len(corners), 4), np.float32))
    mesh = ArrayMesh()
    mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
    return mesh


def add_model(parent: Node, model: Model, material: Material) -> MeshInstance3D:
    node = MeshInstance3D()
    node.mesh, node.material_override = mesh_of(model), material
    parent.add_child(node)
    return node


def copies_at(positions: Floats) -> Records:
    """Return white, unturned copies."""
    copies = np.zeros(len(positions), COPY)
    copies["rows"][:, :, :3], copies["rows"][:, :, 3], copies["colour"] = np.eye(3), positions, 1
    return copies


class Batch:
    """Copies of one mesh. It is never culled, since shaders move its corners."""

    def __init__(self, parent: Node, mesh: Mesh, material: Material, *, shadows: bool) -> None:
        self._copies = copies = MultiMesh()
        copies.transform_format, copies.mesh = MultiMesh.TRANSFORM_3D, mesh
        copies.use_colors = copies.use_custom_data = True
        copies.custom_aabb = AABB(Vector3.ONE * -_REACH_M, Vector3.ONE * 2 * _REACH_M)
        self._node = node = MultiMeshInstance3D()
        node.multimesh, node.material_override, node.visible = copies, material, False
        if not shadows:
            node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
        parent.add_child(node)
        self._count, self._room = 0, np.zeros((0, 0), np.float32)

    def show(self, copies: Records) -> None:
        """Replace what is drawn by these rows of COPY."""
        if len(copies) > len(
            self._room
        ):  # Only ever grown: the engine allocates anew for each size.
            self._room = np.zeros((len(copies) + -len(copies) % 8, COPY.itemsize // 4), np.float32)
            self._copies.instance_count = len(self._room)
        if len(copies) != self._count:
            self._count = self._copies.visible_instance_count = len(copies)
            self._node.visible = self._count > 0
        if self._count:
            self._room[: self._count] = copies.view(np.float32).reshape(self._count, -1)
            self._copies.buffer = self._room.ravel()
