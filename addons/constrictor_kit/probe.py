"""Casts rays between physics frames, when physics runs on a thread of its own.

The engine then refuses every raycast, but still tests a body's motion. So the ray is a body, whose
shape is a separation ray, and which is tested where it stands. Its points are only approximate.
"""

import numpy as np

from constrictor_kit.arrays import Floats
from godot import (
    RID,
    Basis,
    CharacterBody3D,
    CollisionObject3D,
    Engine,
    Node3D,
    PhysicsServer3D,
    PhysicsTestMotionParameters3D,
    PhysicsTestMotionResult3D,
    ProjectSettings,
    Quaternion,
    Transform3D,
    Vector3,
    batch,
)

_IS_THREADED = bool(ProjectSettings.get_setting_with_override("physics/3d/run_on_separate_thread"))
"""The engine reads it once, as it starts."""


def can_raycast() -> bool:
    return not _IS_THREADED or Engine.is_in_physics_frame()


def cast(
    host: Node3D, mask: int, ignored: list[CollisionObject3D], starts: Floats, ends: Floats
) -> batch.Hits:
    """Characters block nothing."""
    characters = host.get_tree().root.find_children("*", "CharacterBody3D", True, False)
    ignored = [*ignored, *(node for node in characters if isinstance(node, CharacterBody3D))]
    test, result = PhysicsTestMotionParameters3D(), PhysicsTestMotionResult3D()
    test.exclude_bodies = [node.get_rid() for node in ignored if node]
    test.recovery_as_collision = test.collide_separation_ray = True
    hits = batch.Hits(np.zeros(len(starts), bool), np.zeros_like(starts), np.zeros_like(starts))
    shape = PhysicsServer3D.separation_ray_shape_create()
    body = _add_body(host, mask, shape)
    for row, (start, step) in enumerate(
        zip(starts.tolist(), (ends - starts).tolist(), strict=True)
    ):
        if not (length_m := (line := Vector3(*step)).length()):
            continue
        PhysicsServer3D.shape_set_data(shape, {"length": length_m, "slide_on_slope": False})
        PhysicsServer3D.body_get_space(body)  # It waits until the thread has nothing left to do.
        test.from_ = Transform3D(Basis(Quaternion(Vector3.BACK, line / length_m)), Vector3(*start))
        if PhysicsServer3D.body_test_motion(body, test, result):
            hits.found[row], hits.points[row] = True, tuple(result.get_collision_point())
            hits.normals[row] = tuple(result.get_collision_normal())
    PhysicsServer3D.free_rid(body)
    PhysicsServer3D.free_rid(shape)
    return hits


def _add_body(host: Node3D, mask: int, shape: RID) -> RID:
    """It is in no layer, and is gone before the next step, so nothing can notice it."""
    body = PhysicsServer3D.body_create()
    PhysicsServer3D.shape_set_data(shape, {"length": 1.0, "slide_on_slope": False})
    PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_KINEMATIC)
    PhysicsServer3D.body_set_collision_layer(body, 0)
    PhysicsServer3D.body_set_collision_mask(body, mask)
    PhysicsServer3D.body_add_shape(body, shape)
    PhysicsServer3D.body_set_space(body, host.get_world_3d().space)
    return body
