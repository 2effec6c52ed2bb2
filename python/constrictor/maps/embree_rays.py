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


class EmbreeRays:
    def __init__(self, triangles: Floats) -> None:
        """`triangles` is (n, 3, 3), anticlockwise when seen from outside."""
        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self._scene, triangles.astype(np.float32))
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        # A miss is triangle -1, which finds the row of zeros at the end.
        self._normals = np.vstack([unit(normals), np.zeros(3)]).astype(np.float32)
        self.are_clear(np.zeros((1, 3)), np.ones((1, 3)))  # The first ray builds the tree.

    def cast_rays(self, starts: Floats, ends: Floats, retries: int = _BACK_FACES_MAX) -> RayHits:
        steps = ends - starts
        found = self._scene.run(*_as_rays(starts, steps), output=1)
        fraction, normal = found["tfar"].astype(float), self._normals.take(found["primID"], axis=0)
        # Embree stops at either side of a face, and a ray must pass out of a solid.
        if len(rows := (dot(normal, steps) > 0).nonzero()[0]):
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


def _as_rays(starts: Floats, steps: Floats) -> tuple[Floats, Floats, Floats]:
    return starts.astype(np.float32), steps.astype(np.float32), np.ones(len(steps), np.float32)
