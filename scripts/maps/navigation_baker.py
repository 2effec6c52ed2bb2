"""Bakes the engine's navigation a tile at a time, which bounds memory and skips open sea."""

import math
from collections.abc import Callable

import numpy as np

from constrictor.maps.walkways import Grain
from constrictor.shared import body_size
from constrictor_kit.arrays import Floats
from constrictor_kit.geometry import Circle
from godot import (
    AABB,
    NavigationMesh,
    NavigationMeshSourceGeometryData3D,
    NavigationServer3D,
    Node,
    Vector3,
)
from scripts.maps.node_search import solid_csg
from scripts.maps.physics_queries import WORLD_LAYER

LAYER_M = 1 / 16
"""The vertical resolution."""
BORDER_M = 2.0
"""Each tile looks this far past its edges, so that it does not mistake them for ledges."""
HEIGHT_SAMPLE_M = 1.5
HEIGHT_ERROR_M = 0.3


def collider_triangles(scene: Node) -> Floats:
    """Return every static collider as (n, 3, 3) triangles, wound as the navigation baker wants."""
    settings, source = NavigationMesh(), NavigationMeshSourceGeometryData3D()
    settings.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
    settings.geometry_collision_mask = WORLD_LAYER
    # The engine's parser would read CSG back from the renderer, so CSG is hidden from it.
    layers = [(solid, solid.collision_layer) for solid in solid_csg(scene)]
    for solid, _ in layers:
        solid.collision_layer = 0
    # Triangles come out relative to the node given, and the scene's own root may be moved.
    NavigationServer3D.parse_source_geometry_data(settings, source, scene.get_parent())
    for solid, layer in layers:
        solid.collision_layer = layer
        source.add_faces(solid.bake_collision_shape().get_faces(), solid.global_transform)
    triangles: Floats = source.get_vertices().reshape(-1, 3)[source.get_indices().reshape(-1, 3)]
    return triangles


def bake_tiles(
    solids: Floats, area: Circle, water_m: float, grain: Grain, report: Callable[[str], None]
) -> Floats:
    """Return the walkable (n, 3, 3) triangles of every tile, not yet joined."""
    solids = solids[solids[..., 1].max(axis=1) > water_m - body_size.SWIM_DEPTH_M]
    low, high = solids.min(axis=1), solids.max(axis=1)
    size = grain.tile_m
    columns, rows = (
        range(math.floor((at - area.radius_m) / size), math.ceil((at + area.radius_m) / size))
        for at in (area.x, area.z)
    )
    tiles: list[Floats] = [np.zeros((0, 3, 3))]
    for done, row in enumerate(rows):
        report(f"navigation, {100 * done // len(rows)}%")
        north = row * size - BORDER_M
        span = size + 2 * BORDER_M
        strip = np.flatnonzero((high[:, 2] >= north) & (low[:, 2] <= north + span))
        for column in columns:
            west = column * size - BORDER_M
            near = strip[(high[strip, 0] >= west) & (low[strip, 0] <= west + span)]
            tile = Circle(west + span / 2, north + span / 2, size * math.sqrt(0.5))
            if len(near) and area.gap_to(tile) < area.radius_m + tile.radius_m:
                tiles.append(_bake_tile(solids[near], west, north, grain))
    return np.concatenate(tiles)


def _bake_tile(solids: Floats, west_m: float, north_m: float, grain: Grain) -> Floats:
    source = NavigationMeshSourceGeometryData3D()
    source.set_vertices(solids.ravel())
    source.set_indices(np.arange(3 * len(solids), dtype=np.int32))
    bottom, top = math.floor(solids[..., 1].min()) - 1, math.ceil(solids[..., 1].max()) + 3
    span = grain.tile_m + 2 * BORDER_M
    mesh = NavigationMesh()
    mesh.cell_size, mesh.cell_height, mesh.border_size = grain.cell_m, LAYER_M, BORDER_M
    mesh.agent_radius = grain.clearance_m
    mesh.agent_height = math.ceil(body_size.STANDING_HEIGHT_M / LAYER_M) * LAYER_M
    mesh.agent_max_climb = math.floor(body_size.STEP_M / LAYER_M) * LAYER_M
    # A little under what the mover climbs, so that no path lies on the limit.
    mesh.agent_max_slope = math.degrees(math.acos(body_size.WALKABLE_NORMAL_Y)) - 1.5
    mesh.filter_low_hanging_obstacles = mesh.filter_walkable_low_height_spans = True
    mesh.edge_max_error = 1.0
    mesh.detail_sample_distance = HEIGHT_SAMPLE_M / grain.cell_m
    mesh.detail_sample_max_error = HEIGHT_ERROR_M / LAYER_M
    corner = Vector3(west_m, bottom, north_m)
    mesh.filter_baking_aabb = AABB(corner, Vector3(span, top - bottom, span))
    NavigationServer3D.bake_from_source_geometry_data(mesh, source)
    faces = [mesh.get_polygon(index) for index in range(mesh.get_polygon_count())]
    triangles: Floats = mesh.get_vertices().reshape(-1, 3)[np.array(faces, int).reshape(-1, 3)]
    return triangles
