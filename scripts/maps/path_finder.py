"""Paths from the engine's navigation, at a cost that does not grow with the map.

Each patch of the walkways is a navigation region. A route is planned from patch to patch, and only
its first few are searched triangle by triangle.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from constrictor.maps.walkways import Walkways, areas, measure_boxes
from constrictor_kit.arrays import Floats, length
from godot import (
    RID,
    AStar3D,
    NavigationMesh,
    NavigationPathQueryParameters3D,
    NavigationPathQueryResult3D,
    NavigationServer3D,
    PackedVector3Array,
    Vector3,
)

START_REACH_M = 2.5
"""A start further than this from walkable ground has no path."""
LEGS_SEARCHED = 2
"""Each leg spans up to two patches."""
CANDIDATES_MAX = 8


class PathFinder:
    """Run `build` to its end, a step a frame, before asking for paths. Call `free` afterwards."""

    def __init__(self) -> None:
        self._map = NavigationServer3D.map_create()
        NavigationServer3D.map_set_use_edge_connections(self._map, False)
        NavigationServer3D.map_set_use_async_iterations(self._map, False)
        # Corners were welded in the bake. At its default the engine would weld some more.
        NavigationServer3D.map_set_merge_rasterizer_cell_scale(self._map, 0.01)
        self._regions: list[RID] = []
        self._neighbours: list[set[int]] = []
        self._bounds: Floats = np.zeros((0, 2, 3))
        self._routes = AStar3D()
        self._result = NavigationPathQueryResult3D()
        self._query = NavigationPathQueryParameters3D()
        self._query.map = self._map
        self._query.metadata_flags = 0
        self._query.simplify_path, self._query.simplify_epsilon = True, 0.05
        self._query.path_search_max_polygons = 4096

    def build(self, walkways: Walkways) -> Iterator[None]:
        bounds = []
        patches = np.split(walkways.triangles, np.flatnonzero(np.diff(walkways.patches)) + 1)
        for patch, triangles in enumerate(patches):
            used, local = np.unique(triangles, return_inverse=True)
            vertices = walkways.vertices[used]
            self._add_region(vertices, local.reshape(-1, 3).astype(np.int32))
            bounds.append((vertices.min(axis=0), vertices.max(axis=0)))
            self._routes.add_point(patch, Vector3(*_anchor(walkways.vertices[triangles]).tolist()))
            if patch % 200 == 199:
                yield
        self._bounds = np.array(bounds, dtype=np.float64)
        self._link(walkways)
        for region in self._regions:
            NavigationServer3D.region_set_map(region, self._map)
        NavigationServer3D.map_set_active(self._map, True)
        while not NavigationServer3D.map_get_iteration_id(self._map):
            yield

    def free(self) -> None:
        for rid in (*self._regions, self._map):
            NavigationServer3D.free_rid(rid)
        self._regions = []

    def find_path(self, start: Floats, goal: Floats) -> Floats:
        """Towards a far goal this is the first stretch only: ask again near its end."""
        first, gap_m = self._locate(start)
        if gap_m > START_REACH_M:
            return np.zeros((0, 3))
        route = self._routes.get_id_path(first, self._locate(goal)[0], True).tolist() or [first]
        is_far = len(route) > LEGS_SEARCHED + 1
        route = route[: LEGS_SEARCHED + 1]
        patches = set(route).union(*(self._neighbours[patch] for patch in route))
        query = self._query
        query.start_position = Vector3(*start.tolist())
        target = self._routes.get_point_position(route[-1]) if is_far else Vector3(*goal.tolist())
        query.target_position = target
        query.included_regions = [self._regions[patch] for patch in sorted(patches)]
        NavigationServer3D.query_path(query, self._result)
        return np.array(self._result.path, dtype=np.float64).reshape(-1, 3)

    def _add_region(self, vertices: Floats, triangles: Floats) -> None:
        mesh = NavigationMesh()
        mesh.set_vertices(PackedVector3Array(vertices))
        for triangle in triangles:
            mesh.add_polygon(triangle)
        region = NavigationServer3D.region_create()
        self._regions.append(region)
        NavigationServer3D.region_set_use_async_iterations(region, False)
        NavigationServer3D.region_set_use_edge_connections(region, False)
        NavigationServer3D.region_set_navigation_mesh(region, mesh)

    def _link(self, walkways: Walkways) -> None:
        self._neighbours = [set() for _ in self._regions]
        for one, other in walkways.borders.tolist():
            self._neighbours[one].add(other)
            self._neighbours[other].add(one)
        # Joining neighbours to each other as well lets a route run diagonally over the tiles.
        for patch, neighbours in enumerate(self._neighbours):
            for one, other in itertools.combinations(sorted({patch, *neighbours}), 2):
                self._routes.connect_points(one, other)

    def _locate(self, point: Floats) -> tuple[int, float]:
        """Return the nearest patch, and how far away it is."""
        measure_boxes(self._bounds, point.tolist(), gaps_m := np.empty(len(self._bounds)))
        position, best = Vector3(*point.tolist()), (np.inf, 0)
        for _ in range(CANDIDATES_MAX):
            if gaps_m[patch := int(gaps_m.argmin())] >= best[0]:
                break
            gaps_m[patch] = np.inf
            nearest = NavigationServer3D.region_get_closest_point(self._regions[patch], position)
            best = min(best, (nearest.distance_to(position), patch))
        return best[1], best[0]


def _anchor(triangles: Floats) -> Floats:
    """Pick where routes cross a patch: on a large triangle, so outdoors, and near its middle."""
    centres = triangles.mean(axis=1)
    sizes = areas(triangles)
    middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
    gaps_m = np.where(sizes >= sizes.mean(), length(centres - middle), 1e9)
    anchor: Floats = centres[gaps_m.argmin()]
    return anchor
