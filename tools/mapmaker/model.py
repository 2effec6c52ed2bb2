"""A prop or building under construction. Each part adds its faces and its collider together."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from constrictor.core.arrays import unit
from constrictor_kit.arrays import Floats
from tools.generated import Output
from tools.mapmaker.palette import Colour
from tools.scene_text import SceneText, byte_array, numbers, pose

Span = tuple[float, float]
POSITION_NORMAL_COLOUR_INDEX = 1 << 35 | 1 | 2 | 8 | 4096
"""The engine's flags for a surface with these four arrays."""


def ring(sides: int, radius: float, y: float, turn: float = 0.5) -> Floats:
    angles = (np.arange(sides) + turn) * math.tau / sides
    return np.stack([radius * np.cos(angles), np.full(sides, y), radius * np.sin(angles)], axis=1)


class Model:
    def __init__(self, name: str) -> None:
        self.name = name
        self._frame = pose()
        self._faces: list[tuple[Floats, Floats, Colour]] = []
        self._boxes: list[tuple[Floats, Floats]] = []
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
            size = np.abs(spans[:, 1] - spans[:, 0])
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

    def save(self, output: Output, folder: str) -> str:
        title = self.name.title().replace("_", "")
        scene = SceneText(f"scenes/maps/{folder}/{self.name}.tscn", title, "StaticBody3D")
        material = scene.external("Material", "scenes/maps/look/painted.tres")
        surfaces = self._surfaces(material)
        mesh = scene.internal("ArrayMesh", _surfaces=surfaces, blend_shape_mode="0")
        scene.node("Mesh", "MeshInstance3D", groups=["batched"], mesh=mesh)
        for frame, size in self._boxes:
            shape = scene.internal("BoxShape3D", size=numbers("Vector3", size))
            scene.node("Box", "CollisionShape3D", at=frame, shape=shape)
        for points in self._hulls:
            corners = numbers("PackedVector3Array", points)
            shape = scene.internal("ConvexPolygonShape3D", points=corners)
            scene.node("Hull", "CollisionShape3D", shape=shape)
        for point in self._loot:
            scene.marker("Loot", "loot_point", ".", pose(*point))
        return scene.save(output)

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

    def _surfaces(self, material: str) -> str:
        counts = [len(corners) for corners, _, _ in self._faces]
        positions = np.concatenate([face[0] for face in self._faces]).round(3) + 0.0
        normals = np.repeat([face[1] for face in self._faces], counts, axis=0)
        colours = np.repeat([face[2] for face in self._faces], counts, axis=0)
        indices = [
            (first, first + corner - 1, first + corner)
            for first, count in zip(np.cumsum(counts) - counts, counts, strict=True)
            for corner in range(2, count)
        ]
        vertices = positions.astype("<f4").tobytes() + _octahedral(normals)
        fields = {
            "aabb": numbers("AABB", [positions.min(axis=0), np.ptp(positions, axis=0)]),
            "attribute_data": byte_array(colours.astype("u1").tobytes()),
            "format": POSITION_NORMAL_COLOUR_INDEX,
            "index_count": 3 * len(indices),
            "index_data": byte_array(np.array(indices, dtype="<u2").tobytes()),
            "material": material,
            "primitive": 3,
            "uv_scale": "Vector4(0, 0, 0, 0)",
            "vertex_count": len(positions),
            "vertex_data": byte_array(vertices),
        }
        return "[{\n" + ",\n".join(f'"{key}": {value}' for key, value in fields.items()) + "\n}]"


def _octahedral(normals: Floats) -> bytes:
    """Pack unit vectors into two 16-bit numbers each, as the engine stores normals."""
    scaled = normals.round(6) / np.abs(normals).sum(axis=1, keepdims=True)
    folded = (1 - np.abs(scaled[:, 1::-1])) * np.where(scaled[:, :2] >= 0, 1, -1)
    square = np.where(scaled[:, 2:] >= 0, scaled[:, :2], folded)
    return bytes(((square * 0.5 + 0.5) * 65535).clip(0, 65535).astype("<u2").tobytes())
