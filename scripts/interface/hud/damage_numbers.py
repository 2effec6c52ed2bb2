"""Draws the damage that the subject deals, and the breaking of anyone's armour."""

from constrictor.client.view import Effect, View, ViewEvent
from constrictor.interface.damage_numbers import DamageTally
from constrictor.wire import packets
from godot import (
    HORIZONTAL_ALIGNMENT_LEFT,
    Camera3D,
    Color,
    Control,
    Rect2,
    Vector2,
    Vector3,
    exposed,
)
from scripts.interface.hud.style import PLAIN, Style

BROKEN_S = 1.2
_BESIDE = Vector2(34, -18)
"""Up and to the right, so that a number never covers the head that is being aimed at."""
_RISE, _SIZE = 22, 22
_ARMOUR = Color(0.35, 0.75, 1)


@exposed
class DamageNumbers(Control):
    def _ready(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._tally, self._own_broken_s = DamageTally(), 0.0
        self._drawn: list[tuple[Vector2, str, Color, bool]] = []
        self.queue_redraw()

    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        if isinstance(event, Effect):
            self._tally.hear(event, view)
            if event.kind == packets.ARMOUR_BROKEN and event.player == view.subject:
                self._own_broken_s = BROKEN_S

    def animate(self, view: View, camera: Camera3D, style: Style, delta: float) -> None:
        shown = self._tally.shown(view.now_us)
        if not (shown or self._drawn or self._own_broken_s):
            return
        middle, self._drawn = self.size / 2, []
        for number, age in shown:
            head = number.feet and Vector3(*number.feet) + Vector3(0, 1.6, 0)
            in_view = head is not None and camera.is_position_in_frustum(head)
            at = camera.unproject_position(head) if head is not None and in_view else middle
            colour = style.colour("own") if number.is_headshot else PLAIN
            text = str(number.amount) if style.settings.damage_numbers else ""
            place, alpha = at + _BESIDE - Vector2(0, _RISE * age), min(3 - 3 * age, 1)
            self._drawn.append((place, text, Color(colour, alpha), number.broke_armour))
        if self._own_broken_s:
            self._own_broken_s = max(self._own_broken_s - delta, 0)
            colour = Color(_ARMOUR, min(self._own_broken_s * 3, 1))
            self._drawn.append((middle + Vector2(-90, 96), "Armour broken", colour, True))
        self.queue_redraw()

    def _draw(self) -> None:
        font, shield = (
            self.get_theme_font("font", "HudFigure"),
            self.get_theme_icon("broken_armour", "Hud"),
        )
        for at, text, colour, broke_armour in self._drawn:
            if broke_armour:
                self.draw_texture_rect(
                    shield, Rect2(at.x, at.y - 21, 26, 26), False, Color(_ARMOUR, colour.a)
                )
            line = (
                font,
                at + Vector2(28 * broke_armour, 0),
                text,
                HORIZONTAL_ALIGNMENT_LEFT,
                -1,
                _SIZE,
            )
            self.draw_string_outline(*line, 7, Color(0.05, 0.08, 0.16, colour.a))
            self.draw_string(*line, colour)
