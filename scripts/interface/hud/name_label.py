"""A label for a player's name: as wide as the name, up to a limit."""

from godot import HORIZONTAL_ALIGNMENT_LEFT, Color, Label, Vector2, export, exposed

_TAIL_CHARS = 4
"""A long name is cut in the middle, since its end is what tells it from its namesakes."""


@exposed
class NameLabel(Label):
    width_max = export(float, default=150.0, range=(40, 600))

    _name: str | None = None

    def show_name(self, name: str, colour: Color) -> None:
        self.self_modulate = colour
        if name != self._name:
            self._name, text, kept = name, name, len(name) - _TAIL_CHARS
            while (width := self._width_of(text)) > self.width_max and (kept := kept - 1) > 0:
                text = f"{name[:kept]}…{name[-_TAIL_CHARS:]}"
            self.text, self.custom_minimum_size = text, Vector2(min(width, self.width_max), 0)

    def _width_of(self, text: str) -> float:
        font, size = self.get_theme_font("font"), self.get_theme_font_size("font_size")
        return font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, size).x + 2
