"""Fog of war's rays through Embree, at a fifth of the engine's cost. Nothing else may ask it.

It holds the map's colliders as triangles, so round shapes come out a little smaller than they are,
and a ray that leaves a solid misses any face that lies against it there. Both only hide less.
"""

import numpy as np
from embreex import mesh_construction, rtcore_scene

from constrictor.arrays import Floats, Mask, dot, length, unit
from constrictor.world import RayHits

_PAST_M = 0.002
_BACK_FACES_MAX = 16
"""A ray that leaves more solids than this, and enters none, is taken to be clear."""
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
"""Large odd numbers, to hash a corner's three coordinates."""


class EmbreeRays:
    def __init__(self, triangles: Floats) -> None:
        """`triangles` is (n, 3, 3), anticlockwise when seen from outside."""
        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self._scene, triangles.astype(np.float32))
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        # A miss is triangle -1, which finds the row of zeros at the end.
        self._normals = np.vstack([unit(normals), np.zeros(3)]).astype(np.float32)
        self._two_sided = np.append(_have_twins(triangles), False)
        self.are_clear(np.zeros((1, 3)), np.ones((1, 3)))  # The first ray builds the tree.

    def cast_rays(self, starts: Floats, ends: Floats, retries: int = _BACK_FACES_MAX) -> RayHits:
        steps = ends - starts
        found = self._scene.run(*_as_rays(starts, steps), output=1)
        fraction, normal = found["tfar"].astype(float), self._normals.take(found["primID"], axis=0)
        # Embree stops at either side of a face, and a ray must pass out of a solid.
        rows = (dot(normal, steps) > 0).nonzero()[0]
        if len(rows):
            is_sheet = self._two_sided.take(found["primID"].take(rows))
            normal[rows[is_sheet]] *= -1
            rows = rows[~is_sheet]
        if len(rows):
            passed = np.minimum(fraction[rows] + _PAST_M / length(steps[rows]), 1)
            fraction[rows], normal[rows] = 1, 0
            if retries:
                resumed = starts[rows] + steps[rows] * passed[:, None]
                rest, normal[rows] = self.cast_rays(resumed, ends[rows], retries - 1)
                fraction[rows] = 1 - (1 - passed) * (1 - rest)
        return RayHits(fraction, normal)

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        rays = _as_rays(starts, ends - starts)
        faces = self._scene.run(*rays)
        clear: Mask = faces < 0
        if len(rows := (dot(self._normals.take(faces, axis=0), rays[1]) > 0).nonzero()[0]):
            clear[rows] = self.cast_rays(starts[rows], ends[rows]).fraction == 1
        return clear


def _have_twins(triangles: Floats) -> Mask:
    """Tell which faces have another on the same corners, as the two sides of a sheet do."""
    bits = (triangles.astype(np.float32) + np.float32(0)).view(np.uint32).astype(np.uint64)
    corners = (bits * _MIXERS).sum(axis=2, dtype=np.uint64)
    keys = ((corners ^ corners >> np.uint64(29)) * _MIXERS[0]).sum(axis=1, dtype=np.uint64)
    _, groups = np.unique(keys, return_inverse=True)
    normals = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    sums: Floats = np.stack([np.bincount(groups, axis) for axis in normals.T], axis=1, dtype=float)
    opposed: Mask = length(sums) < np.bincount(groups) - 0.5
    return opposed[groups]


def _as_rays(starts: Floats, steps: Floats) -> tuple[Floats, Floats, Floats]:
    return starts.astype(np.float32), steps.astype(np.float32), np.ones(len(steps), np.float32)
