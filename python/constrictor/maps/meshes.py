"""Triangles and hulls for the colliders that the engine's parts would each read differently."""

import math

import numpy as np

from constrictor_kit.arrays import UP, Floats, dot, length

_TOLERANCE = 1e-3
_WELD_M = 1e-4
_SEGMENTS, _RINGS = 16, 4
_SLAB_M = 50.0


def is_plain(axes: Floats, *, is_round: bool) -> bool:
    """Tell whether three axes, as rows, neither mirror nor shear, nor squash what is round."""
    sizes = length(axes)
    if np.linalg.det(axes) <= 0:
        return False
    cosines = axes @ axes.T / np.outer(sizes, sizes)
    is_even = np.ptp(sizes) <= _TOLERANCE * sizes.max()
    return bool(np.abs(cosines - np.eye(3)).max() < _TOLERANCE and (is_even or not is_round))


def has_inside(faces: Floats) -> bool:
    """Tell whether (n, 3, 3) faces, clockwise from outside, enclose a volume with no gap."""
    _, corners = np.unique(np.rint(faces.reshape(-1, 3) / _WELD_M) + 0, axis=0, return_inverse=True)
    first = corners.reshape(-1, 3).astype(np.int64)
    second = np.roll(first, 1, axis=1)
    edges, reverses = (first * first.size + second).ravel(), (second * first.size + first).ravel()
    centred = faces.astype(float) - faces[:1, :1]
    volume = dot(centred[:, 0], np.cross(centred[:, 2], centred[:, 1])).sum()
    return bool(volume > 0 and np.array_equal(np.sort(edges), np.sort(reverses)))


def box_corners(size: Floats) -> Floats:
    corners: Floats = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * size
    return corners


def cylinder_points(radius_m: float, height_m: float) -> Floats:
    return np.concatenate([_ring(radius_m) + UP * side * height_m / 2 for side in (1, -1)])


def capsule_points(radius_m: float, height_m: float) -> Floats:
    """A ball is a capsule as high as it is wide."""
    angles = np.linspace(0, math.pi / 2, _RINGS + 1)
    rings = [_ring(radius_m * math.cos(a)) + UP * radius_m * math.sin(a) for a in angles]
    cap = np.concatenate(rings) + UP * (height_m / 2 - radius_m)
    return np.concatenate([cap, cap * (1, -1, 1)])


def slab_corners(point: Floats, normal: Floats, centre: Floats, radius_m: float) -> Floats:
    """Return a box behind an endless plane, which covers as much of it as lies round `centre`."""
    across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
    across /= length(across)
    axes = np.stack([across, normal, np.cross(across, normal)])
    middle = centre - normal * (dot(centre - point, normal) + _SLAB_M / 2)
    corners: Floats = box_corners(np.array([2 * radius_m, _SLAB_M, 2 * radius_m])) @ axes + middle
    return corners


def _ring(radius_m: float) -> Floats:
    angles = np.arange(_SEGMENTS) * (math.tau / _SEGMENTS)
    return np.stack([np.cos(angles), np.zeros(_SEGMENTS), np.sin(angles)], axis=1) * radius_m
