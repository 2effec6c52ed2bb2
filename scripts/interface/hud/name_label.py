"""A label for a player's name: as wide as the name, up to a limit."""

from godot import HORIZONTAL_ALIGNMENT_LEFT, Color, Label, Vector2, export, exposed


@exposed
class NameLabel(Label):
    width_max = export(float, default=150.0, range=(40, 600))

    def show_name(self, name: str, colour: Color) -> None:
        self.self_modulate = colour
        if name != self.text:
            self.text = name
            font, size = self.get_theme_font("font"), self.get_theme_font_size("font_size")
            width = font.get_string_size(name, HORIZONTAL_ALIGNMENT_LEFT, -1, size).x
            self.custom_minimum_size = Vector2(min(width + 2, self.width_max), 0)
