"""The subject's squad: each one's colour and health, and who is down or out."""

from constrictor.client.view import View
from constrictor.interface.advice import is_low_on_health
from constrictor.interface.landmarks import ally_kinds
from constrictor.interface.standings import squad
from constrictor.shared import body
from godot import Color, Control, Label, ProgressBar, VBoxContainer, exposed
from scripts.interface.hud.name_label import NameLabel
from scripts.interface.hud.style import Style

_STATES = {body.SKYDIVING: "falling", body.PARACHUTING: "gliding", body.DOWNED: "DOWN"}


@exposed
class SquadList(VBoxContainer):
    def _ready(self) -> None:
        self._rows = [row for row in self.get_children() if isinstance(row, Control)]

    def refresh(self, view: View, style: Style) -> None:
        mates, kinds = sorted(squad(view)), ally_kinds(view)
        for index, row in enumerate(self._rows):
            row.visible = index < len(mates)
            if index < len(mates):
                _show_mate(row, mates[index], style.colour(kinds[mates[index]]), view, style)


def _show_mate(row: Control, player: int, colour: Color, view: View, style: Style) -> None:
    state, (health, armour) = _state_of(player, view), view.vitals.get(player, (0, 0))
    row.get_node_as("Stack/Line/Icon", Control).self_modulate = colour
    row.get_node_as("Stack/Line/Name", NameLabel).show_name(view.name_of(player), colour)
    label = row.get_node_as("Stack/Line/State", Label)
    label.text, label.self_modulate = state, style.urgency(state in ("DOWN", "out"))
    max_health = view.traits_of(player).max_health
    for name, most, value in (("Armour", body.ARMOUR_MAX, armour), ("Health", max_health, health)):
        bar = row.get_node_as(f"Stack/{name}", ProgressBar)
        bar.max_value, bar.value, bar.visible = most, value, player in view.vitals
    bar.self_modulate = style.urgency(state == "DOWN" or is_low_on_health(health, max_health))


def _state_of(player: int, view: View) -> str:
    """A living teammate is always among the avatars, once out of the plane."""
    for avatar in view.avatars[view.avatars["player"] == player]:
        metres = float(((avatar["position"] - view.position) ** 2).sum() ** 0.5)
        return _STATES.get(int(avatar["stance"]), f"{metres:.0f} m")
    is_flying = view.flight is not None and view.now_us < view.flight.end_us
    return "aboard" if is_flying and not view.standings[player].deaths else "out"
