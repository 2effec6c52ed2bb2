"""Passes triangles between numpy and the engine's meshes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from constrictor_kit.arrays import Ints
from godot import ArrayMesh, Mesh, PackedColorArray, PackedVector2Array, PackedVector3Array

_PACKERS: dict[int, Callable[[Any], object]] = {
    Mesh.ARRAY_VERTEX: PackedVector3Array,
    Mesh.ARRAY_NORMAL: PackedVector3Array,
    Mesh.ARRAY_TANGENT: lambda rows: np.asarray(rows, np.float32).ravel(),
    Mesh.ARRAY_COLOR: PackedColorArray,
    Mesh.ARRAY_TEX_UV: PackedVector2Array,
    Mesh.ARRAY_INDEX: lambda rows: np.asarray(rows, np.int32).ravel(),
}


def add_surface(mesh: ArrayMesh, columns: dict[int, Any]) -> ArrayMesh:
    """Each column has a row for each vertex, or for each triangle. None leaves one out."""
    arrays: list[object] = [None] * Mesh.ARRAY_MAX
    for column, rows in columns.items():
        if rows is not None:
            arrays[column] = _PACKERS[column](rows)
    mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
    return mesh


def faces_of(arrays: list[Any]) -> Ints:
    """Return a surface's triangles as (n, 3) rows of its vertices, whether or not it is indexed."""
    indices = arrays[Mesh.ARRAY_INDEX]
    if indices is None or not len(indices):
        indices = np.arange(len(arrays[Mesh.ARRAY_VERTEX]))
    return np.asarray(indices[: len(indices) // 3 * 3], np.int64).reshape(-1, 3)
