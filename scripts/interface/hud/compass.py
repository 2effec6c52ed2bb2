"""The compass strip. Its scale is drawn once, and a shader slides and fades it."""

from constrictor.client.view import View
from constrictor.interface.landmarks import Landmark
from constrictor_kit import compass
from godot import HORIZONTAL_ALIGNMENT_CENTER, Control, Label, Rect2, Vector2, export, exposed
from scripts.interface.hud.markers import Markers, Pin
from scripts.interface.hud.style import Style
from scripts.interface.hud.uniforms import Uniforms

_LABEL_WIDTH = 60


@exposed
class Compass(Control):
    span_deg = export(float, default=130.0, range=(60, 180))

    def _ready(self) -> None:
        self._uniforms = Uniforms(self)
        self._reading = self.get_node_as("Reading", Label)
        self._markers = self.get_node_as("Markers", Markers)

    def present(self, view: View, yaw_rad: float, marks: list[Landmark], style: Style) -> None:
        heading, width = compass.heading_deg(yaw_rad), self.size.x
        per_degree, edge_deg = width / self.span_deg, self.span_deg / 2
        self._uniforms.set(slide=heading * per_degree, width=width)
        self._reading.text = compass.reading(heading)
        x, _, z = view.position.tolist()
        pins: list[Pin] = []
        for kind, (east, _, south), _ in marks:
            turn = compass.turn_deg(heading, compass.bearing_deg(east - x, south - z))
            # What lies beyond the strip waits at the end that one should turn toward.
            turn = edge_deg if turn > edge_deg else -edge_deg if turn < -edge_deg else turn
            pins.append((round(width / 2 + turn * per_degree), 0, kind, ""))
        self._markers.place(pins, style)

    def _draw(self) -> None:
        """From -90 to 450 degrees, so that the strip is whole on both sides of north."""
        ink, shadow = (self.get_theme_color(name, "Compass") for name in ("ink", "shadow"))
        font = self.get_theme_font("font", "Compass")
        for degrees in range(-90, 451, 5):
            x = self.size.x * (0.5 + degrees / self.span_deg)
            tick = Rect2(x - 0.75, 0, 1.5, 4 if degrees % 15 else 9)
            self.draw_rect(tick, ink)
            if degrees % 15 == 0:
                rank = "degrees" if degrees % 45 else "between" if degrees % 90 else "cardinal"
                size, corner = self.get_theme_font_size(rank, "Compass"), x - _LABEL_WIDTH / 2
                at, text = Vector2(corner, 20 + size * 0.36), compass.tick_label(degrees)
                line = (font, at, text, HORIZONTAL_ALIGNMENT_CENTER, _LABEL_WIDTH, size)
                self.draw_string_outline(*line, 4, shadow)
                self.draw_string(*line, ink)
