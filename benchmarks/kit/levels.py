"""Static ground, the same in every process. Each function builds some and returns spawn places."""

import math
import random

import numpy as np

from godot import (
    BoxShape3D,
    CollisionShape3D,
    HeightMapShape3D,
    Node,
    Shape3D,
    StaticBody3D,
    Vector3,
)

_CELL_M, _CELLS = 2, 65
_OBSTACLES, _OBSTACLES_REACH_M = 160, 45
_RANGE = Vector3(0, 0.1, -20), Vector3(-4, 0.1, 0), Vector3(4, 0.1, 0)


def flat(root: Node, players: int) -> list[Vector3]:
    """The first player is 20 m from the other two."""
    _add_box(root, Vector3(1000, 1, 1000), Vector3(0, -0.5, 0), Vector3())
    return list(_RANGE[:players])


def hills(root: Node, players: int) -> list[Vector3]:
    """A height map, with boxes and with ramps of which some are too steep to climb."""
    along_m = [(cell - _CELLS // 2) * _CELL_M for cell in range(_CELLS)]
    heights_m = [_height_m(x, z) for z in along_m for x in along_m]
    terrain = HeightMapShape3D()
    terrain.map_width = terrain.map_depth = _CELLS
    terrain.map_data = np.array(heights_m, np.float32) / _CELL_M
    _add_solid(root, terrain).scale = Vector3.ONE * _CELL_M
    dice = random.Random(1)
    for number in range(_OBSTACLES):
        x, z = (dice.uniform(-_OBSTACLES_REACH_M, _OBSTACLES_REACH_M) for _ in range(2))
        is_ramp = number % 2
        size = Vector3(3, 0.4, 6) if is_ramp else Vector3(2, dice.uniform(0.4, 4), 2)
        turn = Vector3(is_ramp * dice.uniform(0.2, 0.9), dice.uniform(0, math.tau), 0)
        _add_box(root, size, Vector3(x, _height_m(x, z), z), turn)
    return [Vector3(25, 5, 0).rotated(Vector3.UP, math.tau * n / players) for n in range(players)]


def _height_m(x: float, z: float) -> float:
    return 1.5 * math.sin(x * 0.15) * math.cos(z * 0.11)


def _add_box(root: Node, size: Vector3, place: Vector3, turn: Vector3) -> None:
    box = BoxShape3D()
    box.size = size
    body = _add_solid(root, box)
    body.position, body.rotation = place, turn


def _add_solid(root: Node, shape: Shape3D) -> StaticBody3D:
    body, holder = StaticBody3D(), CollisionShape3D()
    holder.shape = shape
    body.add_child(holder)
    root.add_child(body)
    return body
