"""The engine's side of binding_cost.py: each loop in Python and in GDScript, turn by turn.

The ground is a 512 m height field with 1,000 boxes on it. Both languages start from vectors that
are already in their own form, and must count the same hits.
"""

import json
import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from godot import (
    BoxShape3D,
    CollisionShape3D,
    HeightMapShape3D,
    Node3D,
    PackedVector3Array,
    PhysicsDirectSpaceState3D,
    PhysicsRayQueryParameters3D,
    RayCast3D,
    ResourceLoader,
    SceneTree,
    Shape3D,
    StaticBody3D,
    Vector3,
    batch,
    exposed,
)

BASELINE = "res://benchmarks/binding_cost_loops.gd"
SIDE_M = 512
BOXES = 1000
STEPS = 1000
ROUNDS = 200
"""The fastest round counts: on a busy computer, the others measure its other work."""
RAYS = {  # The heights of a ray's two ends, and how far it goes across.
    "ray_hit": (12, -12, 60),
    "ray_sight_line": (5, 5, 60),
    "ray_early_miss": (200, 200, 60),
}

Points = NDArray[np.float64]
Loops = dict[str, Callable[[], int]]


def calls(node: Node3D, points: list[Vector3]) -> int:
    for point in points:
        node.set_position(point)
    return len(points)


def rays(space: PhysicsDirectSpaceState3D, starts: list[Vector3], ends: list[Vector3]) -> int:
    query, hits = PhysicsRayQueryParameters3D(), 0
    for start, end in zip(starts, ends, strict=True):
        query.from_ = start
        query.to = end
        if space.intersect_ray(query):
            hits += 1
    return hits


def batched_rays(ray: RayCast3D, starts: Points, ends: Points) -> int:
    return int(batch.cast_rays(ray, starts, ends).found.sum())


def race(loops: Loops) -> dict[str, float]:
    """Return each loop's microseconds a step."""
    best_us, answers = dict.fromkeys(loops, math.inf), set()
    for _ in range(ROUNDS):
        for way, loop in loops.items():
            began_s = time.thread_time()
            answers.add(loop())
            best_us[way] = min(best_us[way], (time.thread_time() - began_s) * 1e6 / STEPS)
    if len(answers) != 1:
        raise RuntimeError(f"the loops disagree: {answers}")
    return best_us


@exposed
class BindingCostLoops(SceneTree):
    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        self._baseline = ResourceLoader.load(BASELINE).call("new")

    def _process(self, delta: float) -> bool:
        self.quit(1)  # Unless the end is reached.
        self._build_ground()
        node, ray = Node3D(), RayCast3D()
        for child in (node, ray):
            self.root.add_child(child)
        points = self._scatter(STEPS, 0)
        costs = {"call": race(self._in_both(calls, node, points))}
        for case, (start_m, end_m, across_m) in RAYS.items():
            starts = self._scatter(STEPS, start_m)
            ends = starts + np.array([across_m, end_m - start_m, 0])
            loops = self._in_both(rays, node.get_world_3d().direct_space_state, starts, ends)
            costs[case] = race(loops | {"batch": partial(batched_rays, ray, starts, ends)})
        print(json.dumps(costs))
        self.quit(0)
        return True

    def _in_both(self, loop: Callable[..., int], subject: object, *arrays: Points) -> Loops:
        packed = map(PackedVector3Array, arrays)
        listed = ([Vector3(*row) for row in array.tolist()] for array in arrays)
        return {
            "gdscript": partial(self._baseline.call, loop.__name__, subject, *packed),
            "python": partial(loop, subject, *listed),
        }

    def _scatter(self, count: int, height_m: float) -> Points:
        """On a grid of 1/64 m, so that single precision holds them and their differences."""
        points = np.round(self._random.uniform(-190, 190, (count, 3)) * 64) / 64
        points[:, 1] = height_m
        return points

    def _build_ground(self) -> None:
        ground, box = HeightMapShape3D(), BoxShape3D()
        ground.map_width = ground.map_depth = SIDE_M
        wave = np.sin(np.arange(SIDE_M) / 17)
        ground.map_data = 4 * np.outer(wave, wave).ravel()
        box.size = Vector3(4, 12, 4)
        self._add_solid(ground, Vector3())
        for place in self._scatter(BOXES, 0).tolist():
            self._add_solid(box, Vector3(*place))

    def _add_solid(self, shape: Shape3D, place: Vector3) -> None:
        body, collider = StaticBody3D(), CollisionShape3D()
        body.position, collider.shape = place, shape
        body.add_child(collider)
        self.root.add_child(body)
