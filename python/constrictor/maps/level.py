"""A map as plain data, which is all that is kept of a glTF file, and the limits on its size."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from constrictor.core.arrays import unit
from constrictor.maps.survey import MapError
from constrictor_kit.arrays import Floats, Ints, Mask, dot

SUFFIXES = (".glb", ".gltf")
SPAWN, LOOT, HILL, PLAY_AREA, NAMED_PLACE = "spawn", "loot", "hill", "play_area", "named_place"
LAUNCH, HURT, KILL = "launch_volume", "hurt_volume", "kill_volume"
MARKER_KINDS = (SPAWN, LOOT, HILL, PLAY_AREA, NAMED_PLACE, LAUNCH, HURT, KILL)
"""A node whose name starts with one of these is a marker."""
NOT_SOLID, NOT_DRAWN = "-nocol", "-colonly"

LIMITS = {
    "triangles": 2_000_000,
    "nodes": 50_000,
    "primitives": 10_000,
    "placed primitives": 100_000,
    "markers": 5_000,
    "materials": 1_000,
    "texture pixels": 2**27,
    "sparse values": 10_000_000,
}
"""Triangles are counted as placed: a mesh that two nodes use counts twice."""
TEXTURE_SIDE_MAX = 4096
COORDINATE_MAX_M = 1e7


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise MapError(f"it has over {LIMITS[what]:,} {what}, which is the limit")


class Picture(NamedTuple):
    mime_type: str
    data: bytes


REPEAT, CLAMP, MIRROR = WRAPS = 10497, 33071, 33648
"""glTF's codes for what lies past a texture's edge."""


class Texture(NamedTuple):
    picture: Picture
    is_pixelated: bool = False
    wraps: tuple[int, int] = (REPEAT, REPEAT)
    """Across and down."""
    has_mipmaps: bool = True


@dataclass(frozen=True, eq=False)
class Paint:
    """What is kept of a material. Colours are linear."""

    colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    texture: Texture | None = None
    glow: tuple[float, ...] = (0.0, 0.0, 0.0)
    glow_texture: Texture | None = None
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    is_double_sided: bool = False
    is_unlit: bool = False


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Floats
    """(n, 3)"""
    faces: Ints
    """(m, 3) Rows of `vertices`, anticlockwise when seen from the front."""
    paint: Paint = field(default_factory=Paint)
    normals: Floats | None = None
    """(n, 3) Without them, faces are shaded flat."""
    uvs: Floats | None = None
    """(n, 2)"""
    colours: Floats | None = None
    """(n, 4) Linear."""


@dataclass(frozen=True, eq=False)
class Piece:
    """One mesh, and every place where it stands."""

    surfaces: tuple[Surface, ...]
    placements: Floats
    """(k, 4, 4) Matrices that multiply columns. They may mirror and shear."""
    is_solid: bool = True
    is_drawn: bool = True


@dataclass(frozen=True, eq=False)
class Marker:
    kind: str
    name: str
    placement: Floats
    """(4, 4)"""
    properties: dict[str, float | str] = field(default_factory=dict)

    @property
    def position(self) -> Floats:
        return self.placement[:3, 3]


@dataclass(frozen=True, eq=False)
class Level:
    pieces: tuple[Piece, ...]
    markers: tuple[Marker, ...]
    notes: tuple[str, ...] = ()
    """What was left out, for the maker to read."""

    def transformed(self, matrix: Floats) -> "Level":
        pieces = (replace(p, placements=compose(matrix, p.placements)) for p in self.pieces)
        markers = (replace(m, placement=compose(matrix, m.placement)) for m in self.markers)
        return Level(tuple(pieces), tuple(markers), self.notes)

    def scaled(self, scale: float) -> "Level":
        """Markers' lengths are resized too."""

        def resized(key: str, value: float | str) -> float | str:
            return value * scale if key.endswith("_m") and not isinstance(value, str) else value

        markers = tuple(
            replace(m, properties={key: resized(key, value) for key, value in m.properties.items()})
            for m in self.markers
        )
        return replace(self, markers=markers).transformed(np.diag([scale, scale, scale, 1]))


def join(surfaces: Sequence[Surface]) -> tuple[Floats, Ints]:
    """Return the vertices and faces of several surfaces, as those of one."""
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)])
    faces = [surface.faces + start for surface, start in zip(surfaces, starts, strict=False)]
    return np.concatenate([surface.vertices for surface in surfaces]), np.concatenate(faces)


def moved_to(position: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = position
    return matrix


def compose(outer: Floats, inner: Floats) -> Floats:
    """Multiply (..., 4, 4) matrices. Unlike `@`, this rounds alike on every processor."""
    terms = outer[..., :, :, None] * inner[..., None, :, :]
    return terms[..., 0, :] + terms[..., 1, :] + terms[..., 2, :] + terms[..., 3, :]


def place_points(points: Floats, placements: Floats) -> Floats:
    """Return (k, n, 3): the (n, 3) points under each of the (k, 4, 4) placements."""
    axes = [dot(placements[:, None, row, :3], points) for row in range(3)]
    placed: Floats = np.stack(axes, axis=2) + placements[:, None, :3, 3]
    return placed


def place_normals(normals: Floats, placements: Floats) -> Floats:
    """Return (k, n, 3). Cofactors do what the inverse would, and exist when it does not."""
    x, y, z = (placements[:, :3, column] for column in range(3))
    cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=1)
    cofactors /= np.maximum(np.abs(cofactors).max(axis=(1, 2), keepdims=True), 1e-300)
    return unit(normals @ cofactors * np.where(are_mirrored(placements), -1, 1)[:, None, None])


def place_faces(faces: Ints, vertex_count: int, placements: Floats) -> Ints:
    """Return (k * m, 3) rows of `place_points` laid flat, with mirrored copies turned back."""
    copies = np.where(are_mirrored(placements)[:, None, None], faces[:, ::-1], faces)
    placed: Ints = copies + np.arange(len(placements))[:, None, None] * vertex_count
    return placed.reshape(-1, 3)


def are_mirrored(placements: Floats) -> Mask:
    x, y, z = (placements[:, :3, column] for column in range(3))
    return dot(np.cross(x, y), z) < 0
