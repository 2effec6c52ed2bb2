"""Draws the previews: lines and dots of a fixed size on screen, so that they read at any zoom."""

import functools

import numpy as np

from constrictor_kit.arrays import Floats
from godot import (
    ArrayMesh,
    BaseMaterial3D,
    Color,
    GeometryInstance3D,
    Label3D,
    Material,
    Mesh,
    MeshInstance3D,
    Node,
    Node3D,
    PackedColorArray,
    PackedFloat32Array,
    PackedVector2Array,
    PackedVector3Array,
    ResourceLoader,
    Shader,
    ShaderMaterial,
    StandardMaterial3D,
    Vector3,
)

Rgba = tuple[float, float, float, float]

_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)], float)
"""A stroke's two triangles: which end, and which side."""
_CULL_MARGIN_M = 100.0


def flat_material(colour: Color) -> StandardMaterial3D:
    material = StandardMaterial3D()
    material.albedo_color, material.disable_fog = colour, True
    material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
    return material


class Sketch:
    """Collects shapes in global coordinates, and shows them over everything else.

    Its nodes are internal children of `host`, so the scene neither lists nor saves them.
    """

    def __init__(self, host: Node3D) -> None:
        self.node = MeshInstance3D()
        self.node.top_level, self.node.extra_cull_margin = True, _CULL_MARGIN_M
        self.node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
        host.add_child(self.node, False, Node.INTERNAL_MODE_BACK)
        self._strokes: list[Floats] = []
        self._faces: list[Floats] = []
        self._label = label = Label3D()
        label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
        label.fixed_size = label.no_depth_test = True
        label.pixel_size, label.offset = 0.0011, label.offset.UP * -40
        label.render_priority, label.outline_render_priority = 13, 12
        self.node.add_child(label)
        self._words = ""

    def lines(self, starts: Floats, ends: Floats, colour: Rgba, width_px: float) -> None:
        looks = np.tile([*colour, width_px], (len(starts), 1))
        self._strokes.append(np.hstack([starts, ends, looks]))

    def dots(self, points: Floats, colour: Rgba, width_px: float) -> None:
        self.lines(points, points, colour, width_px)

    def triangles(self, corners: Floats, colours: Floats) -> None:
        """Take three rows of (n, 3) positions and of (n, 4) colours for each."""
        self._faces.append(np.hstack([corners, colours]))

    def text(self, point: Floats, words: str, colour: Rgba) -> None:
        """A picture has one caption."""
        self._words, self._label.position = words, Vector3(*point.tolist())
        self._label.modulate = Color(*colour)

    def show(self) -> None:
        """Replace the picture by what has been added since the last call."""
        mesh = ArrayMesh()
        if len(faces := np.concatenate([np.zeros((0, 7)), *self._faces])):
            _add_surface(mesh, _arrays(faces[:, :3], faces[:, 3:]), 0, self._face_material)
        if len(strokes := np.concatenate([np.zeros((0, 11)), *self._strokes])):
            self._add_strokes(mesh, strokes)
        self.node.mesh, self._label.text = mesh, self._words
        self._strokes, self._faces, self._words = [], [], ""

    def _add_strokes(self, mesh: ArrayMesh, strokes: Floats) -> None:
        rows, corners = np.repeat(strokes, 6, axis=0), np.tile(_CORNERS, (len(strokes), 1))
        is_end = corners[:, :1] > 0
        arrays = _arrays(np.where(is_end, rows[:, 3:6], rows[:, :3]), rows[:, 6:10])
        others = np.hstack([np.where(is_end, rows[:, :3], rows[:, 3:6]), rows[:, 10:]])
        arrays[Mesh.ARRAY_TEX_UV] = PackedVector2Array(corners)
        arrays[Mesh.ARRAY_CUSTOM0] = PackedFloat32Array(others.ravel())
        layout = Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
        _add_surface(mesh, arrays, layout, self._stroke_material)

    @functools.cached_property
    def _stroke_material(self) -> Material:
        material = ShaderMaterial()
        shader = ResourceLoader.load("res://addons/constrictor_kit/sketch.gdshader")
        assert isinstance(shader, Shader)
        material.shader, material.render_priority = shader, 11
        return material

    @functools.cached_property
    def _face_material(self) -> Material:
        material = flat_material(Color(1, 1, 1))
        material.vertex_color_use_as_albedo = material.vertex_color_is_srgb = True
        material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
        material.cull_mode = BaseMaterial3D.CULL_DISABLED
        material.no_depth_test, material.render_priority = True, 10
        return material


def _arrays(positions: Floats, colours: Floats) -> list[object]:
    arrays: list[object] = [None] * Mesh.ARRAY_MAX
    arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(positions)
    arrays[Mesh.ARRAY_COLOR] = PackedColorArray(colours)
    return arrays


def _add_surface(mesh: ArrayMesh, arrays: list[object], layout: int, material: Material) -> None:
    mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, layout)
    mesh.surface_set_material(mesh.get_surface_count() - 1, material)
