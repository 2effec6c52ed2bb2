"""Collects what a map looks like, as coloured triangles for its minimap."""

import numpy as np

from constrictor.maps import terrain
from constrictor.maps.minimap import Surfaces
from constrictor_kit.arrays import Floats
from godot import (
    BaseMaterial3D,
    CSGShape3D,
    GridMap,
    Material,
    Mesh,
    MeshInstance3D,
    Node,
    Node3D,
    ShaderMaterial,
    Transform3D,
)
from scripts.maps.mesh_arrays import faces_of
from scripts.maps.node_search import find_all
from scripts.maps.terrain import Terrain
from scripts.maps.transforms import transformed

OFF_MINIMAP = "off_minimap"
"""The group of meshes to leave out, such as water, clouds or a ceiling."""
UNPAINTED = 0.7


def gather_surfaces(scene: Node) -> Surfaces:
    parts: list[tuple[Floats, Floats]] = [(np.zeros((0, 3, 3)), np.zeros((0, 3)))]
    for node in find_all(scene, Terrain):
        facets = terrain.facets(node.points())
        parts.append((facets, terrain.corner_colours(facets).mean(axis=1)))
    terrain_count = sum(len(triangles) for triangles, _ in parts)
    known: dict[tuple[int, int, int], tuple[Floats, Floats]] = {}
    for mesh, transform, materials in drawn_meshes(scene):
        for surface, material in enumerate(materials):
            key = (mesh.get_instance_id(), surface, material.get_instance_id() if material else 0)
            if key not in known:
                known[key] = _read_surface(mesh, surface, material)
            parts.append((transformed(known[key][0], transform), known[key][1]))
    triangles, colours = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return Surfaces(triangles, colours, np.arange(len(triangles)) < terrain_count)


def drawn_meshes(
    scene: Node, *, with_roofs: bool = False
) -> list[tuple[Mesh, Transform3D, list[Material | None]]]:
    """`with_roofs` adds what is off the minimap, unless a shader draws it, as one does the sea."""

    def is_wanted(node: Node3D, materials: list[Material | None]) -> bool:
        is_shaded = any(isinstance(material, ShaderMaterial) for material in materials)
        is_left_out = node.is_in_group(OFF_MINIMAP) and (is_shaded or not with_roofs)
        return bool(materials) and not is_left_out

    found: list[tuple[Mesh, Transform3D, list[Material | None]]] = []
    materials: list[Material | None]
    for node in find_all(scene, MeshInstance3D):
        if node.mesh and node.is_visible_in_tree():
            materials = [node.get_active_material(i) for i in range(node.mesh.get_surface_count())]
            found += [(node.mesh, node.global_transform, materials)] * is_wanted(node, materials)
    makers: list[CSGShape3D | GridMap] = [*find_all(scene, CSGShape3D), *find_all(scene, GridMap)]
    for built in makers:
        if built.is_visible_in_tree():
            pairs, override = built.get_meshes(), built.get("material_override")
            for local, mesh in zip(pairs[::2], pairs[1::2], strict=True):
                surfaces = range(mesh.get_surface_count() if mesh else 0)
                materials = [override or mesh.surface_get_material(i) for i in surfaces]
                if is_wanted(built, materials):
                    found.append((mesh, built.global_transform * local, materials))
    return found


def _read_surface(mesh: Mesh, surface: int, material: Material | None) -> tuple[Floats, Floats]:
    arrays = mesh.surface_get_arrays(surface)
    vertices, faces = arrays[Mesh.ARRAY_VERTEX], faces_of(arrays)
    colours = np.full((len(faces), 3), 1.0 if isinstance(material, BaseMaterial3D) else UNPAINTED)
    if (painted := arrays[Mesh.ARRAY_COLOR]) is not None:
        colours = painted[faces, :3].mean(axis=1)
    if isinstance(material, BaseMaterial3D):
        colours = colours * tuple(material.albedo_color)[:3] * _texture_colour(material)
    return vertices[faces], colours


def _texture_colour(material: BaseMaterial3D) -> Floats:
    """Average a sample of the texture's pixels."""
    image = material.albedo_texture.get_image() if material.albedo_texture else None
    if image is None or image.is_empty() or (image.is_compressed() and image.decompress()):
        return np.ones(3)
    width, height = image.get_width(), image.get_height()
    samples = [image.get_pixel(x * width // 7, y * height // 7) for x, y in np.ndindex(7, 7)]
    mean: Floats = np.mean([tuple(colour)[:3] for colour in samples], axis=0)
    return mean
