"""A prop or building under construction. Each part adds its faces and its collider together."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from constrictor.core.arrays import unit
from constrictor_kit.arrays import Floats
from godot import (
    ArrayMesh,
    BoxShape3D,
    CollisionShape3D,
    ConvexPolygonShape3D,
    Mesh,
    MeshInstance3D,
    StaticBody3D,
    Vector3,
)
from scripts.maps.mesh_arrays import add_surface
from tools.generated import Output
from tools.mapmaker.palette import Colour
from tools.scene_builder import SceneBuilder, pose

Span = tuple[float, float]


def ring(sides: int, radius: float, y: float, turn: float = 0.5) -> Floats:
    angles = (np.arange(sides) + turn) * math.tau / sides
    return np.stack([radius * np.cos(angles), np.full(sides, y), radius * np.sin(angles)], axis=1)


class Prop:
    def __init__(self) -> None:
        self._frame = pose()
        self._faces: list[tuple[Floats, Floats, Colour]] = []
        self._boxes: list[tuple[Floats, Vector3]] = []
        self._hulls: list[Floats] = []
        self._loot: list[Floats] = []

    @contextmanager
    def at(self, x: float = 0, y: float = 0, z: float = 0, yaw: float = 0) -> Iterator[None]:
        outer = self._frame
        self._frame = outer @ pose(x, y, z, yaw)
        yield
        self._frame = outer

    def box(self, x: Span, y: Span, z: Span, colour: Colour, solid: bool = True) -> None:
        corners = [(x[0], z[0]), (x[1], z[0]), (x[1], z[1]), (x[0], z[1])]
        self.loft([[(east, level, south) for east, south in corners] for level in y], colour, False)
        if solid:
            spans = np.array([x, y, z])
            size = Vector3(*np.ptp(spans, axis=1).round(3).tolist())
            self._boxes.append((self._frame @ pose(*spans.mean(axis=1)), size))

    def loft(self, rings: ArrayLike, colour: Colour, solid: bool = True) -> None:
        """Skin a convex stack of rings, each with as many corners as the others."""
        points = self._placed(rings)
        centre = points.mean(axis=(0, 1))
        for face in (points[0], points[-1]):
            self._add_face(face, centre, colour)
        for low, high in itertools.pairwise(points):
            for side in range(len(low)):
                quad = np.array([low[side - 1], low[side], high[side], high[side - 1]])
                flat = abs(np.linalg.det(quad[1:] - quad[0])) < 1e-6
                for face in [quad] if flat else [quad[:3], quad[[0, 2, 3]]]:
                    self._add_face(face, centre, colour)
        if solid:
            self.hull(rings)

    def hull(self, points: ArrayLike) -> None:
        """Add a collider alone, around parts that were added with `solid=False`."""
        self._hulls.append(np.unique(self._placed(points).reshape(-1, 3).round(3), axis=0))

    def prism(self, outline: Sequence[Span], z: Span, colour: Colour, solid: bool = True) -> None:
        """Stretch a convex outline of (x, y) corners along z."""
        self.loft([[(x, y, end) for x, y in outline] for end in z], colour, solid)

    def lathe(
        self, sides: int, profile: Sequence[Span], colour: Colour, solid: bool = True
    ) -> None:
        """Turn a profile of (radius, y) around the upright axis."""
        self.loft([ring(sides, radius, y) for radius, y in profile], colour, solid)

    def beam(self, start: ArrayLike, end: ArrayLike, width: float, colour: Colour) -> None:
        ends = np.array([start, end], dtype=np.float64)
        along = unit(ends[1] - ends[0])
        side = unit(np.cross(along, (0, 0, 1) if abs(along[2]) < 0.9 else (1, 0, 0))) * width / 2
        up = np.cross(along, side)
        self.loft(ends[:, None] + np.array([side + up, side - up, -side - up, up - side]), colour)

    def sheet(self, corners: ArrayLike, behind: ArrayLike, colour: Colour) -> None:
        """Paint one flat face, seen from the side away from the point `behind`."""
        self._add_face(self._placed(corners), self._placed(behind), colour)

    @contextmanager
    def lined(self, facing: tuple[int, int, int], colour: Colour, over: Colour) -> Iterator[None]:
        """Repaint the faces of colour `over` that are added meanwhile and look one way."""
        first, direction = len(self._faces), self._frame[:3, :3] @ facing
        yield
        for index, (corners, normal, old) in enumerate(self._faces[first:], first):
            if old == over and normal @ direction > 0.99:
                self._faces[index] = (corners, normal, colour)

    def loot(self, x: float, y: float, z: float) -> None:
        self._loot.append(self._placed((x, y, z)))

    def reach_m(self) -> float:
        points = np.concatenate([corners for corners, _, _ in self._faces] + [np.zeros((1, 3))])
        return float(np.hypot(points[:, 0], points[:, 2]).max())

    def save(self, output: Output, path: str) -> None:
        scene = SceneBuilder(path, StaticBody3D())
        mesh = scene.embed(self._mesh())
        mesh.set("surface_0/material", scene.load("scenes/maps/look/painted.tres"))
        scene.add("Mesh", MeshInstance3D(), mesh=mesh).add_to_group("batched", True)
        shapes: dict[Vector3, BoxShape3D] = {}
        for frame, size in self._boxes:
            if size not in shapes:
                shapes[size] = scene.embed(BoxShape3D())
                shapes[size].size = size
            scene.add("Box", CollisionShape3D(), at=frame, shape=shapes[size])
        for points in self._hulls:
            hull = scene.embed(ConvexPolygonShape3D())
            hull.points = points
            scene.add("Hull", CollisionShape3D(), shape=hull)
        for point in self._loot:
            scene.marker("Loot", "loot_point", scene.root, pose(*point))
        scene.save(output)

    def _placed(self, points: ArrayLike) -> Floats:
        placed: Floats = np.asarray(points, float) @ self._frame[:3, :3].T + self._frame[:3, 3]
        return placed

    def _add_face(self, corners: Floats, behind: Floats, colour: Colour) -> None:
        corners = corners[np.abs(corners - np.roll(corners, 1, axis=0)).max(axis=1) > 1e-6]
        area = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
        if len(corners) < 3 or np.abs(area).max() < 1e-6:
            return
        outward = np.dot(area, corners.mean(axis=0) - behind) > 0
        # The engine's front faces are clockwise.
        facing = (corners[::-1], unit(area)) if outward else (corners, -unit(area))
        self._faces.append((*facing, colour))

    def _mesh(self) -> ArrayMesh:
        counts = [len(corners) for corners, _, _ in self._faces]
        positions = np.concatenate([face[0] for face in self._faces]).round(3) + 0.0
        normals = np.repeat([face[1] for face in self._faces], counts, axis=0)
        colours = np.repeat([face[2] for face in self._faces], counts, axis=0)
        indices = [
            (first, first + corner - 1, first + corner)
            for first, count in zip(np.cumsum(counts) - counts, counts, strict=True)
            for corner in range(2, count)
        ]
        columns = {
            Mesh.ARRAY_VERTEX: positions,
            Mesh.ARRAY_NORMAL: normals.round(6),
            Mesh.ARRAY_COLOR: (colours + 0.5) / 255,  # The engine rounds them down to bytes.
            Mesh.ARRAY_INDEX: indices,
        }
        return add_surface(ArrayMesh(), columns)


Recipe = Callable[[Prop], None]
"""Adds its parts to an empty prop."""
