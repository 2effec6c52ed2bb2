"""The page for joining someone else's server: one from the list, by its code or by its address."""

from argparse import ArgumentTypeError

from constrictor.config.command_line import parse_address
from constrictor.interface.server_list import place_of
from constrictor.interface.settings import FAVOURITE_SERVERS_MAX
from constrictor_kit.address import Address
from godot import Button, CenterContainer, Control, Label, LineEdit, exposed, signal
from scripts.interface.menus.server_browser import ServerBrowser
from scripts.interface.preferences import Preferences


@exposed
class JoinPage(CenterContainer):
    confirmed = signal()
    """With an address that is well formed."""

    _list_problem = ""

    def attach(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._address, self._party, self._password = fields = [
            self.get_node_as(f"%{name}", LineEdit) for name in ("Address", "Party", "Password")
        ]
        self._problem = self.get_node_as("%Problem", Label)
        self._hint = self._address.placeholder_text
        self.browser = self.get_node_as("%Servers", ServerBrowser)
        for field in fields:
            field.text_submitted.connect(lambda _: self._confirm())
        self._address.text_changed.connect(lambda _: self._problem.set_text(""))
        self._address.text_changed.connect(lambda _: self._describe())
        self.visibility_changed.connect(lambda: self._problem.set_text(self.browser.problem))
        self.browser.listed.connect(self._describe)
        self.browser.item_selected.connect(self._take_row)
        self.browser.item_activated.connect(self._join_row)
        self.get_node_as("%Connect", Button).pressed.connect(self._confirm)
        self.get_node_as("%Refresh", Button).pressed.connect(self.browser.refresh)
        self.get_node_as("%Favourite", Button).pressed.connect(self._toggle_favourite)
        preferences.changed.connect(lambda: self.browser.configure(preferences.settings))

    def entry(self) -> tuple[Address, str, str]:
        """Return the address, the party word and the password. What is typed comes first."""
        typed, row = self._address.text, self.browser.chosen
        address = row.address if row and not typed.strip() else parse_address(typed)
        address = address.by_way_of(self._preferences.settings.relay_address)
        return address, self._party.text, self._password.text

    def _checked_address(self) -> Address | None:
        try:
            address = self.entry()[0]
        except (ArgumentTypeError, ValueError) as error:
            problem = error if self._address.text.strip() else "Type a code or an address"
            self._problem.text = f"{str(problem).rstrip('.')}."
            self._address.grab_focus()
            return None
        self._problem.text = ""
        return address

    def _confirm(self) -> None:
        if (address := self._checked_address()) is None:
            return
        locked = (place_of(row.address) for row in self.browser.rows if row.has_password)
        if place_of(address) in locked and not self._password.text:
            self._problem.text = "This server needs a password."
            self._password.grab_focus()
        else:
            self.confirmed.emit()

    def _take_row(self) -> None:
        self._address.clear()
        self._describe()

    def _join_row(self) -> None:
        self._take_row()
        self._confirm()

    def _toggle_favourite(self) -> None:
        if (address := self._checked_address()) is None:
            return
        settings = self._preferences.settings
        changed = settings.with_favourite_toggled(address)
        if changed == settings:
            self._problem.text = f"There is room for {FAVOURITE_SERVERS_MAX} favourites."
        self._preferences.replace(changed)
        self._describe()

    def _describe(self) -> None:
        row = self.browser.chosen
        self._address.placeholder_text = str(row.address) if row else self._hint
        self.get_node_as("%Empty", Control).visible = not self.browser.rows
        if self._problem.text in ("", self._list_problem):
            self._problem.text = self.browser.problem
        self._list_problem = self.browser.problem
        try:
            is_favourite = self._preferences.settings.is_favourite(self.entry()[0])
        except (ArgumentTypeError, ValueError):
            is_favourite = False
        text = "Remove favourite" if is_favourite else "Add favourite"
        self.get_node_as("%Favourite", Button).text = text
