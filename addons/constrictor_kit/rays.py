"""The kit's questions about the world, put to the engine's 3D raycasts."""

from collections.abc import Iterable, Sequence

import numpy as np

from addons.constrictor_kit import probe
from constrictor_kit.arrays import UP, Floats, Mask
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground, grid_over
from godot import (
    CharacterBody3D,
    CollisionObject3D,
    Engine,
    Node,
    Node3D,
    RayCast3D,
    Vector3,
    batch,
)

ALL_LAYERS = 0xFFFFFFFF
_REACH_M = 2000.0
"""Ground is looked for this far above and below."""
_STANDABLE_NORMAL_Y = 0.7


def places_of(nodes: Sequence[Node3D]) -> Floats:
    return np.array([tuple(node.global_position) for node in nodes], float).reshape(-1, 3)


class Rays:
    """Casts in the world of `host`, which must be in the tree. Characters block nothing."""

    def __init__(self, host: Node3D) -> None:
        self._host, self._ray = host, RayCast3D()
        self._ray.enabled = self._ray.exclude_parent = False
        self._ray.top_level = True
        self._ignored: list[CollisionObject3D] = []
        self._meets_characters = True
        host.add_child(self._ray, False, Node.INTERNAL_MODE_BACK)

    def assume_solids(self) -> None:
        """Promise that these layers hold only closed shapes, and no character. It casts faster."""
        self._meets_characters = self._ray.hit_back_faces = False

    def aim(self, collision_mask: int, ignored: Iterable[Node] = ()) -> None:
        """Choose what blocks: these layers, but no collider at or under an ignored node."""
        self._ray.collision_mask = collision_mask
        self._ray.clear_exceptions()
        self._ignored = [
            part
            for node in ignored
            for part in (node, *node.find_children("*", "CollisionObject3D", True, False))
            if isinstance(part, CollisionObject3D)
        ]
        for part in self._ignored:
            self._ray.add_exception(part)

    def cast(self, starts: Floats, ends: Floats) -> batch.Hits:
        if not probe.can_raycast():
            return probe.cast(self._host, self._ray.collision_mask, self._ignored, starts, ends)
        ray, hits = self._ray, batch.cast_rays(self._ray, starts, ends)
        if not self._meets_characters:
            return hits
        for row in hits.found.nonzero()[0].tolist():  # A batch does not say what was hit.
            ray.position = Vector3(*starts[row].tolist())
            ray.target_position = Vector3(*(ends[row] - starts[row]).tolist())
            ray.force_raycast_update()
            while isinstance(body := ray.get_collider(), CharacterBody3D):
                ray.add_exception(body)
                ray.force_raycast_update()
            hits.found[row], hits.points[row] = ray.is_colliding(), tuple(ray.get_collision_point())
            hits.normals[row] = tuple(ray.get_collision_normal())
        return hits

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        return ~self.cast(starts, ends).found

    def from_above(self, points: Floats) -> batch.Hits:
        """Find the highest surface over or under each point."""
        level = points * (1, 0, 1) + UP * self._host.global_position.y
        starts, ends = level + UP * _REACH_M, level - UP * _REACH_M
        if Engine.is_editor_hint() and probe.can_raycast():  # It asks often, and nobody flies.
            return batch.cast_rays(self._ray, starts, ends)
        return self.cast(starts, ends)

    def survey(self, area: Circle, lowest_m: float) -> Ground:
        """Map where the highest surface is level enough to stand on, and not too low."""
        ground = grid_over(area)
        found, points, normals = self.from_above(ground.centres().reshape(-1, 3))
        found &= (normals[:, 1] >= _STANDABLE_NORMAL_Y) & (points[:, 1] >= lowest_m)
        ground.heights_m.flat[:] = np.where(found, points[:, 1], np.nan)
        return ground
