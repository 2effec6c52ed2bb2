"""The scene of a map that came from a file: made here, node by node, from the checked data."""

from collections.abc import Generator, Iterator

import numpy as np

from constrictor.maps import level_scenery, placement
from constrictor.maps.gltf.reader import read_level
from constrictor.maps.level import Level, Picture, Surface
from constrictor.maps.level_solids import Solids, settle_level
from constrictor.maps.minimap import Surfaces
from constrictor_kit.arrays import Floats
from godot import (
    ArrayMesh,
    CollisionShape3D,
    ConcavePolygonShape3D,
    Image,
    Material,
    Mesh,
    MeshInstance3D,
    Node3D,
    PackedScene,
    PackedVector3Array,
    StaticBody3D,
    Vector3,
    exposed,
    load,
)
from scripts.maps import bake_store, level_markers
from scripts.maps.digest import BAKED_FOR
from scripts.maps.level_materials import LevelMaterials, decode
from scripts.maps.map_files import MapFile
from scripts.maps.mesh_arrays import add_surface
from scripts.maps.node_search import find_all
from scripts.maps.physics_queries import WORLD_LAYER
from scripts.maps.play_area import PlayArea

DAYLIGHT, SEA = (f"res://scenes/maps/look/{name}.tscn" for name in ("daylight", "sea"))
TRIANGLES_PER_BODY = 100_000
"""Physics takes about a fifth of a second over this many."""
_SWATCH_PIXELS = 64


@exposed
class LevelScene(Node3D):
    level: Level
    solids: Solids

    def build(self, data: bytes) -> Generator[None, None, None]:
        """Check a file, and add its colliders and markers. Call once this is in the tree."""
        read = read_level(data)
        yield
        self.level, self.solids = settle_level(read)
        for marker in self.level.markers:
            self.add_child(level_markers.node_of(marker))
        faces = self.solids.blocking()[:, ::-1]  # The engine's fronts are clockwise.
        for start in range(0, len(faces), TRIANGLES_PER_BODY):
            yield
            self.add_child(_body(faces[start : start + TRIANGLES_PER_BODY]))

    def draw(self) -> Iterator[None]:
        scenery = level_scenery.merge_scenery(self.level)
        yield
        materials = LevelMaterials()
        for surface in scenery:
            self.add_child(_drawn(surface, materials.of(surface.paint)))
        self._add_scene(DAYLIGHT)
        if np.isfinite(water_m := find_all(self, PlayArea)[0].water_m()):
            x, _, z = self.level.markers[0].position.tolist()
            self._add_scene(SEA).position = Vector3(x, water_m, z)

    def surfaces(self, below_m: float) -> Surfaces:
        """Return the minimap's triangles, less those that are wholly above a height."""
        triangles: list[Floats] = [np.zeros((0, 3, 3))]
        colours: list[Floats] = [np.zeros((0, 3))]
        swatches: dict[Picture, Floats] = {}
        for surface in level_scenery.merge_scenery(self.level):
            tints = level_scenery.face_colours(surface)
            if (texture := surface.paint.texture) and surface.uvs is not None:
                if texture.picture not in swatches:
                    swatches[texture.picture] = _swatch(texture.picture)
                swatch, uvs = swatches[texture.picture], surface.uvs[surface.faces]
                tints = tints * level_scenery.texture_colours(swatch, texture.wraps, uvs)
            triangles.append(surface.vertices[surface.faces])
            colours.append(level_scenery.to_srgb(tints))
        kept = (joined := np.concatenate(triangles))[..., 1].min(axis=1) < below_m
        return Surfaces(joined[kept], np.concatenate(colours)[kept], np.zeros(kept.sum(), bool))

    def _add_scene(self, path: str) -> Node3D:
        holder = Node3D()
        holder.add_child(load(path, PackedScene).instantiate())
        self.add_child(holder)
        return holder


def file_key(file: MapFile) -> tuple[str, str, str]:
    """Name a file's bake. Its digest is only of its bytes, so this adds what it was baked for."""
    return bake_store.FILES, file.digest, repr((BAKED_FOR, placement.METHOD))


def _body(faces: Floats) -> StaticBody3D:
    body, collider, shape = StaticBody3D(), CollisionShape3D(), ConcavePolygonShape3D()
    shape.set_faces(PackedVector3Array(faces.reshape(-1, 3)))
    body.collision_layer, collider.shape = WORLD_LAYER, shape
    body.add_child(collider)
    return body


def _drawn(surface: Surface, material: Material) -> MeshInstance3D:
    columns = {
        Mesh.ARRAY_VERTEX: surface.vertices,
        Mesh.ARRAY_NORMAL: surface.normals,
        Mesh.ARRAY_COLOR: surface.colours,
        Mesh.ARRAY_TEX_UV: surface.uvs,
        Mesh.ARRAY_INDEX: surface.faces[:, ::-1],
    }
    node = MeshInstance3D()
    node.mesh = add_surface(ArrayMesh(), columns)
    node.mesh.surface_set_material(0, material)
    return node


def _swatch(picture: Picture) -> Floats:
    """Return a texture in small, as linear RGB."""
    if (image := decode(picture)) is None:
        return np.ones((1, 1, 3))
    image.convert(Image.FORMAT_RGB8)
    image.resize(_SWATCH_PIXELS, _SWATCH_PIXELS)
    pixels = np.frombuffer(image.get_data(), np.uint8).reshape(_SWATCH_PIXELS, -1, 3)
    return level_scenery.to_linear(pixels / 255)
