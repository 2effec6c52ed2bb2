"""The geometric half of `World`, answered by the engine's physics. These loops are hot."""

import numpy as np

from constrictor.arrays import Floats, Mask, dot
from constrictor.world import Contacts, RayHits
from godot import (
    Basis,
    CapsuleShape3D,
    PhysicsDirectSpaceState3D,
    PhysicsRayQueryParameters3D,
    PhysicsShapeQueryParameters3D,
    Transform3D,
    Vector3,
)

WORLD_LAYER = 1
CAPSULES_KEPT_MAX = 64
BELOW_ONE = float(np.nextafter(1, 0))


class PhysicsQueries:
    def __init__(self, space: PhysicsDirectSpaceState3D) -> None:
        self._space = space
        self._ray = PhysicsRayQueryParameters3D()
        self._ray.collision_mask = WORLD_LAYER
        self._ray.hit_back_faces = False
        self._capsules: dict[tuple[float, float], PhysicsShapeQueryParameters3D] = {}
        self._upright = Basis()

    def cast_rays(self, starts: Floats, ends: Floats) -> RayHits:
        ray, intersect = self._ray, self._space.intersect_ray
        set_from, set_to = ray.set_from, ray.set_to
        rows, found = [], []
        for row, (x0, y0, z0, x1, y1, z1) in enumerate(np.hstack([starts, ends]).tolist()):
            set_from(Vector3(x0, y0, z0))
            set_to(Vector3(x1, y1, z1))
            if hit := intersect(ray):
                rows.append(row)
                found.append((*hit["position"], *hit["normal"]))
        fraction, normal = np.ones(len(starts)), np.zeros((len(starts), 3))
        if rows:
            hits, origins = np.array(found), starts[rows].astype(np.float64)
            steps = ends[rows] - origins
            share = dot(hits[:, :3] - origins, steps) / np.maximum(dot(steps, steps), 1e-18)
            fraction[rows], normal[rows] = share.clip(0, BELOW_ONE), hits[:, 3:]
        return RayHits(fraction, normal)

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        ray, intersect = self._ray, self._space.intersect_ray
        set_from, set_to = ray.set_from, ray.set_to
        clear = []
        for x0, y0, z0, x1, y1, z1 in np.hstack([starts, ends]).tolist():
            set_from(Vector3(x0, y0, z0))
            set_to(Vector3(x1, y1, z1))
            clear.append(not intersect(ray))
        return np.array(clear, dtype=bool)

    def touch_capsules(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts:
        deepest, upright, capsules = self._space.get_rest_info, self._upright, self._capsules
        rows, found = [], []
        for row, (x, y, z, height_m) in enumerate(np.column_stack([centres, heights_m]).tolist()):
            if (query := capsules.get((height_m, radius_m))) is None:
                query = self._add_capsule(height_m, radius_m)
            query.set_transform(Transform3D(upright, Vector3(x, y, z)))
            if contact := deepest(query):
                rows.append(row)
                found.append((*contact["point"], *contact["normal"]))
        depth_m, normal = np.zeros(len(centres)), np.zeros((len(centres), 3))
        if rows:
            # The engine gives the solid's deepest point. The capsule's lies furthest behind it.
            points, outward = np.hsplit(np.array(found), 2)
            reach_m = radius_m + (heights_m[rows] / 2 - radius_m) * np.abs(outward[:, 1])
            depths = np.maximum(dot(points - centres[rows], outward) + reach_m, 0)
            depth_m[rows], normal[rows] = depths, np.where(depths[:, None] > 0, outward, 0)
        return Contacts(depth_m, normal)

    def _add_capsule(self, height_m: float, radius_m: float) -> PhysicsShapeQueryParameters3D:
        if len(self._capsules) >= CAPSULES_KEPT_MAX:
            self._capsules.clear()
        shape = CapsuleShape3D()
        shape.radius, shape.height = radius_m, height_m
        query = self._capsules[height_m, radius_m] = PhysicsShapeQueryParameters3D()
        query.shape, query.collision_mask = shape, WORLD_LAYER
        return query
