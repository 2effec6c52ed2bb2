"""The settings form. A control with the metadata `setting` edits the setting of that name."""

from typing import Any

from constrictor.core.schema import ValidationError
from godot import (
    CenterContainer,
    CheckButton,
    Label,
    LineEdit,
    Node,
    OptionButton,
    Slider,
    exposed,
)
from scripts.interface.menus.bindings_list import BindingsList
from scripts.interface.preferences import Preferences


@exposed
class SettingsPage(CenterContainer):
    def attach(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._fields = {
            str(node.get_meta("setting")): node
            for node in self.find_children("*", "Control")
            if node.has_meta("setting")
        }
        for setting, field in self._fields.items():
            self._wire(setting, field)
        self._relay = self.get_node_as("%Relay", LineEdit)
        self._problem = self.get_node_as("%Problem", Label)
        self._relay.text_changed.connect(self._store_relay)
        self.get_node_as("%Bindings", BindingsList).attach(preferences)
        preferences.changed.connect(self._fill)

    def _wire(self, setting: str, field: Node) -> None:
        def store(value: object) -> None:
            self._preferences.change(**{setting: value})

        if isinstance(field, OptionButton):
            field.item_selected.connect(lambda index: store(field.get_meta("values")[index]))
        elif isinstance(field, CheckButton):
            field.toggled.connect(store)
        elif isinstance(field, Slider):
            field.value_changed.connect(lambda value: store(round(value, 2)))
        elif isinstance(field, LineEdit):
            field.text_changed.connect(store)

    def _store_relay(self, text: str) -> None:
        """A mistake means no relay. What was typed before it could be some other computer."""
        try:
            self._problem.text = ""
            self._preferences.change(relay=text)
        except ValidationError as error:
            self._problem.text = f"No relay is set: {error.problem}."
            self._preferences.change(relay="")

    def _fill(self) -> None:
        if not self._problem.text:
            _show(self._relay, self._preferences.settings.relay)
        for setting, field in self._fields.items():
            _show(field, getattr(self._preferences.settings, setting))


def _show(field: Node, value: Any) -> None:
    if isinstance(field, OptionButton):
        values = field.get_meta("values")
        field.selected = values.index(value) if value in values else -1
        if value not in values:  # The file may hold a number that the list does not offer.
            field.text = str(value)
    elif isinstance(field, CheckButton):
        field.set_pressed_no_signal(value)
    elif isinstance(field, Slider):
        field.set_value_no_signal(value)
        field.get_node_as("../Value", Label).text = field.get_meta("format").format(value)
    elif isinstance(field, LineEdit) and field.text != value:
        field.text = value
