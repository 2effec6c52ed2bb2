"""Tracers, muzzle flashes, dust and sparks: a fixed pool, in one draw call.

Each is written once, when it begins. effects.gdshader works out the rest from its age.
"""

import math

import numpy as np

from constrictor.shared.timed import Point
from constrictor.world import World
from godot import Node3D, ShaderMaterial, export, exposed
from scripts.stage.meshes import COPY, Batch, quads

POOL = 384
TRACER, FLASH, IMPACT, SPARKS = range(4)
"""The shader numbers them alike."""
_SQUARES = 8
_TRACER_M_PER_S = 300.0
_PROBE_M = 0.15
_STRIKE_EVERY_S = 0.06
"""In a hail of shots, impacts are looked for together. A tracer takes longer to arrive."""
_CLOCK_WRAP_S = 1024.0
"""Shaders count in single precision, so the clock is kept small."""
_NOWHERE: Point = (0, 0, 0)


@exposed
class Effects(Node3D):
    material = export(ShaderMaterial)

    flashes = True

    def _ready(self) -> None:
        self._batch = Batch(self, quads(_SQUARES), self.material, shadows=False)
        self._pool = np.zeros(POOL, COPY)
        self._values = self._pool.view(np.float32).reshape(POOL, -1)
        self._shots: list[tuple[Point, Point]] = []
        self._next, self._clock_s, self._changed = 0, 0.0, False
        self._unstruck_s = 0.0

    def clear(self) -> None:
        self._values[:], self._clock_s, self._changed = 0, 0.0, True

    def shoot(self, muzzle: Point, end: Point) -> None:
        life_s = 0.07 + math.dist(muzzle, end) / _TRACER_M_PER_S
        self._add(TRACER, muzzle, end, life_s, 0.018, (1, 0.68, 0.15))
        self._shots.append((muzzle, end))

    def flash(self, muzzle: Point) -> None:
        if self.flashes:
            self._add(FLASH, muzzle, _NOWHERE, 0.06, 0.36, (1, 0.7, 0.2))

    def sparks(self, position: Point, colour: Point) -> None:
        self._add(SPARKS, position, _NOWHERE, 0.35, 0.06, colour)

    def draw(self, world: World, delta: float) -> None:
        self._unstruck_s += delta
        if self._shots and self._unstruck_s >= _STRIKE_EVERY_S:
            self._unstruck_s = 0.0
            self._strike(world)
        if self._changed:
            self._batch.show(self._pool)
            self._changed = False
        self.material.set_shader_parameter("clock_s", self._clock_s)
        self._clock_s += delta
        if self._clock_s > _CLOCK_WRAP_S:
            self._clock_s -= _CLOCK_WRAP_S
            self._pool["rows"][:, 0, 1] -= _CLOCK_WRAP_S
            self._changed = True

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
                self._add(IMPACT, place, normal, 6.0, 0.05, (0.93, 0.87, 0.74))

    def _add(
        self, kind: int, start: Point, other: Point, life_s: float, size_m: float, colour: Point
    ) -> None:
        """The transform's columns carry `other`, the timing, the kind and `start`."""
        self._values[self._next, :16] = (
            *(other[0], self._clock_s, kind, start[0]),
            *(other[1], life_s, self._next, start[1]),
            *(other[2], size_m, 1, start[2]),
            *(*colour, 1),
        )
        self._next, self._changed = (self._next + 1) % POOL, True
