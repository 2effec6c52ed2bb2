"""The Join page's table of servers. It uses the network only while it is on show."""

from constrictor.config.command_line import parse_address
from constrictor.interface.server_list import ServerList, ServerRow, place_of
from constrictor.interface.settings import Settings
from constrictor_kit.address import Address
from godot import HORIZONTAL_ALIGNMENT_LEFT, Tree, exposed, signal
from scripts.client.server_probe import ServerProbe
from scripts.net import local_network
from scripts.net.local_network import AnnouncementListener
from scripts.net.public_games import PublicGames
from scripts.system.process import monotonic_us

PROBES_MAX = 8
"""At once. Each server is asked once for each time that the page is opened or refreshed."""
_COLUMNS = {"": 84, "Name": 0, "Mode": 140, "Map": 100, "Players": 140, "Ping": 80, "Note": 130}
"""Their widths. The name takes what is left."""


@exposed
class ServerBrowser(Tree):
    listed = signal()
    """The rows have changed."""

    def _ready(self) -> None:
        self.rows: list[ServerRow] = []
        self.problem = ""
        self._list, self._settings = ServerList(), Settings()
        self._listener: AnnouncementListener | None = None
        self._public: PublicGames | None = None
        self._probes: dict[Address, ServerProbe] = {}
        self.columns = len(_COLUMNS)
        for column, (title, width) in enumerate(_COLUMNS.items()):
            self.set_column_title(column, title)
            self.set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
            self.set_column_expand(column, not width)
            self.set_column_clip_content(column, True)
            self.set_column_custom_minimum_width(column, width)
        self.visibility_changed.connect(self.refresh)
        self.set_process(False)

    @property
    def chosen(self) -> ServerRow | None:
        item = self.get_selected()
        return self.rows[item.get_index()] if item else None

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._fill()

    def refresh(self) -> None:
        self._stop()
        self.set_process(self.is_visible_in_tree())
        if not self.is_visible_in_tree():
            return
        self._list.answers.clear()
        self._list.take_public([])
        self.problem = ""
        relay = self._settings.relay_address
        self._public = PublicGames(relay) if relay else None
        try:
            self._listener = AnnouncementListener() if local_network.is_allowed() else None
        except OSError as error:
            self.problem = f"Games on this network cannot be heard: {error.strerror}."
        self._fill()
        self.listed.emit()

    def _process(self, delta: float) -> None:
        servers, now_us = self._list, monotonic_us()
        for address, info in self._listener.poll() if self._listener else ():
            servers.hear(address, info, now_us)
        servers.forget_silent(now_us)
        if self._public and (answered := self._public.poll()):
            games, problem = answered
            servers.take_public(games)
            self._public, self.problem = None, f"{self.problem} {problem}".strip()
            self.listed.emit()
        for address, probe in list(self._probes.items()):
            if answer := probe.poll():
                servers.answers[place_of(address)] = answer
                self._probes.pop(address).close()
        self._fill()
        for address in servers.unasked(self.rows):
            if address not in self._probes and len(self._probes) < PROBES_MAX:
                self._probes[address] = ServerProbe(self, address)

    def _fill(self) -> None:
        saved = self._settings.favourite_servers, self._settings.recent_servers
        rows = self._list.rows(*([parse_address(text) for text in texts] for texts in saved))
        if rows == self.rows:
            return
        # The first row stays chosen, whichever that is, until the player picks another.
        chosen, addresses = self.chosen, [row.address for row in rows]
        is_picked = chosen in self.rows[1:] or self.has_focus()
        kept = chosen.address if chosen and is_picked and chosen.address in addresses else None
        self.rows = rows
        self.set_block_signals(True)
        self.clear()
        root = self.create_item()
        for row in rows:
            item, source = self.create_item(root), "Favourite" if row.is_favourite else row.source
            cells = (
                source,
                row.name,
                row.mode,
                row.map.capitalize(),
                row.players,
                row.ping,
                row.note,
            )
            for column, text in enumerate(cells):
                item.set_text(column, text)
                item.set_tooltip_text(column, f"{row.address}  {row.note}".strip())
            item.set_custom_color(0, self.get_theme_color("font_color", "Hint"))
            item.set_custom_color(len(cells) - 1, self.get_theme_color("font_color", "Caution"))
            if row.address == (kept or addresses[0]):
                item.select(0)
        self.set_block_signals(False)
        self.listed.emit()

    def _stop(self) -> None:
        self._public = None
        while self._probes:
            self._probes.popitem()[1].close()
        if self._listener:
            self._listener.close()
            self._listener = None

    def _exit_tree(self) -> None:
        self._stop()
