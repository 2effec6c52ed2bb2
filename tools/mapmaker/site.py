"""A map under construction: its ground, what stands on it, and its markers."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from constrictor_kit.arrays import Floats
from godot import (
    CollisionShape3D,
    Color,
    Curve3D,
    HeightMapShape3D,
    Node3D,
    Path3D,
    StaticBody3D,
    Vector3,
)
from tools.generated import Output
from tools.mapmaker import buildings, landmarks, props
from tools.mapmaker.model import Prop, Recipe
from tools.mapmaker.palette import Colour
from tools.mapmaker.relief import CELL_M, Relief
from tools.scene_builder import SceneBuilder, pose


@functools.cache
def library(output: Output) -> dict[str, tuple[str, float]]:
    """Write every shared scene. Returns each one's path and how far it reaches, by name."""
    folders = {"props": props, "buildings": buildings, "landmarks": landmarks}
    return {
        name: _write_prop(output, f"{folder}/{name}", recipe)
        for folder, module in folders.items()
        for name, recipe in module.RECIPES.items()
    }


def _write_prop(output: Output, stem: str, recipe: Recipe) -> tuple[str, float]:
    recipe(model := Prop())
    model.save(output, path := f"scenes/maps/{stem}.tscn")
    return path, model.reach_m()


class Site:
    def __init__(self, output: Output, name: str, relief: Relief, radius_m: float) -> None:
        self._output, self.relief = output, relief
        self._library = dict(library(output))
        self._taken = np.zeros((0, 3))
        self._scene = scene = SceneBuilder(f"scenes/maps/{name}.tscn", Node3D())
        self._folder, self._origin = scene.root, pose()
        scene.add("Daylight", scene.instance("scenes/maps/look/daylight.tscn"))
        scene.add("Sea", scene.instance("scenes/maps/look/sea.tscn"))
        scene.marker("PlayArea", "play_area", scene.root, pose(), radius_m=radius_m, has_water=True)
        scene.add("SafeZone", Node3D(), script=scene.load("scripts/mechanics/safe_zone.py"))
        scene.add("Respawner", Node3D(), script=scene.load("scripts/mechanics/respawner.py"))
        shape = scene.embed(HeightMapShape3D())
        shape.map_width = shape.map_depth = len(relief.heights_m)
        shape.map_data = (relief.heights_m / CELL_M).round(3).ravel()
        ground = scene.add("Ground", StaticBody3D())
        script = scene.load("scripts/maps/terrain.py")
        scene.add(
            "Terrain", CollisionShape3D(), ground, pose(scale=CELL_M), shape=shape, script=script
        )
        self._paints = scene.add("Paint", Node3D(), ground)

    def open_folder(self, name: str, x: float = 0, z: float = 0, yaw: float = 0) -> None:
        """Gather what follows under one node, and measure it from this spot."""
        self._origin = pose(x, 0, z, yaw)
        self._folder = self._scene.add(name.title().replace(" ", ""), Node3D(), at=self._origin)

    def adopt(self, folder: str, name: str, recipe: Recipe) -> None:
        path, _ = _write_prop(self._output, f"{folder}/{name}", recipe)
        self._library[name] = (path, 0.0)

    def put(
        self,
        name: str,
        x: float,
        z: float,
        yaw: float = 0,
        lift_m: float = 0,
        scale: float = 1,
        y: float | None = None,
    ) -> None:
        path, reach_m = self._library[name]
        level = self._ground(x, z) + lift_m if y is None else y
        title = name.title().replace("_", "")
        self._scene.add(
            title, self._scene.instance(path), self._folder, pose(x, level, z, yaw, scale)
        )
        self.reserve(x, z, reach_m * scale)

    def reach_m(self, name: str) -> float:
        return self._library[name][1]

    def reserve(self, x: float, z: float, radius_m: float) -> None:
        self._taken = np.vstack([self._taken, (*self._on_map([(x, z)])[0], radius_m)])

    def is_free(self, x: float, z: float, radius_m: float) -> bool:
        gaps = np.hypot(*(self._taken[:, :2] - self._on_map([(x, z)])).T)
        return bool((gaps > self._taken[:, 2] + radius_m).all())

    def paint(self, name: str, line: ArrayLike, colour: Colour, width_m: float = 0) -> None:
        """Paint a road along a line of (x, z), or with no width fill it."""
        x, z = self._on_map(line).T
        curve = self._scene.embed(Curve3D())
        for point in np.column_stack([x, self.relief.at(x, z), z]).round(1).tolist():
            curve.add_point(Vector3(*point))
        curve.closed = not width_m
        script = self._scene.load("scripts/maps/ground_paint.py")
        tint = Color(*(round(part / 255, 3) for part in colour[:3]))
        self._scene.add(
            name, Path3D(), self._paints, curve=curve, script=script, colour=tint, width_m=width_m
        )

    def spawn(self, x: float, z: float, lift_m: float = 0) -> None:
        self._mark("Spawn", "spawn_point", x, z, lift_m)
        self.reserve(x, z, 1.5)

    def loot(self, x: float, z: float, lift_m: float = 0) -> None:
        self._mark("Loot", "loot_point", x, z, lift_m)

    def hill(self, x: float, z: float, radius_m: float, lift_m: float = 0) -> None:
        self._mark("Hill", "hill", x, z, lift_m, radius_m=radius_m)
        self.reserve(x, z, 2)

    def launch_pad(
        self, x: float, z: float, yaw: float, up: float, forward: float, lift_m: float = 0
    ) -> None:
        """Speeds are in metres a second. At a yaw of 0 it throws toward -z."""
        speeds = {"up_m_per_s": up, "forward_m_per_s": forward}
        at = pose(x, self._ground(x, z) + lift_m, z, yaw)
        self._scene.marker("LaunchPad", "launch_volume", self._folder, at, **speeds)
        self.reserve(x, z, 3)

    def name_place(self, title: str, radius_m: float, x: float = 0, z: float = 0) -> None:
        self._mark("Place", "named_place", x, z, 0, title=title, radius_m=radius_m)

    def save(self) -> None:
        self._scene.save(self._output)

    def _mark(
        self, name: str, script: str, x: float, z: float, lift_m: float, **more: object
    ) -> None:
        at = pose(x, self._ground(x, z) + lift_m, z)
        self._scene.marker(name, script, self._folder, at, **more)

    def _ground(self, x: float, z: float) -> float:
        return float(self.relief.at(*self._on_map([(x, z)])[0]))

    def _on_map(self, points: ArrayLike) -> Floats:
        turn, shift = self._origin[:3:2, :3:2], self._origin[:3:2, 3]
        placed: Floats = np.asarray(points, dtype=np.float64) @ turn.T + shift
        return placed


def rectangle(x: float, z: float, half_x: float, half_z: float) -> Floats:
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return np.array([(x + east * half_x, z + south * half_z) for east, south in signs])


def around(count: int, radius_m: float) -> list[tuple[float, float]]:
    angles = [(index + 0.5) * math.tau / count for index in range(count)]
    return [(radius_m * math.cos(angle), radius_m * math.sin(angle)) for angle in angles]
