"""Makes every collider of a map the same solid to feet, bullets, sight and bots.

Physics, rays and the navigation parser agree on closed, static shapes that are only moved, turned
and scaled. Any other collider is replaced here, as the map loads, by such a shape with its
transform applied. A mesh with no inside becomes a sheet that blocks from both sides.
"""

from collections.abc import Generator, Iterator

import numpy as np

from constrictor.core.arrays import unit
from constrictor.maps import meshes, terrain
from constrictor.maps.survey import RADIUS_MAX_M
from constrictor_kit.arrays import Floats
from godot import (
    BoxShape3D,
    CapsuleShape3D,
    ConcavePolygonShape3D,
    ConvexPolygonShape3D,
    CylinderShape3D,
    Engine,
    GridMap,
    HeightMapShape3D,
    Node,
    PackedVector3Array,
    PhysicsBody3D,
    Shape3D,
    SphereShape3D,
    StaticBody3D,
    Transform3D,
    Vector3,
    WorldBoundaryShape3D,
)
from scripts.maps.digest import digest_map
from scripts.maps.node_search import find_all, solid_csg
from scripts.maps.physics_queries import WORLD_LAYER
from scripts.maps.play_area import PlayArea
from scripts.maps.terrain import corners_of
from scripts.maps.transforms import axes_of, transformed

_ROUND = (SphereShape3D, CapsuleShape3D, CylinderShape3D)
_BOUNDARY_MARGIN_M = 10.0


def add_map(parent: Node, scene: Node) -> Generator[None, None, str]:
    """Put a map in the tree and in physics, over a few frames. Return its digest."""
    # Disabled bodies stay out of physics, which would complain of what is about to be replaced.
    mode, scene.process_mode = scene.process_mode, Node.PROCESS_MODE_DISABLED
    parent.add_child(scene)
    yield from wait_for_colliders()
    digest = digest_map(scene)
    yield
    StandIns(scene).replace_the_odd()
    scene.process_mode = mode
    yield from wait_for_colliders()
    return digest


def wait_for_colliders() -> Iterator[None]:
    """CSG builds its collider at the end of a frame, and physics takes it in on its next step."""
    yield
    frame = Engine.get_physics_frames()
    while Engine.get_physics_frames() == frame:
        yield


class StandIns:
    def __init__(self, scene: Node) -> None:
        self._scene, self._made = scene, list[Shape3D]()
        self._sheets: dict[int, bool] = {}

    def replace_the_odd(self) -> None:
        for body in find_all(self._scene, PhysicsBody3D):
            if body.collision_layer & WORLD_LAYER:
                self._mend_body(body)
        for solid in solid_csg(self._scene):
            if not _is_plain(solid.global_transform):
                self._stand_in(solid.bake_collision_shape(), solid.global_transform)
                solid.use_collision = False
        for grid in find_all(self._scene, GridMap):
            if grid.mesh_library and grid.collision_layer & WORLD_LAYER:
                self._mend_grid(grid)
        if self._made:
            body = StaticBody3D()
            body.name, body.top_level, body.collision_layer = "StandIns", True, WORLD_LAYER
            for shape in self._made:
                body.shape_owner_add_shape(body.create_shape_owner(body), shape)
            self._scene.add_child(body)

    def _mend_body(self, body: PhysicsBody3D) -> None:
        """A body that could move is fixed where it was left: no server would simulate it."""
        is_static, placement = isinstance(body, StaticBody3D), body.global_transform
        for owner in body.get_shape_owners().tolist():
            if body.is_shape_owner_disabled(owner):
                continue
            local = body.shape_owner_get_transform(owner)
            count = body.shape_owner_get_shape_count(owner)
            shapes = [body.shape_owner_get_shape(owner, index) for index in range(count)]
            if not is_static or any(self._is_odd(shape, placement, local) for shape in shapes):
                for shape in shapes:
                    self._stand_in(shape, placement * local)
                body.shape_owner_set_disabled(owner, True)
        if not is_static:
            body.process_mode = Node.PROCESS_MODE_DISABLED

    def _mend_grid(self, grid: GridMap) -> None:
        parts, scale = [], Vector3.ONE * grid.cell_scale
        for cell in grid.get_used_cells():
            turn = grid.get_cell_item_basis(cell)
            place = Transform3D(turn.scaled(scale), grid.map_to_local(cell))
            pairs = grid.mesh_library.get_item_shapes(grid.get_cell_item(cell))
            parts += [(s, place * local) for s, local in zip(pairs[::2], pairs[1::2], strict=True)]
        placement = grid.global_transform
        if any(self._is_odd(shape, placement, local) for shape, local in parts):
            for shape, local in parts:
                self._stand_in(shape, placement * local)
            grid.collision_layer = 0

    def _is_odd(self, shape: Shape3D, placement: Transform3D, local: Transform3D) -> bool:
        is_round, whole = isinstance(shape, _ROUND), placement * local
        if isinstance(shape, WorldBoundaryShape3D) or self._is_sheet(shape):
            return True
        if isinstance(shape, HeightMapShape3D) and whole.basis.y.normalized().y < 0.999:
            return True
        return not all(_is_plain(each, is_round) for each in (placement, local, whole))

    def _is_sheet(self, shape: Shape3D) -> bool:
        if not isinstance(shape, ConcavePolygonShape3D):
            return False
        if (key := shape.get_instance_id()) not in self._sheets:
            faces = shape.get_faces().reshape(-1, 3, 3)
            is_open = len(faces) > 0 and not meshes.has_inside(faces)
            self._sheets[key] = shape.backface_collision or is_open
        return self._sheets[key]

    def _stand_in(self, shape: Shape3D, transform: Transform3D) -> None:
        handedness = np.linalg.det(axes_of(transform))
        if not handedness:
            return  # Flattened to nothing.
        if isinstance(shape, ConcavePolygonShape3D):
            faces = transformed(shape.get_faces().reshape(-1, 3, 3), transform)
            self._add_mesh(faces if handedness > 0 else faces[:, ::-1], self._is_sheet(shape))
        elif isinstance(shape, HeightMapShape3D):
            faces = terrain.facets(corners_of(shape, transform))
            self._add_mesh(faces[np.isfinite(faces).all(axis=(1, 2))], is_sheet=True)  # No holes.
        elif isinstance(shape, WorldBoundaryShape3D):
            self._add_hull(self._slab(shape, transform))
        elif (points := _hull_points(shape)) is not None:
            self._add_hull(transformed(points, transform))

    def _slab(self, shape: WorldBoundaryShape3D, transform: Transform3D) -> Floats:
        area = next(iter(find_all(self._scene, PlayArea)), None)
        centre = np.array(tuple(area.global_position)) if area else np.zeros(3)
        radius_m = min(area.radius_m, RADIUS_MAX_M) if area else RADIUS_MAX_M
        plane = transform * shape.plane
        point, normal = np.array(tuple(plane.get_center())), unit(np.array(tuple(plane.normal)))
        return meshes.slab_corners(point, normal, centre, radius_m + _BOUNDARY_MARGIN_M)

    def _add_mesh(self, faces: Floats, is_sheet: bool) -> None:
        if is_sheet:
            faces = np.concatenate([faces, faces[:, ::-1]])
        if len(faces):
            self._made.append(mesh := ConcavePolygonShape3D())
            mesh.set_faces(PackedVector3Array(faces.reshape(-1, 3)))

    def _add_hull(self, points: Floats) -> None:
        self._made.append(hull := ConvexPolygonShape3D())
        hull.points = PackedVector3Array(points)


def _is_plain(transform: Transform3D, is_round: bool = False) -> bool:
    """The engine's own tests settle the usual case, of thousands of shapes, quickly."""
    basis = transform.basis
    is_usual = basis.is_conformal() and basis.determinant() > 0
    return is_usual or meshes.is_plain(axes_of(transform), is_round=is_round)


def _hull_points(shape: Shape3D) -> Floats | None:
    match shape:
        case BoxShape3D():
            return meshes.box_corners(np.array(tuple(shape.size)))
        case SphereShape3D():
            return meshes.capsule_points(shape.radius, 2 * shape.radius)
        case CapsuleShape3D():
            return meshes.capsule_points(shape.radius, shape.height)
        case CylinderShape3D():
            return meshes.cylinder_points(shape.radius, shape.height)
        case ConvexPolygonShape3D() if len(shape.points):
            return np.asarray(shape.points, float)
    return None
