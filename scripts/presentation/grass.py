"""Grass and flowers on the terrain near the camera. Every quality setting draws the same."""

import math

import numpy as np

from constrictor.presentation import meadow
from constrictor_kit.arrays import Floats, length
from constrictor_kit.timed import Point
from godot import AABB, Node3D, ShaderMaterial, Vector3, export, exposed
from scripts.maps.map_world import MapWorld
from scripts.maps.node_search import find_all
from scripts.maps.terrain import Terrain
from scripts.presentation.meshes import MeshBatch, copies_at, triangles

_SLACK_M = 4.0
"""The camera may move this far before the tiles in range are chosen again."""
_BLADES = 8
"""Of a tuft. grass.gdshader makes the last two into a flower."""


@exposed
class Grass(Node3D):
    material = export(ShaderMaterial)
    range_m = export(float, default=36.0, range=(0, 80, 1))
    """0 draws none."""

    def _ready(self) -> None:
        self._tuft = triangles(_BLADES)
        self._sown: dict[int, MeshBatch] = {}
        self._spare: list[MeshBatch] = []

    def begin(self, world: MapWorld) -> None:
        terrains = [ground for ground in find_all(world, Terrain) if ground.material][:1]
        self._tiles = [tile for ground in terrains for tile in meadow.tiles_of(ground.points())]
        corners = np.array([(tile[0, 0], tile[-1, -1]) for tile in self._tiles]).reshape(-1, 2, 3)
        self._centres: Floats = corners.mean(axis=1)
        self._reaches_m = length(corners[:, 1] - corners[:, 0]) / 2 + self.range_m + _SLACK_M
        self._world, self._chosen_at = world, (math.inf, 0.0, 0.0)
        self._keep([])
        self.material.set_shader_parameter("range_m", self.range_m)
        for material in filter(None, (ground.material for ground in terrains)):
            for name in ("paint", "paint_bounds"):  # Nothing grows on roads and yards.
                self.material.set_shader_parameter(name, material.get_shader_parameter(name))

    def draw(self, eye: Point, delta: float) -> None:
        """Sow one tile in a frame at 60 a second, the nearest first; more in a longer frame."""
        if math.dist(eye, self._chosen_at) > _SLACK_M and self.range_m:
            self._chosen_at, distances_m = eye, length(self._centres - eye)
            near = (distances_m < self._reaches_m).nonzero()[0]
            self._keep(near[(-distances_m[near]).argsort()].tolist())
        for _ in range(min(len(self._unsown), math.ceil(delta * 50))):
            self._sow(self._unsown.pop())

    def _keep(self, wanted: list[int]) -> None:
        for tile in self._sown.keys() - wanted:
            self._spare.append(self._sown.pop(tile))
            self._spare[-1].show(copies_at([]))
        self._unsown = [tile for tile in wanted if tile not in self._sown]

    def _sow(self, number: int) -> None:
        tile = self._tiles[number]
        tufts = meadow.sow(tile, self._world, seed=number)
        copies = copies_at(tufts.positions)
        copies["rows"][:, :, :3] *= tufts.heights_m[:, None, None]
        copies["colour"][:, :3], copies["custom"] = tufts.colours, tufts.petals
        if not self._spare:
            self._spare.append(MeshBatch(self, self._tuft, self.material, shadows=False))
        batch = self._sown[number] = self._spare.pop()
        batch.show(copies)
        low, size = tile.min(axis=(0, 1)), np.ptp(tile, axis=(0, 1))
        batch.confine(AABB(Vector3(*low), Vector3(*size)).grow(meadow.HEIGHT_MAX_M))
