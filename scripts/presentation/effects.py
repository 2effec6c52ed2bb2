"""Tracers, muzzle flashes, dust, sparks, blasts and bullet marks: two fixed pools.

Each is written once, when it begins. effects.gdshader works out the rest from its age.
"""

import math

import numpy as np

from constrictor.shared.events import point
from constrictor.world.queries import World
from constrictor_kit.arrays import UP
from constrictor_kit.timed import Point
from godot import Node3D, ShaderMaterial, export, exposed
from scripts.presentation.meshes import COPY, MeshBatch, quads

POOL, MARKS = 384, 256
TRACER, FLASH, IMPACT, SPARKS, MARK, FIRE, PUFF = range(7)
"""The shader numbers them alike."""
_SQUARES = 8
_TRACER_M_PER_S = 300.0
_MARK_S = 90.0
_PROBE_M = 0.25
_STRIKE_EVERY_S = 0.06
"""In a hail of shots, impacts are looked for together. A tracer takes longer to arrive."""
_CLOCK_WRAP_S = 1024.0
"""Shaders count in single precision, so the clock is kept small."""
_DUST: Point = (0.93, 0.87, 0.74)
_NOWHERE: Point = (0, 0, 0)


class Pool:
    """When it is full, the oldest effect gives way."""

    def __init__(self, batch: MeshBatch, size: int) -> None:
        self._batch, self._copies = batch, np.zeros(size, COPY)
        self._values = self._copies.view(np.float32).reshape(size, -1)
        self._next, self._changed, self.clock_s = 0, False, 0.0

    def clear(self) -> None:
        self._values[:], self.clock_s, self._changed = 0, 0.0, True

    def add(
        self, kind: int, start: Point, other: Point, life_s: float, size_m: float, colour: Point
    ) -> None:
        """The transform's columns carry `other`, the timing, the kind and `start`."""
        self._values[self._next, :16] = (
            *(other[0], self.clock_s, kind, start[0]),
            *(other[1], life_s, self._next, start[1]),
            *(other[2], size_m, 1, start[2]),
            *(*colour, 1),
        )
        self._next, self._changed = (self._next + 1) % len(self._values), True

    def draw(self, delta: float) -> None:
        if self._changed:
            self._batch.show(self._copies)
            self._changed = False
        self.clock_s += delta
        if self.clock_s > _CLOCK_WRAP_S:
            self.clock_s -= _CLOCK_WRAP_S
            self._copies["rows"][:, 0, 1] -= _CLOCK_WRAP_S
            self._changed = True


@exposed
class Effects(Node3D):
    material = export(ShaderMaterial)
    mark_material = export(ShaderMaterial)
    """The same shader, but drawn before smoke, which must cover the marks."""

    flashes = True

    def _ready(self) -> None:
        self._brief, self._marks = (
            Pool(MeshBatch(self, quads(squares), material, shadows=False), size)
            for squares, material, size in (
                (_SQUARES, self.material, POOL),
                (1, self.mark_material, MARKS),
            )
        )
        self._add = self._brief.add
        self._shots: list[tuple[Point, Point]] = []
        self._blasts: list[Point] = []
        self._unstruck_s = 0.0

    def clear(self) -> None:
        self._brief.clear()
        self._marks.clear()

    def shoot(self, muzzle: Point, end: Point) -> None:
        life_s = 0.07 + math.dist(muzzle, end) / _TRACER_M_PER_S
        self._add(TRACER, muzzle, end, life_s, 0.018, (1, 0.68, 0.15))
        self._shots.append((muzzle, end))

    def flash(self, muzzle: Point) -> None:
        if self.flashes:
            self._add(FLASH, muzzle, _NOWHERE, 0.06, 0.36, (1, 0.7, 0.2))

    def sparks(self, position: Point, colour: Point) -> None:
        self._add(SPARKS, position, _NOWHERE, 0.35, 0.06, colour)

    def puff(self, position: Point) -> None:
        self._add(PUFF, position, _NOWHERE, 0.9, 0.22, (0.9, 0.9, 0.88))

    def explode(self, position: Point, radius_m: float) -> None:
        self._add(PUFF, position, (0, 0.5 * radius_m, 0), 1.6, 0.3 * radius_m, (0.3, 0.28, 0.3))
        for life_s, share in ((0.55, 0.26), (0.35, 0.17)):
            self._add(FIRE, position, _NOWHERE, life_s, share * radius_m, (1, 0.42, 0.1))
            self._add(SPARKS, position, _NOWHERE, life_s, 0.15 * share * radius_m, (1, 0.7, 0.2))
        if self.flashes:
            self._add(FLASH, position, _NOWHERE, 0.08, 0.8 * radius_m, (1, 0.7, 0.2))
        self._blasts.append(position)

    def draw(self, world: World, delta: float) -> None:
        self._unstruck_s += delta
        if self._shots and self._unstruck_s >= _STRIKE_EVERY_S:
            self._unstruck_s = 0.0
            self._strike(world)
        if self._blasts:
            self._scorch(world)
        self.material.set_shader_parameter("clock_s", self._brief.clock_s)
        self.mark_material.set_shader_parameter("clock_s", self._marks.clock_s)
        self._brief.draw(delta)
        self._marks.draw(delta)

    def _scorch(self, world: World) -> None:
        starts = np.array(self._blasts)
        self._blasts.clear()
        for start, share, normal in zip(starts, *world.cast_rays(starts, starts - UP), strict=True):
            if share < 1:
                self._marks.add(MARK, point(start - UP * share), normal, _MARK_S, 1.2, _NOWHERE)

    def _strike(self, world: World) -> None:
        """A shot may end in the air or in a body, so feel for a surface where each one does."""
        muzzles, ends = np.array(self._shots).transpose(1, 0, 2)
        self._shots.clear()
        probes = ends - muzzles
        probes *= (_PROBE_M / (np.sqrt(np.vecdot(probes, probes)) + 1e-6))[:, None]
        fraction, normals = world.cast_rays(ends - probes, ends + probes)
        places = ends + probes * (2 * fraction - 1)[:, None]
        for share, place, normal in zip(
            fraction.tolist(), places.tolist(), normals.tolist(), strict=True
        ):
            if share < 1:
                self._add(IMPACT, place, normal, 0.5, 0.05, _DUST)
                self._marks.add(MARK, place, normal, _MARK_S, 0.1, _DUST)
