"""The geometric half of `World`, answered by the engine's physics. These loops are hot."""

import numpy as np

from constrictor.arrays import Floats, Mask, dot
from constrictor.world import Contacts, RayHits
from godot import (
    Basis,
    CapsuleShape3D,
    Node,
    Node3D,
    PhysicsShapeQueryParameters3D,
    RayCast3D,
    Transform3D,
    Vector3,
)

WORLD_LAYER = 1
CAPSULES_KEPT_MAX = 64
BELOW_ONE = float(np.nextafter(1, 0))


class PhysicsQueries:
    """Asks about the world that `host`, which must be in the tree, is part of."""

    def __init__(self, host: Node3D) -> None:
        self._space = host.get_world_3d().direct_space_state
        # Moving one node about is cheaper than `intersect_ray`, which builds a Dictionary a hit.
        self._ray = ray = RayCast3D()
        ray.enabled, ray.top_level = False, True
        ray.collision_mask, ray.hit_back_faces, ray.exclude_parent = WORLD_LAYER, False, False
        host.add_child(ray, False, Node.INTERNAL_MODE_BACK)
        self._capsules: dict[tuple[float, float], PhysicsShapeQueryParameters3D] = {}
        self._upright = Basis()

    def cast_rays(self, starts: Floats, ends: Floats) -> RayHits:
        ray, steps = self._ray, np.subtract(ends, starts, dtype=np.float64)
        place, aim, cast = ray.set_position, ray.set_target_position, ray.force_raycast_update
        has_hit, point, facing = ray.is_colliding, ray.get_collision_point, ray.get_collision_normal
        rows, found = [], []
        for row, (x, y, z, east, up, south) in enumerate(np.hstack([starts, steps]).tolist()):
            place(Vector3(x, y, z))
            aim(Vector3(east, up, south))
            cast()
            if has_hit():
                rows.append(row)
                found.append((*point(), *facing()))
        fraction, normal = np.ones(len(starts)), np.zeros((len(starts), 3))
        if rows:
            hits, steps = np.array(found), steps[rows]
            share = dot(hits[:, :3] - starts[rows], steps) / np.maximum(dot(steps, steps), 1e-18)
            fraction[rows], normal[rows] = share.clip(0, BELOW_ONE), hits[:, 3:]
        return RayHits(fraction, normal)

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        ray, steps = self._ray, np.subtract(ends, starts, dtype=np.float64)
        place, aim, cast = ray.set_position, ray.set_target_position, ray.force_raycast_update
        has_hit, blocked = ray.is_colliding, []
        for x, y, z, east, up, south in np.hstack([starts, steps]).tolist():
            place(Vector3(x, y, z))
            aim(Vector3(east, up, south))
            cast()
            blocked.append(has_hit())
        return ~np.array(blocked, dtype=bool)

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
