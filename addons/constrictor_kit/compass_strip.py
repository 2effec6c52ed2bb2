"""A compass strip. Its scale is drawn once, and a shader slides and fades it."""

from typing import Any

from addons.constrictor_kit.cameras import current_camera, yaw_of
from addons.constrictor_kit.editing import every_moment, grey_out, rest_in_editor
from constrictor_kit import compass
from godot import (
    HORIZONTAL_ALIGNMENT_CENTER,
    Camera3D,
    Color,
    Control,
    Node,
    Node3D,
    Rect2,
    ResourceLoader,
    Shader,
    ShaderMaterial,
    Vector2,
    export,
    export_group,
    exposed,
)

_THEME_TYPE = "Compass"
_COLOURS = {
    "ink": Color(1, 1, 1),
    "shadow": Color(0.05, 0.08, 0.16, 0.55),
    "marker": Color(1, 0.8, 0.25),
}
_FONT_SIZES = {"cardinal": 20, "between": 15, "degrees": 12}
_LABEL_WIDTH = 120
_SIZE_MIN = Vector2(300, 54)
_MARKER_Y = 40


@exposed(global_name=True, icon="icons/compass_strip.svg", tool=True)
class CompassStrip(Control):
    """Shows a camera's heading, and the bearing of each Node3D in a group. North is -Z.

    A marker's metadata `compass_colour` and `compass_label` are used if it has them. The theme
    type Compass may give the colours ink, shadow and marker, a font, and the font sizes cardinal,
    between and degrees.
    """

    camera = export(Camera3D)
    """Whose heading to show. If empty, the current camera."""
    marker_group = export(str, default="compass_markers")
    """The visible Node3Ds in this group are shown. One that is off the strip waits at its end."""
    driven = export(bool, default=False)
    """Your script calls `redraw`. Set this before it enters the tree."""

    export_group("Look")
    span_deg = export(float, default=130.0, range=(60, 180, 1, "degrees"))
    """How much of the horizon the strip covers."""
    shows_backing = export(bool, default=True)
    """Draw the shade behind the scale, and the heading under it."""

    def __init__(self) -> None:
        self._heading = self._drawn_span_deg = 0.0
        self._scale: Control | None = None
        self._slider = ShaderMaterial()
        self._pins: list[tuple[float, Color, str]] = []

    def get_heading(self) -> float:
        """Return degrees clockwise from north."""
        return self._heading

    def get_marker_offsets(self) -> list[float]:
        """Return where each marker is drawn, in pixels from the left."""
        return [x for x, _, _ in self._pins]

    def face(self, yaw_rad: float) -> None:
        """Turn the scale. `redraw` does so from a camera."""
        heading, self._heading = self._heading, compass.heading_deg(yaw_rad)
        if self.span_deg != self._drawn_span_deg:
            self._redraw_scale()
        if heading != self._heading:
            self._slider.set_shader_parameter("slide", self._heading / self.span_deg)

    def offset_of(self, east_m: float, south_m: float) -> float:
        """Return where a direction lies on the strip, in pixels from the left."""
        bearing = compass.bearing_deg(east_m, south_m)
        return compass.strip_offset(self._heading, bearing, self.span_deg, self.size.x)

    def _ready(self) -> None:
        if rest_in_editor(self):
            every_moment(self, lambda: self.face(0.0))
        elif self.driven:
            self.set_process(False)
        shader = ResourceLoader.load("res://addons/constrictor_kit/compass.gdshader")
        assert isinstance(shader, Shader)
        self._slider.shader, self._scale = shader, Control()
        self._scale.material, self._scale.mouse_filter = self._slider, Control.MOUSE_FILTER_IGNORE
        self._scale.draw.connect(self._draw_scale)
        self.add_child(self._scale, False, Node.INTERNAL_MODE_FRONT)
        self.resized.connect(self._redraw_scale)
        self.theme_changed.connect(self._redraw_scale)

    def _get_minimum_size(self) -> Vector2:
        return _SIZE_MIN

    def _has_point(self, point: Vector2) -> bool:
        return False  # Or it would swallow the clicks of whoever aims through it.

    def _process(self, delta: float) -> None:
        camera = self.camera or current_camera(self)
        if camera and camera.is_inside_tree() and self.is_visible_in_tree():
            self.redraw(camera)

    def redraw(self, camera: Camera3D) -> None:
        """Show a camera's heading, and the markers' bearings from it."""
        heading, pins = self._heading, self._pins
        self.face(yaw_of(camera))
        self._pins = []
        for node in self.get_tree().get_nodes_in_group(self.marker_group):
            if isinstance(node, Node3D) and node.is_visible_in_tree():
                east_m, _, south_m = node.global_position - camera.global_position
                colour = node.get_meta("compass_colour", self._colour("marker"))
                label = str(node.get_meta("compass_label", ""))
                self._pins.append((self.offset_of(east_m, south_m), Color(colour), label))
        if self._pins != pins or (self.shows_backing and self._heading != heading):
            self.queue_redraw()

    def _validate_property(self, info: dict[str, Any]) -> None:
        if self.driven:
            grey_out(info, "camera")

    def _draw_backing(self, shadow: Color) -> None:
        width = self.size.x
        clear = Color(shadow, 0.0)
        for end, inner in ((0.0, 0.18 * width), (width, 0.82 * width)):
            corners = [Vector2(end, 0), Vector2(inner, 0), Vector2(inner, 33), Vector2(end, 33)]
            self.draw_polygon(corners, [clear, shadow, shadow, clear])
        self.draw_rect(Rect2(0.18 * width, 0, 0.64 * width, 33), shadow)
        self._write(self, Vector2(width / 2, 44), compass.reading(self._heading), "between")

    def _draw(self) -> None:
        shadow = self._colour("shadow")
        if self.shows_backing:
            self._draw_backing(shadow)
        for x, colour, label in self._pins:
            self.draw_circle(Vector2(x, _MARKER_Y - 8), 6.5, shadow, True, -1.0, True)
            self.draw_circle(Vector2(x, _MARKER_Y - 8), 4.5, colour, True, -1.0, True)
            self._write(self, Vector2(x, _MARKER_Y + 20), label, "degrees")

    def _redraw_scale(self) -> None:
        if self._scale:
            self._scale.queue_redraw()

    def _draw_scale(self) -> None:
        """From -90 to 450 degrees, so that the strip is whole on both sides of north."""
        assert self._scale is not None
        self._drawn_span_deg = self.span_deg
        self._slider.set_shader_parameter("width", max(self.size.x, 1.0))
        self._slider.set_shader_parameter("slide", self._heading / self.span_deg)
        for degrees in range(-90, 451, 5):
            x = self.size.x * (0.5 + degrees / self.span_deg)
            tick = Rect2(x - 0.75, 0, 1.5, 4 if degrees % 15 else 9)
            self._scale.draw_rect(tick, self._colour("ink"))
            if degrees % 15 == 0:
                rank = "degrees" if degrees % 45 else "between" if degrees % 90 else "cardinal"
                self._write(self._scale, Vector2(x, 20), compass.tick_label(degrees), rank)

    def _write(self, canvas: Control, middle: Vector2, text: str, rank: str) -> None:
        font = self.get_theme_font("font", _THEME_TYPE)
        size = self.get_theme_font_size(rank, _THEME_TYPE)
        if size == self.get_theme_default_font_size():  # A theme answers so for any name.
            size = _FONT_SIZES[rank]
        corner = middle + Vector2(-_LABEL_WIDTH / 2, size * 0.36)
        line = (font, corner, text, HORIZONTAL_ALIGNMENT_CENTER, _LABEL_WIDTH, size)
        canvas.draw_string_outline(*line, 4, self._colour("shadow"))
        canvas.draw_string(*line, self._colour("ink"))

    def _colour(self, name: str) -> Color:
        is_themed = self.has_theme_color(name, _THEME_TYPE)
        return self.get_theme_color(name, _THEME_TYPE) if is_themed else _COLOURS[name]

    def _get_configuration_warnings(self) -> list[str]:
        return [] if self.marker_group else ["marker_group is empty, so it shows no markers."]
