"""The `pack` command: writes a map as one .glb, which a server can hand to its clients."""

from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from constrictor.maps import minimap, terrain
from constrictor.maps.gltf.reader import read_level
from constrictor.maps.gltf.writer import write_level
from constrictor.maps.level import (
    CLAMP,
    REPEAT,
    TEXTURE_SIDE_MAX,
    Level,
    Paint,
    Picture,
    Piece,
    Surface,
    Texture,
)
from constrictor.maps.level_scenery import to_linear
from constrictor.maps.level_solids import settle_level, weld
from constrictor.maps.raster import look_down
from constrictor.maps.survey import MapError
from constrictor.storage import files
from constrictor_kit.arrays import Floats
from constrictor_kit.geometry import Circle
from godot import BaseMaterial3D, Image, Material, Mesh, Node, Texture2D
from scripts.maps import level_markers, map_files
from scripts.maps.mesh_arrays import faces_of
from scripts.maps.navigation_baker import collider_triangles
from scripts.maps.node_search import find_all
from scripts.maps.surfaces import UNPAINTED, drawn_meshes
from scripts.maps.terrain import Terrain
from scripts.maps.transforms import matrix_of

TERRAIN_PIXELS = 2048
_IN_PLACE = np.eye(4)[None]
_ALPHA_MODES = {
    BaseMaterial3D.TRANSPARENCY_DISABLED: "OPAQUE",
    BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR: "MASK",
}


def level_of_file(path: Path) -> Level:
    """Read a glTF with the files that it names, which must be in its own folder or below."""
    folder = path.resolve().parent

    def neighbour(uri: str) -> bytes:
        name = unquote(uri)
        if "\0" in name or not (found := (folder / name).resolve()).is_relative_to(folder):
            raise MapError(f"it refers to {uri!r:.80}, which is outside its own folder")
        return map_files.read_bytes(found)

    return read_level(map_files.read_bytes(path), neighbour)


def level_of_scene(scene: Node) -> Level:
    """`scene` must be in the tree, with its colliders settled."""
    pieces = [*_Meshes().pieces(scene), *map(_terrain_piece, find_all(scene, Terrain))]
    if len(solids := collider_triangles(scene)):
        vertices, rows = weld(solids.reshape(-1, 3))
        pieces.append(Piece((Surface(vertices, rows.reshape(-1, 3)),), _IN_PLACE, is_drawn=False))
    return Level(tuple(pieces), level_markers.markers_of(scene))


def save(level: Level, scale: float, out: Path) -> int:
    """Return the file's size. Nothing is written unless a server would accept it."""
    data = write_level(level.scaled(scale))
    settle_level(read_level(data))
    try:
        files.replace(out, data)
    except OSError as error:
        raise MapError(f"cannot write {out}: {error.strerror}") from None
    return len(data)


class _Meshes:
    def __init__(self) -> None:
        self._paints: dict[Material | None, Paint] = {}
        self._textures: dict[Texture2D, Picture | None] = {}
        self._plain = {False: Paint((*[UNPAINTED**2.2] * 3, 1.0)), True: Paint()}

    def pieces(self, scene: Node) -> list[Piece]:
        uses: dict[tuple[Mesh, tuple[Material | None, ...]], list[Floats]] = defaultdict(list)
        for mesh, transform, materials in drawn_meshes(scene, with_roofs=True):
            uses[mesh, tuple(materials)].append(matrix_of(transform))
        pieces = []
        for (mesh, used), placements in uses.items():
            read = (self._surface(mesh, at, material) for at, material in enumerate(used))
            if surfaces := tuple(surface for surface in read if len(surface.faces)):
                pieces.append(Piece(surfaces, np.array(placements), is_solid=False))
        return pieces

    def _surface(self, mesh: Mesh, index: int, material: Material | None) -> Surface:
        arrays = mesh.surface_get_arrays(index)
        vertices, faces = arrays[Mesh.ARRAY_VERTEX], faces_of(arrays)[:, ::-1]
        colours, uvs = arrays[Mesh.ARRAY_COLOR], None
        if isinstance(material, BaseMaterial3D):
            paint = self._paints[material] = self._paints.get(material) or self._paint(material)
            if not material.vertex_color_use_as_albedo:
                colours = None
            if paint.texture and (uvs := arrays[Mesh.ARRAY_TEX_UV]) is not None:
                uvs = uvs * tuple(material.uv1_scale)[:2] + tuple(material.uv1_offset)[:2]
        else:  # A shader is code, so only the colours that it was given can go.
            paint = self._plain[colours is not None]
        if colours is not None:
            colours = np.column_stack([to_linear(colours[:, :3]), colours[:, 3]]).clip(0, 1)
        return Surface(vertices, faces, paint, arrays[Mesh.ARRAY_NORMAL], uvs, colours)

    def _paint(self, material: BaseMaterial3D) -> Paint:
        picture = None
        if (source := material.albedo_texture) is not None:
            if source not in self._textures:
                self._textures[source] = _picture(source.get_image())
            picture = self._textures[source]
        is_pixelated = material.texture_filter % 2 == BaseMaterial3D.TEXTURE_FILTER_NEAREST
        has_mipmaps = material.texture_filter > BaseMaterial3D.TEXTURE_FILTER_LINEAR
        wrap = REPEAT if material.texture_repeat else CLAMP
        glow = tuple(material.emission.srgb_to_linear())[:3]
        return Paint(
            colour=tuple(material.albedo_color.srgb_to_linear()),
            texture=picture and Texture(picture, is_pixelated, (wrap, wrap), has_mipmaps),
            glow=glow if material.emission_enabled else Paint.glow,
            alpha_mode=_ALPHA_MODES.get(material.transparency, "BLEND"),
            alpha_cutoff=material.alpha_scissor_threshold,
            is_double_sided=material.cull_mode == BaseMaterial3D.CULL_DISABLED,
            is_unlit=material.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED,
        )


def _picture(image: Image | None) -> Picture | None:
    if image is None or image.is_empty() or (image.is_compressed() and image.decompress()):
        return None
    while max(image.get_width(), image.get_height()) > TEXTURE_SIDE_MAX:
        image.shrink_x2()
    return Picture("image/png", image.save_png_to_buffer())


def _terrain_piece(node: Terrain) -> Piece:
    """Its facets' colours and its paint become one texture, seen from above."""
    facets = terrain.facets(node.points())
    low, high = facets.min(axis=(0, 1))[::2], facets.max(axis=(0, 1))[::2]
    x, z = ((low + high) / 2).tolist()
    square = Circle(x, z, float((high - low).max() / 2))
    colours = terrain.corner_colours(facets).mean(axis=1)
    pixels = colours[look_down(facets, square, TERRAIN_PIXELS).triangle]
    minimap.add_paint(pixels, node.strokes(), square, np.ones(pixels.shape[:2], bool))
    side, data = TERRAIN_PIXELS, terrain.to_bytes(pixels).tobytes()
    picture = _picture(Image.create_from_data(side, side, False, Image.FORMAT_RGB8, data))
    vertices, rows = weld(facets[:, ::-1].reshape(-1, 3))
    uvs = (vertices[:, ::2] - (square.x, square.z)) / (2 * square.radius_m) + 0.5
    paint = Paint(texture=picture and Texture(picture))
    surface = Surface(vertices, rows.reshape(-1, 3), paint, uvs=uvs)
    return Piece((surface,), _IN_PLACE, is_solid=False)
