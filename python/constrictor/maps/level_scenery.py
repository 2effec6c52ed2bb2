"""Merges what a level draws into a few meshes, with every transform already applied.

A scene node could not shear, and each would be a draw call.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from constrictor.core.arrays import unit
from constrictor.maps import level
from constrictor.maps.level import Level, Paint, Surface
from constrictor_kit.arrays import Floats

BLOCK_M = 280.0
"""Smaller blocks cull better, and larger ones take fewer draw calls."""


def merge_scenery(whole: Level) -> list[Surface]:
    """Return one surface for each paint in each block, with normals and colours.

    Those colours are sRGB, unlike glTF's: the Compatibility renderer takes no other kind.
    """
    origin = whole.markers[0].position[::2] - BLOCK_M / 2  # A small level is one block.
    groups: dict[tuple[Paint, float, float], list[Surface]] = defaultdict(list)
    for piece in (piece for piece in whole.pieces if piece.is_drawn):
        blocks = (piece.placements[:, :3:2, 3] - origin) // BLOCK_M
        for surface in map(_with_normals, piece.surfaces):
            for block in np.unique(blocks, axis=0):
                placements = piece.placements[(blocks == block).all(axis=1)]
                groups[surface.paint, block[0], block[1]].append(_placed(surface, placements))
    return [_merged(group) for group in groups.values()]


def face_colours(merged: Surface) -> Floats:
    """Return the linear RGB of each face, before any texture."""
    assert merged.colours is not None
    return to_linear(merged.colours[merged.faces, :3].mean(axis=1)) * merged.paint.colour[:3]


def texture_colours(texture: Floats, wraps: tuple[int, int], uvs: Floats) -> Floats:
    """Give each face of (n, 3, 2) `uvs` the colour at its middle, or the mean if it spans much."""
    rows, columns, _ = texture.shape
    middles = uvs.mean(axis=1)
    middles = np.where(np.equal(wraps, level.MIRROR), 1 - np.abs(middles % 2 - 1), middles)
    middles = np.where(np.equal(wraps, level.REPEAT), middles % 1, middles.clip(0, 0.9999))
    across, down = (middles * (columns, rows)).astype(int).T
    is_wide = np.ptp(uvs, axis=1).min(axis=1, keepdims=True) > 0.2
    mean: Floats = texture.mean(axis=(0, 1))
    return np.where(is_wide, mean, texture[down % rows, across % columns])


def to_srgb(linear: Floats) -> Floats:
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _with_normals(surface: Surface) -> Surface:
    if surface.normals is not None:
        return surface
    corners = surface.faces.ravel()
    a, b, c = (surface.vertices[surface.faces[:, at]].astype(float) for at in range(3))
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.abs(normals).max(axis=1, keepdims=True), 1e-300)
    return replace(
        surface,
        vertices=surface.vertices[corners],
        faces=np.arange(len(corners)).reshape(-1, 3),
        normals=unit(normals).repeat(3, axis=0),
        uvs=None if surface.uvs is None else surface.uvs[corners],
        colours=None if surface.colours is None else surface.colours[corners],
    )


def _placed(surface: Surface, placements: Floats) -> Surface:
    assert surface.normals is not None
    count, copies = len(surface.vertices), (len(placements), 1)
    normals = level.place_normals(surface.normals, placements).reshape(-1, 3).astype(np.float32)
    normals[np.abs(normals).max(axis=1) < 0.5] = 0, 1, 0
    uvs = np.zeros((count, 2)) if surface.uvs is None else surface.uvs
    colours = np.ones((count, 4)) if surface.colours is None else surface.colours
    colours = np.column_stack([to_srgb(colours[:, :3]), colours[:, 3]])
    colours = np.tile(colours.astype(np.float32), copies)
    if not surface.paint.is_unlit:
        colours[:, :3] *= _tones(normals)[:, None]
    return Surface(
        level.place_points(surface.vertices, placements).reshape(-1, 3).astype(np.float32),
        level.place_faces(surface.faces, count, placements),
        surface.paint,
        normals,
        np.tile(uvs.astype(np.float32), copies),
        colours,
    )


def _tones(normals: Floats) -> Floats:
    """Faces differ by direction even in shade, so that corners can be seen indoors."""
    tones: Floats = 0.86 + 0.14 * normals[:, 1] + 0.1 * np.abs(normals[:, 0]) + 0.04 * normals[:, 2]
    return tones.clip(0, 1)


def _merged(group: list[Surface]) -> Surface:
    def joined(name: str) -> Floats:
        return np.concatenate([getattr(surface, name) for surface in group])

    vertices, faces = level.join(group)
    paint = group[0].paint
    uvs = joined("uvs") if paint.texture or paint.glow_texture else None
    return Surface(vertices, faces, paint, joined("normals"), uvs, joined("colours"))
