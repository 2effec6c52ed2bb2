"""The minimap and the full map: north is up, and a shader draws the circles and the lines."""

from addons.constrictor_kit.zone_ring import ZoneRing
from constrictor.client.view import View
from constrictor.interface.landmarks import landmarks, way_to_safety
from constrictor.shared import body
from constrictor.world.layout import Layout
from godot import (
    MOUSE_BUTTON_LEFT,
    Control,
    InputEvent,
    InputEventMouseButton,
    Label,
    Texture2D,
    Vector2,
    Vector3,
    exposed,
    onready,
    signal,
)
from scripts.interface.hud.markers import Markers, Pin
from scripts.interface.hud.style import Style
from scripts.interface.hud.uniforms import Uniforms

_NO_CIRCLE = (0.0, 0.0, -1.0)
_NO_LINE = (0.0, 0.0, 0.0, 0.0)
_EDGE_SHARE = 0.46
_PIN_EVERY_US = 60_000


@exposed
class MapView(ZoneRing):
    """With a `span_m` of 0 it shows the whole map, with its places' names."""

    marked = signal("x", "z")

    driven = True
    shows_idle_circle = False

    _markers = onready("Markers", Markers)

    def _ready(self) -> None:
        super()._ready()
        self._uniforms = Uniforms(self)
        self._window, self._pinned_us = (0.0, 0.0, 1.0), -_PIN_EVERY_US

    def restyle(self, style: Style) -> None:
        self.colour = style.colour("zone")
        for role in ("next_zone", "hill", "own"):
            self._uniforms.material.set_shader_parameter(f"{role}_colour", style.colour(role))

    def begin(self, layout: Layout, terrain: Texture2D) -> None:
        area = layout.play_area
        self._uniforms.material.set_shader_parameter("terrain", terrain)
        self._uniforms.set(area=area)
        names = self.get_node_as("Places", Control)
        for old in names.get_children():
            old.free()
        for place in () if self.span_m else layout.places:
            label = self.get_node_as("PlaceName", Label).duplicate()
            assert isinstance(label, Label)
            label.text, label.visible = place.name, True
            label.anchor_left = label.anchor_right = (
                place.area.x - area.x
            ) / area.radius_m / 2 + 0.5
            label.anchor_top = label.anchor_bottom = (
                place.area.z - area.z
            ) / area.radius_m / 2 + 0.5
            names.add_child(label)

    def present(self, view: View, yaw_rad: float, style: Style) -> None:
        (x, _, z), zone, flight = view.position.tolist(), self.zone.shrink, view.flight
        centre_x, centre_z, span_m = self._window = self._frame(view, x, z)
        safety = zone and way_to_safety(zone.target, x, z)
        is_flying = flight and view.now_us < flight.end_us
        hill = view.hills[0] if view.hills else None
        self.redraw(Vector3(*self._window), Vector3(x, z, yaw_rad))
        self._uniforms.set(
            hill=(*hill.centre[::2], hill.radius_m) if hill else _NO_CIRCLE,
            route=(*flight.origin[::2], *flight.target[::2]) if flight and is_flying else _NO_LINE,
            way=(x, z, *safety) if safety else _NO_LINE,
        )
        # A marker moves a pixel in several frames.
        if 0 < view.now_us - self._pinned_us < _PIN_EVERY_US:
            return
        self._pinned_us = view.now_us
        pins: list[Pin] = []
        side = self.size.x
        for kind, (east, _, south), _ in landmarks(view):
            if kind != "zone":
                across, down = (east - centre_x) / span_m, (south - centre_z) / span_m
                beyond = max(abs(across) / _EDGE_SHARE, abs(down) / _EDGE_SHARE, 1)
                left, top = (across / beyond + 0.5) * side, (down / beyond + 0.5) * side
                pins.append((round(left), round(top), kind, ""))
        self._markers.place(pins, style)

    def _frame(self, view: View, x: float, z: float) -> tuple[float, float, float]:
        area = view.layout.play_area
        if not self.span_m or view.body["stance"] == body.IN_PLANE:
            return area.x, area.z, 2 * area.radius_m
        is_aloft = view.body["stance"] in (body.SKYDIVING, body.PARACHUTING)
        return x, z, min(self.span_m * (2 if is_aloft else 1), 1.3 * area.radius_m)

    def _gui_input(self, event: InputEvent) -> None:
        is_click = isinstance(event, InputEventMouseButton) and event.is_pressed()
        if is_click and event.get("button_index") == MOUSE_BUTTON_LEFT:
            x, z, span_m = self._window
            east_m, south_m = (event.get("position") / self.size - Vector2(0.5, 0.5)) * span_m
            self.marked.emit(x + east_m, z + south_m)
