"""A small modelling kit: convex, flat-shaded pieces in, one triangle list out.

Metres, with y up and -z ahead. A paint is 0xRRGGBB, plus at most one of the flags below.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from constrictor.core.arrays import unit
from constrictor.maps.gltf.glb import Glb
from constrictor_kit.arrays import Floats, dot
from constrictor_kit.timed import Point

GLOW, TEAM, SKIN, ACCENT, RARITY = (kind << 24 for kind in range(1, 6))
"""GLOW ignores the light. The others multiply the paint by its wearer's or its item's colour."""

Pair: TypeAlias = tuple[float, float]


class Facets(NamedTuple):
    """One row a corner, three to a triangle, clockwise from outside as Godot wants them."""

    vertices: Floats
    normals: Floats
    colours: Floats
    tags: Floats
    """(n, 2) The bone that moves the corner, and its paint's flag."""


class Model:
    def __init__(self, bone: int = 0) -> None:
        self.bone = bone
        """The bone in whose frame the next pieces are placed."""
        self._mirrored = False
        self._pieces: list[tuple[Floats, int, int]] = []

    @contextmanager
    def on_both_sides(self) -> Iterator[None]:
        """Repeat each piece at -x."""
        self._mirrored = True
        yield
        self._mirrored = False

    def loft(self, rings: ArrayLike, paint: int) -> None:
        """Skin (rings, corners, 3) convex outlines, and cap both ends."""
        points = np.asarray(rings, float)
        count, sides, _ = points.shape
        centres = points.mean(axis=1)
        # Each face is three corners and then a point that lies behind it.
        table = np.concatenate([points.reshape(-1, 3), (centres[:-1] + centres[1:]) / 2])
        faces, behind = [], count * sides
        for ring in range(count - 1):
            for corner in range(sides):
                a, b = ring * sides + corner, ring * sides + (corner + 1) % sides
                faces += [
                    (a, b, b + sides, behind + ring),
                    (a, b + sides, a + sides, behind + ring),
                ]
        for first, inner in ((0, behind), (behind - sides, len(table) - 1)):
            faces += [(first, first + k, first + k + 1, inner) for k in range(1, sides - 1)]
        self._pieces.append((table[faces], paint, self.bone))
        if self._mirrored:
            self._pieces.append((table[faces] * (-1, 1, 1), paint, self.bone))

    def box(self, centre: Point, size: Point, paint: int, bevel: float = 0) -> None:
        (x, y, z), (wide, high, deep) = centre, size
        levels = [(y - high / 2, wide, deep, z), (y + high / 2, wide, deep, z)]
        self.column(levels, paint, bevel, x)

    def column(
        self,
        levels: Sequence[tuple[float, float, float, float]],
        paint: int,
        bevel: float = 0,
        x: float = 0,
    ) -> None:
        """Join level rectangles, each (y, width, depth, z), listed from the bottom up."""
        stack = list(levels)
        if bevel:
            (low, *bottom), (high, *top) = stack[0], stack[-1]
            stack[:1] = _chamfered(low, low + bevel, bottom, bevel)
            stack[-1:] = _chamfered(high, high - bevel, top, bevel)[::-1]
        rings = [
            [(x + across, y, z + along) for across, along in _outline(wide / 2, deep / 2, bevel)]
            for y, wide, deep, z in stack
        ]
        self.loft(rings, paint)

    def plate(
        self, outline: Sequence[Pair], width: float, paint: int, bevel: float = 0, x: float = 0
    ) -> None:
        """Give a convex side view, as (z, y) corners, some width."""
        edge = np.array([(0, y, z) for z, y in outline], float)
        half = np.array([width / 2, 0, 0])
        rings = [edge - half, edge + half]
        if bevel:
            middle, span = (edge.min(0) + edge.max(0)) / 2, np.maximum(np.ptp(edge, axis=0), 1e-6)
            face, inset = middle + (edge - middle) * (1 - 2 * bevel / span), half - (bevel, 0, 0)
            rings = [face - half, edge - inset, edge + inset, face + half]
        self.loft(np.array(rings) + np.array([x, 0, 0]), paint)

    def rod(
        self, start: Point, end: Point, radii: float | Sequence[float], paint: int, sides: int = 8
    ) -> None:
        """Several radii are spaced evenly from start to end."""
        sizes = np.array([radii] * 2 if isinstance(radii, float | int) else radii, float)
        x, y, z = along = unit(np.subtract(end, start, dtype=float))
        right = unit(np.array([0.0, -z, y] if abs(x) > 0.9 else [1 - x * x, -x * y, -x * z]))
        up = along[[1, 2, 0]] * right[[2, 0, 1]] - along[[2, 0, 1]] * right[[1, 2, 0]]
        angles = (np.arange(sides)[:, None] + 0.5) * math.tau / sides
        circle = np.cos(angles) * right + np.sin(angles) * up
        self.loft(
            np.linspace(start, end, len(sizes))[:, None] + sizes[:, None, None] * circle, paint
        )

    def ball(self, centre: Point, radii: Point, paint: int, *, dome: bool = False) -> None:
        climbs = np.array([0, 0.5, 0.95, 1.35] if dome else [-1.25, -0.7, 0, 0.7, 1.25])[:, None]
        angles = (np.arange(10) + 0.5) * math.tau / 10
        x, z = np.cos(climbs) * np.sin(angles), np.cos(climbs) * np.cos(angles)
        self.loft(np.stack([x, np.sin(climbs) + 0 * x, z], axis=2) * radii + centre, paint)

    def hoop(
        self, centre: Point, radius: float, thickness: float, depth: float, paint: int
    ) -> None:
        """A ring that can be looked through along z."""
        inner, outer, half = radius, radius + thickness, depth / 2
        section = ((inner, -half), (outer, -half), (outer, half), (inner, half))
        rings = [
            [(r * math.sin(angle), r * math.cos(angle), z) for r, z in section]
            for angle in (np.arange(13) + 0.5) * math.tau / 12
        ]
        for pair in pairwise(rings):
            self.loft(np.add(pair, centre), paint)

    def surface(self) -> Facets:
        faces = np.concatenate([faces for faces, _, _ in self._pieces])
        counts = [3 * len(faces) for faces, _, _ in self._pieces]
        paints, bones = np.repeat([piece[1:] for piece in self._pieces], counts, axis=0).T
        first, second, third, behind = faces.transpose(1, 0, 2)
        normals = np.cross(third - first, second - first)
        inward = dot(normals, first - behind) < 0
        normals[inward] *= -1
        corners = np.where(inward[:, None, None], faces[:, 2::-1], faces[:, :3])
        colours = np.ones((len(paints), 4))
        colours[:, :3] = (paints[:, None] >> (16, 8, 0) & 255) / 255
        return Facets(
            corners.reshape(-1, 3),
            np.repeat(unit(normals * 1e6), 3, axis=0),
            colours,
            np.stack([bones, paints >> 24], axis=1).astype(float),
        )


def build(recipe: Callable[[Model], None], bone: int = 0) -> Model:
    recipe(model := Model(bone))
    return model


def add_mesh(glb: Glb, name: str, surface: Facets) -> int:
    """Its colours are the paints, its UVs are the tags, and its material is the file's first."""
    # Rounded, so that equal corners merge and every computer writes the same bytes.
    corners = np.hstack([surface.vertices.round(5), surface.normals.round(3), *surface[2:]])
    corners = corners[np.linalg.norm(surface.normals, axis=1) > 0.5]  # Those with an area.
    corners, indices = np.unique((corners + 0.0).astype("<f4"), axis=0, return_inverse=True)
    places, normals, colours, tags = np.split(corners, [3, 6, 10], axis=1)
    attributes = {
        "POSITION": glb.positions(places),
        "NORMAL": glb.accessor(normals / np.linalg.norm(normals, axis=1, keepdims=True)),
        "COLOR_0": glb.accessor(np.rint(colours * 255).astype("u1"), normalized=True),
        "TEXCOORD_0": glb.accessor(tags),
    }
    anticlockwise = glb.accessor(indices.reshape(-1, 3)[:, ::-1].reshape(-1, 1).astype("<u2"))
    primitive = {"attributes": attributes, "indices": anticlockwise, "material": 0}
    return glb.add("meshes", name=name, primitives=[primitive])


def _chamfered(
    end_y: float, inner_y: float, level: Sequence[float], bevel: float
) -> list[tuple[float, float, float, float]]:
    wide, deep, z = level
    return [(end_y, wide - 2 * bevel, deep - 2 * bevel, z), (inner_y, wide, deep, z)]


def _outline(x: float, z: float, bevel: float) -> list[Pair]:
    if not bevel:
        return [(x, z), (-x, z), (-x, -z), (x, -z)]
    cut = min(1.5 * bevel, 0.7 * x, 0.7 * z)
    half = [(x, z - cut), (x - cut, z), (cut - x, z), (-x, z - cut)]
    return half + [(-a, -b) for a, b in half]
