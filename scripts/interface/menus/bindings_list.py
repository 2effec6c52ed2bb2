"""The list of actions, where the player chooses a control and presses its replacement."""

from constrictor.interface.bindings import ACTIONS, UNBOUND, rebind
from godot import (
    KEY_DELETE,
    Button,
    InputEvent,
    InputEventKey,
    InputEventMouseMotion,
    Label,
    PackedScene,
    VBoxContainer,
    export,
    exposed,
)
from scripts.interface import input_map
from scripts.interface.preferences import Preferences


@exposed
class BindingsList(VBoxContainer):
    row_scene = export(PackedScene)

    _awaited: tuple[str, bool] | None = None
    """The action being rebound, and whether on the gamepad."""

    def attach(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._buttons: dict[tuple[str, bool], Button] = {}
        for action, title in ACTIONS.items():
            row = self.row_scene.instantiate()
            row.name = action
            row.get_node_as("Action", Label).text = title
            self.get_node("Rows").add_child(row)
            for name, pad in (("Key", False), ("Pad", True)):
                button = self._buttons[action, pad] = row.get_node_as(name, Button)
                button.pressed.connect(lambda place=(action, pad): self._await(place))
        reset = self.get_node_as("Reset", Button)
        reset.pressed.connect(lambda: preferences.change(keys={}, pad={}))
        self.visibility_changed.connect(lambda: self._await(None))
        preferences.changed.connect(self._fill)

    def _input(self, event: InputEvent) -> None:
        if self._awaited is None or isinstance(event, InputEventMouseMotion):
            return
        self.accept_event()
        action, pad = self._awaited
        control = input_map.control_of(event)
        if event.is_action_pressed("menu"):
            self._await(None)
        elif isinstance(event, InputEventKey) and event.physical_keycode == KEY_DELETE:
            self._bind(action, UNBOUND, pad=pad)
        elif control and event.is_pressed() and not event.is_echo():
            if input_map.is_from_pad(event) == pad:
                self._bind(action, control, pad=pad)
            else:
                self._await(None)

    def _bind(self, action: str, control: str, *, pad: bool) -> None:
        table = "pad" if pad else "keys"
        changes = getattr(self._preferences.settings, table)
        changes = rebind(input_map.defaults(pad=pad), changes, action, control)
        self._preferences.change(**{table: changes})
        self._await(None)

    def _await(self, place: tuple[str, bool] | None) -> None:
        self._awaited = place
        self._fill()

    def _fill(self) -> None:
        if not self.is_visible_in_tree():
            return
        captions = {pad: input_map.captions(pad=pad) for pad in (False, True)}
        for (action, pad), button in self._buttons.items():
            is_awaited = (action, pad) == self._awaited
            button.text = "Press one…" if is_awaited else captions[pad][action] or "-"
