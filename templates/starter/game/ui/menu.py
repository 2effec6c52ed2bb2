"""The first screen: a name, and whether to host or to join."""

from game import rules
from game.connection import EVERY_ADDRESS, Connection

from godot import Control, Input, Label, LineEdit, export, exposed, onready


@exposed
class Menu(Control):
    connection = export(Connection)
    notice = onready("%Notice", Label)
    name_field = onready("%Name", LineEdit)
    address_field = onready("%Address", LineEdit)
    relay_field = onready("%Relay", LineEdit)

    def _ready(self) -> None:
        self.name_field.max_length = rules.NAME_LENGTH_MAX

    def host(self, address: str = EVERY_ADDRESS) -> None:
        self.connection.host(address, self.name_field.text)

    def join(self) -> None:
        self.notice.text = "Connecting..."
        self.connection.join(self.address_field.text.strip(), self.name_field.text)

    def set_relay(self, text: str) -> None:
        self.connection.relay = text.strip()

    def open(self, notice: str) -> None:
        self.notice.text = notice
        Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
        self.show()
