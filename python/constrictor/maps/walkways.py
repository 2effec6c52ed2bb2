"""Joins navigation meshes that were baked tile by tile, and cuts the result into patches.

A patch is a connected part of one tile. A path is planned across patches first, so that the search
over triangles only ever sees a few of them.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.shared import body_size
from constrictor_kit.arrays import Floats, Ints, Mask, length
from constrictor_kit.rows import Span

TILE_CELLS = 192
SEAM_STEP_M = 0.9
"""Two tiles' edges are the same edge if their heights differ by less than this."""


class Grain(NamedTuple):
    """How finely a map is sampled. The sizes are exact in binary, so tiles line up."""

    cell_m: float

    @classmethod
    def for_radius(cls, radius_m: float) -> "Grain":
        return cls(0.125 if radius_m <= 150 else 0.25)

    @property
    def tile_m(self) -> float:
        return TILE_CELLS * self.cell_m

    @property
    def clearance_m(self) -> float:
        return math.ceil(body_size.RADIUS_M / self.cell_m) * self.cell_m


@dataclass(frozen=True, eq=False)
class Walkways:
    vertices: Floats
    """(n, 3)"""
    triangles: Ints
    """(m, 3) Rows of `vertices`, in order of patch."""
    patches: Ints
    """(m,) Each triangle's patch, counted from 0."""
    borders: Ints
    """(k, 2) The pairs of patches that share an edge."""


def join_tiles(triangles: Floats, grain: Grain, seeds: Floats) -> Walkways:
    """Join (n, 3, 3) triangles, keeping only what can be walked to from the (k, 3) `seeds`.

    That leaves out roofs, treetops and the insides of solids.
    """
    vertices, faces, island = _join(triangles, grain)
    seeded = [island[face] for face in nearest_triangles(vertices[faces], seeds) if face >= 0]
    faces = faces[np.isin(island, seeded)]
    pairs = _neighbours(faces)
    tile = np.floor(vertices[faces].mean(axis=1)[:, ::2] / grain.tile_m)
    same_tile = (tile[pairs[:, 0]] == tile[pairs[:, 1]]).all(axis=1)
    patches = components(len(faces), pairs[same_tile])
    borders = np.unique(np.sort(patches[pairs[~same_tile]], axis=1), axis=0)
    order = np.argsort(patches, kind="stable")
    return Walkways(vertices.astype(np.float32), faces[order], patches[order], borders)


def largest_islands(triangles: Floats, grain: Grain, count: int) -> list[Floats]:
    """Join the triangles, and return the largest of the parts that no walk leads between."""
    vertices, faces, island = _join(triangles, grain)
    sizes = np.bincount(island, areas(corners := vertices[faces]))
    return [corners[island == number] for number in np.argsort(-sizes, kind="stable")[:count]]


def areas(triangles: Floats) -> Floats:
    sides = triangles[:, 1:] - triangles[:, :1]
    return length(np.cross(sides[:, 0], sides[:, 1])) / 2


def nearest_triangles(triangles: Floats, feet: Floats, reach_m: float = 0.8) -> Ints:
    """Find the triangle that each foot position stands on or beside; -1 where there is none."""
    low, high = triangles.min(axis=1) - reach_m, triangles.max(axis=1) + reach_m
    found = np.full(len(feet), -1)
    for index, foot in enumerate(feet):
        near = np.flatnonzero((low[:, 0] <= foot[0]) & (foot[0] <= high[:, 0]))
        near = near[((low[near] <= foot) & (foot <= high[near])).all(axis=1)]
        corners = triangles[near] - foot
        edges = np.roll(corners, -1, axis=1) - corners
        along = -(corners * edges).sum(axis=2) / np.maximum((edges * edges).sum(axis=2), 1e-12)
        gaps = length(corners + edges * along.clip(0, 1)[..., None]).min(axis=1)
        sides = corners[..., 0] * edges[..., 2] - corners[..., 2] * edges[..., 0]
        over = (sides > 0).all(axis=1) | (sides < 0).all(axis=1)
        weights = np.roll(sides[over], -1, axis=1)
        gaps[over] = np.abs((weights * corners[over, :, 1]).sum(axis=1) / weights.sum(axis=1))
        if len(near) and gaps.min() <= reach_m:
            found[index] = near[gaps.argmin()]
    return found


def _join(triangles: Floats, grain: Grain) -> tuple[Floats, Ints, Ints]:
    """Return vertices, faces, and the island of each face."""
    triangles = np.round(triangles.astype(np.float64) * 256) / 256
    for axis in (0, 2):
        triangles = _stitch(triangles, axis, grain)
    vertices, indices = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    faces = _well_formed(indices.reshape(-1, 3))
    return vertices, faces, components(len(faces), _neighbours(faces))


def _stitch(triangles: Floats, axis: int, grain: Grain) -> Floats:
    """Give the two sides of each seam across `axis` the same corners.

    The engine joins triangles only along identical edges, and each tile chose its corners alone.
    """
    along = 2 - axis
    on_seam: Mask = triangles[..., axis] % grain.tile_m == 0
    snapped = np.round(triangles[..., along] / grain.cell_m) * grain.cell_m
    triangles[..., along] = np.where(on_seam, snapped, triangles[..., along])
    levels: dict[tuple[float, float], list[float]] = defaultdict(list)
    welded = triangles[on_seam]
    for corner in welded:
        known = levels[corner[axis], corner[along]]
        corner[1] = next((y for y in known if abs(y - corner[1]) < SEAM_STEP_M), corner[1])
        known.append(corner[1])
    triangles[on_seam] = welded
    stops = np.unique(welded, axis=0)
    seams = {seam: stops[stops[:, axis] == seam] for seam in np.unique(stops[:, axis])}
    following = np.roll(triangles[..., axis], -1, axis=1)
    seam_edges = on_seam & (triangles[..., axis] == following)
    pieces = [triangles[~seam_edges.any(axis=1)]]
    for face in np.flatnonzero(seam_edges.sum(axis=1) == 1):
        start, end, apex = np.roll(triangles[face], -seam_edges[face].argmax(), axis=0)
        if start[along] == end[along]:
            continue
        others = seams[start[axis]]
        share = (others[:, along] - start[along]) / (end[along] - start[along])
        level = np.abs(start[1] + share * (end[1] - start[1]) - others[:, 1]) < SEAM_STEP_M
        between = (share > 0) & (share < 1) & level
        chain = np.vstack([start, others[between][np.argsort(share[between])], end])
        pieces.append(np.stack([chain[:-1], chain[1:], np.tile(apex, (len(chain) - 1, 1))], axis=1))
    return np.concatenate(pieces)


def _edge_keys(faces: Ints) -> Ints:
    ends = np.roll(faces, -1, axis=1).astype(np.int64)
    keys: Ints = (np.minimum(faces, ends) << 32 | np.maximum(faces, ends)).ravel()
    return keys


def _well_formed(faces: Ints) -> Ints:
    """Drop collapsed triangles, and any third one on an edge, which the engine would refuse."""
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    keys = _edge_keys(faces)
    order = np.argsort(keys, kind="stable")
    surplus = order[2:][keys[order[2:]] == keys[order[:-2]]] // 3
    kept: Ints = np.delete(faces, surplus, axis=0)
    return kept


def _neighbours(faces: Ints) -> Ints:
    keys = _edge_keys(faces)
    order = np.argsort(keys, kind="stable")
    shared = keys[order[1:]] == keys[order[:-1]]
    pairs: Ints = np.column_stack([order[:-1][shared], order[1:][shared]]) // 3
    return pairs


def components(count: int, pairs: Ints) -> Ints:
    """Number the connected groups of `count` things, from 0."""
    roots = np.arange(count)
    while (roots[pairs[:, 0]] != roots[pairs[:, 1]]).any():
        np.minimum.at(roots, roots[pairs].max(axis=1), roots[pairs].min(axis=1))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return np.unique(roots, return_inverse=True)[1]


@loop
def measure_boxes(corners: Span[Vector], point: Vector, gaps_m: Span[float]) -> None:
    """Find how far a point is from each box, which is its least corner and then its greatest."""
    for box in range(len(gaps_m)):
        low, high = corners[2 * box], corners[2 * box + 1]
        east = max(max(low[0] - point[0], point[0] - high[0]), 0.0)
        up = max(max(low[1] - point[1], point[1] - high[1]), 0.0)
        south = max(max(low[2] - point[2], point[2] - high[2]), 0.0)
        gaps_m[box] = math.sqrt(east * east + up * up + south * south)
