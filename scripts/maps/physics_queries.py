"""The geometric half of `World`, answered by the engine's physics."""

import numpy as np

from constrictor.maps.contacts import distinct, measure_depths
from constrictor.world.queries import Contacts, RayHits
from constrictor_kit.arrays import Floats, Mask
from godot import CapsuleShape3D, Node, Node3D, PhysicsShapeQueryParameters3D, RayCast3D, batch

WORLD_LAYER = 1
CAPSULES_KEPT_MAX = 64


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
        hits, fractions = batch.measure_rays(self._ray, starts, ends)
        return RayHits(fractions, hits.normals)

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        return ~batch.cast_rays(self._ray, starts, ends).found

    def touch_capsules(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts:
        if len(heights := distinct(heights_m)) == 1:
            return self._touch_alike(centres, heights[0], radius_m)
        contacts = Contacts(np.empty(len(centres)), np.empty((len(centres), 3)))
        for height_m in heights:
            rows = (heights_m == height_m).nonzero()[0]
            found = self._touch_alike(centres.take(rows, 0), height_m, radius_m)
            contacts.depth_m[rows], contacts.normal[rows] = found
        return contacts

    def _touch_alike(self, centres: Floats, height_m: float, radius_m: float) -> Contacts:
        _, points, normals = batch.get_rest_infos(
            self._space, self._capsule(height_m, radius_m), centres
        )
        measure_depths(
            centres, height_m, radius_m, points, normals, depths_m := np.empty(len(centres))
        )
        return Contacts(depths_m, normals)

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
