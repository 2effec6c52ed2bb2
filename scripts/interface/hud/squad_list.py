"""The subject's squad: who is up, who is down and who is out."""

from constrictor.client.view import View
from constrictor.interface.standings import squad
from constrictor.shared import body
from godot import Control, Label, VBoxContainer, exposed
from scripts.interface.hud.name_label import NameLabel
from scripts.interface.hud.style import Style

_STATES = {body.SKYDIVING: "falling", body.PARACHUTING: "gliding", body.DOWNED: "DOWN"}


@exposed
class SquadList(VBoxContainer):
    def _ready(self) -> None:
        self._rows = [row for row in self.get_children() if isinstance(row, Control)]

    def refresh(self, view: View, style: Style) -> None:
        mates = squad(view)
        for index, row in enumerate(self._rows):
            row.visible = index < len(mates)
            if index < len(mates):
                state = _state_of(mates[index], view)
                colour = style.urgency(True) if state in ("DOWN", "out") else style.colour("ally")
                row.get_node_as("Line/Name", NameLabel).show_name(
                    view.name_of(mates[index]), colour
                )
                row.get_node_as("Line/State", Label).text = state


def _state_of(player: int, view: View) -> str:
    """A living teammate is always among the figures, once out of the plane."""
    for figure in view.figures[view.figures["player"] == player]:
        metres = float(((figure["position"] - view.position) ** 2).sum() ** 0.5)
        return _STATES.get(int(figure["stance"]), f"{metres:.0f} m")
    is_flying = view.flight is not None and view.now_us < view.flight.end_us
    return "aboard" if is_flying and not view.standings[player].deaths else "out"
