"""Fog of war's rays through Embree, at a fifth of the engine's cost. Nothing else may ask it.

It holds the map's colliders as triangles, so round shapes come out a little smaller than they are,
and a ray that leaves a solid misses any face that lies against it there. Both only hide less.
"""

import numpy as np
from embreex import mesh_construction, rtcore_scene

from constrictor.core.arrays import unit
from constrictor.maps import ray_batches
from constrictor.world.queries import RayHits
from constrictor_kit.arrays import Floats, Ints, Mask, length

_PAST_M = 0.002
_BACK_FACES_MAX = 16
"""A ray that leaves more solids than this, and enters none, is taken to be clear."""
_CHUNK = 10_000
"""Triangles prepared at a time, since the server's memory peaks here."""
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
"""Large odd numbers, to hash a corner's three coordinates."""


class EmbreeRays:
    def __init__(self, triangles: Floats) -> None:
        """`triangles` is (n, 3, 3), anticlockwise when seen from outside."""
        self._scene = rtcore_scene.EmbreeScene()
        # A miss is triangle -1, which finds the row of zeros at the end.
        self._normals = np.zeros((len(triangles) + 1, 3), np.float32)
        keys = np.empty(len(triangles), np.uint64)
        for start in range(0, len(triangles), _CHUNK):
            some = triangles[start : start + _CHUNK]
            normals = unit(np.cross(some[:, 1] - some[:, 0], some[:, 2] - some[:, 0]))
            self._normals[start : start + len(some)] = normals
            keys[start : start + len(some)] = _corner_keys(some)
        self._two_sided = np.append(_have_twins(keys, self._normals[:-1]), False)
        mesh_construction.TriangleMesh(self._scene, np.asarray(triangles, np.float32))
        self.are_clear(np.zeros((1, 3)), np.ones((1, 3)))  # The first ray builds the tree.

    def cast_rays(self, starts: Floats, ends: Floats, retries: int = _BACK_FACES_MAX) -> RayHits:
        rays, normal = _as_rays(starts, ends), np.empty((len(starts), 3))
        found = self._scene.run(*rays, output=1)
        faces, fraction = found["primID"], found["tfar"].astype(float)
        ray_batches.face_the_rays(faces, rays[1], self._normals, normal)
        # Embree stops at either side of a face, and a ray must pass out of a solid.
        if rows := self._sort(faces, rays[1])[1]:
            starts, ends = starts.take(rows, axis=0), ends.take(rows, axis=0)
            passed = np.minimum(fraction.take(rows) + _PAST_M / length(ends - starts), 1)
            fraction[rows], normal[rows] = 1, 0
            if retries:
                resumed = starts + (ends - starts) * passed[:, None]
                rest, normal[rows] = self.cast_rays(resumed, ends, retries - 1)
                fraction[rows] = 1 - (1 - passed) * (1 - rest)
        return RayHits(fraction, normal)

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        rays = _as_rays(starts, ends)
        clear, rows = self._sort(self._scene.run(*rays), rays[1])
        if rows:
            clear[rows] = self.cast_rays(starts[rows], ends[rows]).fraction == 1
        return clear

    def _sort(self, faces: Ints, steps: Floats) -> tuple[Mask, list[int]]:
        clear = np.empty(len(faces), bool)
        return clear, ray_batches.sort_hits(faces, steps, self._normals, self._two_sided, clear)


def _corner_keys(triangles: Floats) -> Ints:
    """Hash each face's corners, in any order."""
    bits = (triangles.astype(np.float32) + np.float32(0)).view(np.uint32).astype(np.uint64)
    corners = (bits * _MIXERS).sum(axis=2, dtype=np.uint64)
    keys: Ints = ((corners ^ corners >> np.uint64(29)) * _MIXERS[0]).sum(axis=1, dtype=np.uint64)
    return keys


def _have_twins(keys: Ints, normals: Floats) -> Mask:
    """Tell which faces have another on the same corners, as the two sides of a sheet do."""
    _, groups = np.unique(keys, return_inverse=True)
    squares = sum(np.bincount(groups, axis) ** 2 for axis in normals.T)
    opposed: Mask = np.sqrt(squares) < np.bincount(groups) - 0.5
    return opposed[groups]


def _as_rays(starts: Floats, ends: Floats) -> tuple[Floats, Floats, Floats]:
    shape = len(starts), 3
    rays = np.empty(shape, np.float32), np.empty(shape, np.float32), np.empty(shape[0], np.float32)
    ray_batches.narrow(starts, ends, *rays)
    return rays
