"""The form for joining someone else's server."""

from argparse import ArgumentTypeError

from constrictor.command_line import Address, parse_address
from godot import Button, CenterContainer, Control, Label, LineEdit, exposed, signal
from scripts.interface.preferences import Preferences


@exposed
class JoinPage(CenterContainer):
    confirmed = signal()
    """With an address that is well formed."""

    def attach(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._address, self._party, self._password = fields = [
            self.get_node_as(f"%{name}", LineEdit) for name in ("Address", "Party", "Password")
        ]
        self._problem = self.get_node_as("%Problem", Label)
        self._recent = [b for b in self.get_node("%Recent").get_children() if isinstance(b, Button)]
        for field in fields:
            field.text_submitted.connect(lambda _: self._confirm())
        for button in self._recent:
            button.pressed.connect(lambda button=button: self._revisit(button.text))
        self.get_node_as("%Connect", Button).pressed.connect(self._confirm)
        preferences.changed.connect(self._list_recent)

    def entry(self) -> tuple[Address, str, str]:
        """Return the address, the party word and the password."""
        return parse_address(self._address.text), self._party.text, self._password.text

    def _confirm(self) -> None:
        try:
            self.entry()
        except ArgumentTypeError as error:
            is_blank = not self._address.text.strip()
            self._problem.text = "Type the server's address." if is_blank else f"{error}."
            self._address.grab_focus()
        else:
            self._problem.text = ""
            self.confirmed.emit()

    def _revisit(self, address: str) -> None:
        self._address.text = address
        self._confirm()

    def _list_recent(self) -> None:
        servers = self._preferences.settings.recent_servers
        self.get_node_as("%RecentHeading", Control).visible = bool(servers)
        for index, button in enumerate(self._recent):
            button.visible = index < len(servers)
            button.text = servers[index] if button.visible else ""
