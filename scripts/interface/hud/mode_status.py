"""The lines that a mode writes on the HUD. They come as data, so a mod needs no code here."""

from constrictor.client.view import View
from constrictor.interface import advice
from godot import Label, PanelContainer, exposed
from scripts.interface.hud.style import Style


@exposed
class ModeStatus(PanelContainer):
    def refresh(self, view: View, style: Style) -> None:
        lines = advice.mode_lines(view)
        self.visible = bool(lines)
        self.get_node_as("Lines", Label).text = "\n".join(lines)
