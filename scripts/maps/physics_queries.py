"""The geometric half of `World`, answered by the engine's physics."""

import numpy as np

from constrictor.arrays import Floats, Mask, dot
from constrictor.world import Contacts, RayHits
from godot import CapsuleShape3D, Node, Node3D, PhysicsShapeQueryParameters3D, RayCast3D, batch

WORLD_LAYER = 1
CAPSULES_KEPT_MAX = 64
BELOW_ONE = float(np.nextafter(1, 0))


class PhysicsQueries:
    """Asks about the world that `host`, which must be in the tree, is part of."""

    def __init__(self, host: Node3D) -> None:
        self._space = host.get_world_3d().direct_space_state
        self._ray = ray = RayCast3D()
        ray.enabled, ray.top_level = False, True
        ray.collision_mask, ray.hit_back_faces, ray.exclude_parent = WORLD_LAYER, False, False
        host.add_child(ray, False, Node.INTERNAL_MODE_BACK)
        self._capsules: dict[tuple[float, float], PhysicsShapeQueryParameters3D] = {}

    def cast_rays(self, starts: Floats, ends: Floats) -> RayHits:
        found, points, normals = batch.cast_rays(self._ray, starts, ends)
        steps = np.subtract(ends, starts, dtype=np.float64)
        share = dot(points - starts, steps) / np.maximum(dot(steps, steps), 1e-18)
        return RayHits(np.where(found, np.minimum(np.maximum(share, 0), BELOW_ONE), 1.0), normals)

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        return ~batch.cast_rays(self._ray, starts, ends).found

    def touch_capsules(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts:
        points, outward = np.empty((2, len(centres), 3))
        for height_m in set(heights_m.tolist()):
            rows, query = heights_m == height_m, self._capsule(height_m, radius_m)
            _, points[rows], outward[rows] = batch.get_rest_infos(self._space, query, centres[rows])
        if not outward.any():
            return Contacts(np.zeros(len(centres)), outward)
        # The engine gives the solid's deepest point. The capsule's lies furthest behind it.
        reach_m = radius_m + (heights_m / 2 - radius_m) * np.abs(outward[:, 1])
        depth_m = dot(points - centres, outward) + reach_m
        touches = outward.any(axis=1) & (depth_m > 0)
        return Contacts(np.where(touches, depth_m, 0.0), np.where(touches[:, None], outward, 0.0))

    def _capsule(self, height_m: float, radius_m: float) -> PhysicsShapeQueryParameters3D:
        if known := self._capsules.get((height_m, radius_m)):
            return known
        if len(self._capsules) >= CAPSULES_KEPT_MAX:
            self._capsules.clear()
        shape = CapsuleShape3D()
        shape.radius, shape.height = radius_m, height_m
        query = self._capsules[height_m, radius_m] = PhysicsShapeQueryParameters3D()
        query.shape, query.collision_mask = shape, WORLD_LAYER
        return query
