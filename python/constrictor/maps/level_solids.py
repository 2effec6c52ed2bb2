"""What a level's meshes are to feet and bullets, and the circle that the game is played in."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from constrictor.maps import level
from constrictor.maps.level import Level, Marker, Piece, place_faces, place_points
from constrictor.maps.survey import RADIUS_MAX_M, RADIUS_MIN_M, MapError
from constrictor.maps.walkways import components
from constrictor_kit.arrays import Floats, Ints, Mask, dot, length
from constrictor_kit.geometry import Circle

FAR_M = np.array([8000.0, 2000.0, 8000.0])
"""A level further than this from the origin is moved to it: 32-bit positions would be coarse."""
OVERDRAW_MAX = 300
"""How many times the triangles' bounding boxes may cover the play area. It bounds the bake."""
_MARGIN_M = 1.0
_SCALE_HINT = "A glTF unit is a metre; `constrictor pack --scale` can resize it"


class Solids(NamedTuple):
    fronts: Floats
    """(n, 3, 3) Every solid face as it was modelled: anticlockwise from its front."""
    is_sheet: Mask
    """(n,) Faces of a part with no inside, which must block from behind too."""

    def blocking(self) -> Floats:
        return np.concatenate([self.fronts, self.fronts[self.is_sheet, ::-1]])


def settle_level(read: Level) -> tuple[Level, Solids]:
    """Return the level near the origin with one play area, and its solids. Raises `MapError`."""
    areas = [marker for marker in read.markers if marker.kind == level.PLAY_AREA]
    if len(areas) > 1:
        raise MapError(f"it may have one {level.PLAY_AREA} marker, and has {len(areas)}")
    clouds = [_points(piece) for piece in read.pieces if piece.is_solid]
    if not clouds:
        raise MapError(f"it has no solid mesh: none at all, or only those named {level.NOT_SOLID}")
    if not areas or not isinstance(radius_m := areas[0].properties.get("radius_m"), float):
        centre, radius_m = _enclose(clouds, read.markers)
        stated = areas[0].properties if areas else {}
        properties = {**stated, "radius_m": radius_m}
        areas = [Marker(level.PLAY_AREA, level.PLAY_AREA, level.moved_to(centre), properties)]
    if not RADIUS_MIN_M <= radius_m <= RADIUS_MAX_M:
        raise MapError(f"its play area needs a radius from {RADIUS_MIN_M:g} to {RADIUS_MAX_M:g} m")
    others = [marker for marker in read.markers if marker.kind != level.PLAY_AREA]
    centre = areas[0].position
    shift = np.where(np.abs(centre) > FAR_M, -np.rint(centre), 0)
    if isinstance(water_m := areas[0].properties.get("water_level_m"), float):
        properties = {"has_water": 1.0, **areas[0].properties, "water_level_m": water_m + shift[1]}
        areas = [replace(areas[0], properties=properties)]
    settled = replace(read, markers=(*areas, *others)).transformed(level.moved_to(shift))
    solids, (x, _, z) = _solids(settled), centre + shift
    _check_overdraw(solids.fronts, Circle(x, z, radius_m))
    return settled, solids


def find_sheets(vertices: Floats, faces: Ints) -> Mask:
    """Tell which faces belong to a connected part that is open, or inside out."""
    corners = weld(vertices)[1][faces]
    following = np.roll(corners, -1, axis=1)
    edges = np.column_stack([corners[:, :2].ravel(), following[:, :2].ravel()])
    parts = components(int(corners.max()) + 1, edges)[corners[:, 0]]
    # Where every edge has its reverse, these terms cancel. Otherwise they all but never do.
    mixed = (corners.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    after = np.roll(mixed, -1, axis=1)
    gaps = np.zeros(parts.max() + 1, np.uint64)
    np.add.at(gaps, parts, (mixed * after * (mixed - after)).sum(axis=1, dtype=np.uint64))
    a, b, c = (vertices[faces[:, at]].astype(float) - vertices[0] for at in range(3))
    volumes = np.bincount(parts, dot(a, np.cross(b, c)))
    is_sheet: Mask = ((gaps != 0) | (volumes <= 0))[parts]
    return is_sheet


def weld(vertices: Floats) -> tuple[Floats, Ints]:
    """Return the distinct rows, and which of them each row is."""
    order = np.lexsort(vertices.T)
    is_new = np.append(True, (np.diff(vertices[order], axis=0) != 0).any(axis=1))
    rows = np.empty(len(vertices), np.int64)
    rows[order] = is_new.cumsum() - 1
    return vertices[order[is_new]], rows


def _points(piece: Piece) -> Floats:
    return place_points(level.join(piece.surfaces)[0], piece.placements)


def _solids(settled: Level) -> Solids:
    fronts, sheets = [], []
    for piece in (piece for piece in settled.pieces if piece.is_solid):
        # A box whose sides differ in material is still one closed box.
        vertices, faces = level.join(piece.surfaces)
        points = place_points(vertices, piece.placements).reshape(-1, 3).astype(np.float32)
        fronts.append(points[place_faces(faces, len(vertices), piece.placements)])
        sheets.append(np.tile(find_sheets(vertices, faces), len(piece.placements)))
    triangles = np.concatenate(fronts)
    a, b, c = (triangles[:, at].astype(float) for at in range(3))
    has_area = length(np.cross(b - a, c - a)) > 1e-6  # Physics would complain of the others.
    if not has_area.any():
        raise MapError(f"its solid meshes have no area. {_SCALE_HINT}")
    return Solids(triangles[has_area], np.concatenate(sheets)[has_area])


def _enclose(clouds: list[Floats], markers: tuple[Marker, ...]) -> tuple[Floats, float]:
    """Circle the solids. If they are too wide, leave out any such as an endless ground."""
    size_max_m = RADIUS_MAX_M * math.sqrt(2)
    modest = [cloud[np.ptp(cloud, axis=1).max(axis=1) < size_max_m] for cloud in clouds]
    marked = np.array([marker.position for marker in markers]).reshape(1, -1, 3)
    widths_m = []
    for choice, margin_m in ((clouds, _MARGIN_M), ([*modest, marked], 20.0)):
        if len(points := np.concatenate([cloud.reshape(-1, 3) for cloud in choice])):
            low, high = points.min(axis=0), points.max(axis=0)
            centre = np.rint((low + high) / 2)
            centre[1] = np.rint(low[1])
            radius_m = math.ceil(Circle(centre[0], centre[2], 0).distances(points).max() + margin_m)
            widths_m.append((high - low)[::2].max())
            if widths_m[0] < 2 * RADIUS_MIN_M - 2 * _MARGIN_M:
                raise MapError(f"it is only {widths_m[0]:.2g} m across. {_SCALE_HINT}")
            if radius_m <= RADIUS_MAX_M:
                return centre, float(radius_m)
    raise MapError(
        f"it is {widths_m[0]:,.0f} m across, and must fit in a circle of {2 * RADIUS_MAX_M:,.0f} m."
        f" {_SCALE_HINT}, or a {level.PLAY_AREA} marker can choose a part of it"
    )


def _check_overdraw(triangles: Floats, area: Circle) -> None:
    flat = ((triangles[..., ::2] - (area.x, area.z)) / area.radius_m).clip(-1, 1)
    if np.ptp(flat, axis=1).prod(axis=1).sum() / 4 > OVERDRAW_MAX:
        raise MapError(f"its triangles lie over {OVERDRAW_MAX} layers deep, which is the limit")
