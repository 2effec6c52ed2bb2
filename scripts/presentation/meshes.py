"""Draws many copies of a mesh in one call."""

import numpy as np
from numpy.typing import ArrayLike

from constrictor.core.arrays import Records
from godot import (
    AABB,
    ArrayMesh,
    GeometryInstance3D,
    Material,
    Mesh,
    MultiMesh,
    MultiMeshInstance3D,
    Node,
    Vector3,
)
from scripts.maps.mesh_arrays import add_surface

COPY = np.dtype([("rows", "<f4", (3, 4)), ("colour", "<f4", 4), ("custom", "<f4", 4)])
"""One instance, as a MultiMesh stores it. The transform's last column is its origin."""
_REACH_M = 20_000.0


def quads(count: int) -> ArrayMesh:
    """Return squares for a shader to place. A corner's x and y are 1 or -1; z is its square."""
    return _repeated(((-1, -1), (-1, 1), (1, 1), (-1, -1), (1, 1), (1, -1)), count)


def triangles(count: int) -> ArrayMesh:
    """Return triangles for a shader to place. Each stands on y = 0, and z is its number."""
    return _repeated(((-1, 0), (0, 1), (1, 0)), count)


def _repeated(shape: tuple[tuple[int, int], ...], count: int) -> ArrayMesh:
    corners = np.array([(x, y, number) for number in range(count) for x, y in shape], np.float32)
    white = np.ones((len(corners), 4), np.float32)
    return add_surface(ArrayMesh(), {Mesh.ARRAY_VERTEX: corners, Mesh.ARRAY_COLOR: white})


def copies_at(places: ArrayLike) -> Records:
    """Return white, unturned copies."""
    positions = np.asarray(places).reshape(-1, 3)
    copies = np.zeros(len(positions), COPY)
    copies["rows"][:, :, :3], copies["rows"][:, :, 3], copies["colour"] = np.eye(3), positions, 1
    return copies


class MeshBatch:
    """Copies of one mesh. Shaders move its corners, so it is culled only once confined."""

    def __init__(
        self, parent: Node, mesh: Mesh, material: Material | None, *, shadows: bool
    ) -> None:
        self._copies = copies = MultiMesh()
        copies.transform_format, copies.mesh = MultiMesh.TRANSFORM_3D, mesh
        copies.use_colors = copies.use_custom_data = True
        copies.custom_aabb = AABB(Vector3.ONE * -_REACH_M, Vector3.ONE * 2 * _REACH_M)
        self._node = node = MultiMeshInstance3D()
        node.multimesh, node.visible = copies, False
        node.set_material_override(material)
        if not shadows:
            node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
        parent.add_child(node)
        self._count, self._room = 0, np.zeros((0, 0), np.float32)

    def confine(self, box: AABB) -> None:
        self._copies.custom_aabb = box

    def show(self, copies: Records) -> None:
        """Replace what is drawn by these rows of COPY."""
        # Only ever grown: the engine allocates anew for each size.
        if len(copies) > len(self._room):
            self._room = np.zeros((len(copies) + -len(copies) % 8, COPY.itemsize // 4), np.float32)
            self._copies.instance_count = len(self._room)
        if len(copies) != self._count:
            self._count = self._copies.visible_instance_count = len(copies)
            self._node.visible = self._count > 0
        if self._count:
            self._room[: self._count] = copies.view(np.float32).reshape(self._count, -1)
            self._copies.buffer = self._room.ravel()
