"""The player's own figures for a match, and their career. A column's metadata names its figure."""

from constrictor.client.view import View
from godot import Label, VBoxContainer, exposed
from scripts.interface.hud.style import PLAIN, Style


@exposed
class SummaryCard(VBoxContainer):
    _shown: object = False

    def refresh(self, view: View, style: Style) -> None:
        if (report := style.report) is self._shown:
            return
        self._shown, self.visible = report, report is not None
        if report is None:
            return
        figures = report.figures()
        for column in self.get_node("Figures").get_children():
            name = str(column.get_meta("figure"))
            value, is_best = column.get_node_as("Value", Label), name in report.bests
            value.text, value.self_modulate = (
                figures[name],
                style.colour("own") if is_best else PLAIN,
            )
            column.get_node_as("Best", Label).visible = is_best
        career = self.get_node_as("Career", Label)
        career.text, career.visible = f"Career: {report.career}", report.career is not None
