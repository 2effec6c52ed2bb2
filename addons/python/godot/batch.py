"""Many queries of the engine in one call: numpy arrays in and out, with the loop in C."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import _godot
from godot import Node3D, PhysicsDirectSpaceState3D, PhysicsShapeQueryParameters3D, RayCast3D


class Hits(NamedTuple):
    """One row a query. Where nothing was found, the point and the normal are zero."""

    found: NDArray[np.bool_]
    points: NDArray[np.float64]
    normals: NDArray[np.float64]


def cast_rays(ray: RayCast3D, starts: ArrayLike, ends: ArrayLike) -> Hits:
    """Move `ray` to each start, aim it at the end, and cast it, with its own mask and options.

    It must be in the tree, and `top_level` with no rotation or scale for the points to be global.
    A node, because `intersect_ray` spends as long on its Dictionary as on the ray.
    """
    return measure_rays(ray, starts, ends)[0]


def measure_rays(
    ray: RayCast3D, starts: ArrayLike, ends: ArrayLike
) -> tuple[Hits, NDArray[np.float64]]:
    """As `cast_rays`, and also say how far along each ray its hit lies: exactly 1 for none."""
    _require(ray, RayCast3D)
    if not ray.is_inside_tree():
        raise ValueError("the ray must be in the tree")
    starts, ends = _vectors(starts), _vectors(ends)
    if len(starts) != len(ends):
        raise ValueError(f"{len(starts)} starts do not match {len(ends)} ends")
    hits, fractions = _no_hits(len(starts)), np.empty(len(starts))
    _godot.cast_rays(ray, starts, ends, *hits, fractions)
    return hits, fractions


def get_rest_infos(
    space: PhysicsDirectSpaceState3D, query: PhysicsShapeQueryParameters3D, origins: ArrayLike
) -> Hits:
    """Move the query's shape to each origin, keeping its rotation, and ask `get_rest_info`."""
    _require(space, PhysicsDirectSpaceState3D)
    _require(query, PhysicsShapeQueryParameters3D)
    origins = _vectors(origins)
    hits = _no_hits(len(origins))
    _godot.get_rest_infos(space, query, origins, *hits)
    return hits


def get_transforms(nodes: Iterable[Node3D]) -> NDArray[np.float32]:
    """Return each node's `transform` as (n, 4, 3): the rows of its basis, and then its origin."""
    nodes = tuple(nodes)
    for sample in dict(zip(map(type, nodes), nodes, strict=True)).values():  # One of each class.
        _require(sample, Node3D)
    transforms = np.empty((len(nodes), 4, 3), np.float32)
    _godot.get_transforms(nodes, transforms)
    return transforms


def _require(given: object, kind: type) -> None:
    if not isinstance(given, kind):
        raise TypeError(f"expected {kind.__name__}, got {type(given).__name__}")


def _vectors(given: ArrayLike) -> NDArray[np.float64]:
    array = np.ascontiguousarray(given, np.float64)
    if array.shape[1:] != (3,) and array.shape != (0,):
        raise TypeError(f"expected the shape (n, 3), got {array.shape}")
    return array


def _no_hits(count: int) -> Hits:
    return Hits(np.zeros(count, np.bool_), np.zeros((count, 3)), np.zeros((count, 3)))
