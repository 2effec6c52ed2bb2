"""Draws a height map collider, so that the ground one sees is the ground one stands on."""

import numpy as np

from constrictor.maps import terrain
from constrictor_kit.arrays import Floats
from godot import (
    ArrayMesh,
    CollisionShape3D,
    Engine,
    HeightMapShape3D,
    Image,
    ImageTexture,
    Mesh,
    MeshInstance3D,
    Node,
    Shader,
    ShaderMaterial,
    Transform3D,
    Vector4,
    exposed,
    load,
)
from scripts.maps.ground_paint import GroundPaint
from scripts.maps.mesh_arrays import add_surface
from scripts.maps.node_search import find_all
from scripts.maps.transforms import transformed

SHADER = "res://scenes/maps/look/terrain.gdshader"
CHUNK_CELLS = 45


@exposed(tool=True)
class Terrain(CollisionShape3D):
    """Give it a HeightMapShape3D. Any GroundPaint under the same body is painted on it."""

    _chunks: tuple[MeshInstance3D, ...] = ()
    material: ShaderMaterial | None = None

    def _ready(self) -> None:
        if Engine.is_editor_hint():
            self.redraw()
            if self.shape is not None:
                self.shape.changed.connect(self.redraw)

    def _get_configuration_warnings(self) -> list[str]:
        return [] if isinstance(self.shape, HeightMapShape3D) else ["Needs a HeightMapShape3D."]

    def points(self) -> Floats:
        """Return the (rows, columns, 3) corners of the grid, in the map's space."""
        if not isinstance(shape := self.shape, HeightMapShape3D):
            return np.zeros((1, 1, 3))
        return corners_of(shape, self.global_transform)

    def strokes(self) -> list[terrain.Stroke]:
        return [paint.stroke() for paint in find_all(self.get_parent(), GroundPaint)]

    def redraw(self) -> None:
        for chunk in self._chunks:
            chunk.queue_free()
        self.material = ShaderMaterial()
        self.material.shader = load(SHADER, Shader)
        self._chunks = tuple(map(self._add_chunk, terrain.tiles(self.points(), CHUNK_CELLS)))
        self.repaint()

    def repaint(self) -> None:
        if self.material is None:
            return
        corners, texel_m = self.points()[..., ::2], terrain.PAINT_TEXEL_M
        low, high = corners.min(axis=(0, 1)).tolist(), corners.max(axis=(0, 1)).tolist()
        x, z = (np.arange(a, b + texel_m, texel_m) for a, b in zip(low, high, strict=True))
        pixels = terrain.paint(self.strokes(), x + texel_m / 2, z + texel_m / 2).tobytes()
        image = Image.create_from_data(len(x), len(z), False, Image.FORMAT_RGBA8, pixels)
        bounds = Vector4(low[0], low[1], len(x) * texel_m, len(z) * texel_m)
        self.material.set_shader_parameter("paint", ImageTexture.create_from_image(image))
        self.material.set_shader_parameter("paint_bounds", bounds)

    def _add_chunk(self, tile: Floats) -> MeshInstance3D:
        chunk = MeshInstance3D()
        chunk.mesh, chunk.material_override = _mesh(terrain.facets(tile)), self.material
        chunk.top_level = True
        self.add_child(chunk, False, Node.INTERNAL_MODE_BACK)
        return chunk


def corners_of(shape: HeightMapShape3D, transform: Transform3D) -> Floats:
    heights = np.reshape(shape.map_data, (shape.map_depth, shape.map_width))
    return transformed(terrain.grid(heights), transform)


def _mesh(triangles: Floats) -> ArrayMesh:
    colours = np.insert(terrain.corner_colours(triangles).reshape(-1, 3), 3, 1, axis=1)
    columns = {
        Mesh.ARRAY_VERTEX: triangles.reshape(-1, 3),
        Mesh.ARRAY_NORMAL: terrain.facet_normals(triangles).repeat(3, 0),
        Mesh.ARRAY_COLOR: colours,
    }
    return add_surface(ArrayMesh(), columns)
