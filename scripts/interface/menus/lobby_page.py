"""The lobby: who is here, their teams and ready marks, the chat, and the host's buttons."""

from collections import deque

from constrictor.client.view import View
from constrictor.core.text import CHAT_CHARS_MAX, plain_line
from constrictor.interface import lobby_words
from constrictor.interface.feed import chat_line
from constrictor.interface.standings import match_title
from constrictor.wire.lobby import TEAMS_MAX, PickTeam, SetReady
from constrictor.wire.messages import Say
from godot import (
    HORIZONTAL_ALIGNMENT_LEFT,
    Button,
    CenterContainer,
    Control,
    Label,
    LineEdit,
    RichTextLabel,
    Tree,
    exposed,
    signal,
)
from scripts.client.client import Client

CHAT_LINES_MAX = 100
_COLUMN_WIDTHS = (0, 96, 72)


@exposed
class LobbyPage(CenterContainer):
    start_chosen = signal()
    change_chosen = signal()

    def _ready(self) -> None:
        self._is_host, self._shown = False, object()
        self._chat: deque[str] = deque(maxlen=CHAT_LINES_MAX)
        self._people = self.get_node_as("%People", Tree)
        for column, width in enumerate(_COLUMN_WIDTHS):
            self._people.set_column_expand(column, not width)
            self._people.set_column_clip_content(column, True)
            self._people.set_column_custom_minimum_width(column, width)
            self._people.set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
        first = self.get_node_as("%Teams/Any", Button)
        self._teams = [first]
        for team in range(1, TEAMS_MAX + 1):
            button = first.duplicate()
            assert isinstance(button, Button)
            button.name = f"Team{team}"
            first.get_parent().add_child(button)
            self._teams.append(button)
        for team, button in enumerate(self._teams):
            button.pressed.connect(lambda team=team: self._ask(PickTeam(team)))
        self._ready_mark, self._start, self._change = (
            self.get_node_as(f"%{name}", Button) for name in ("Ready", "Start", "Change")
        )
        self._ready_mark.toggled.connect(lambda is_on: self._ask(SetReady(is_on)))
        self._start.pressed.connect(self.start_chosen.emit)
        self._change.pressed.connect(self.change_chosen.emit)
        self._field = self.get_node_as("%Say", LineEdit)
        self._field.max_length = CHAT_CHARS_MAX
        self._field.text_submitted.connect(self._say)

    def attach(self, client: Client) -> None:
        self._client = client
        client.framed.connect(lambda: self._present(client.view))
        client.joined.connect(self._show_route)

    def begin(self, *, is_host: bool) -> None:
        """Call for each new server. The chat lasts through its changes of game."""
        self._is_host = self._start.visible = self._change.visible = is_host
        self._chat.clear()
        self.get_node_as("%Chat", RichTextLabel).text = ""

    def _show_route(self) -> None:
        words = "" if self._is_host else lobby_words.ROUTES[self._client.route]
        self.get_node_as("%Route", Label).text = words

    def _present(self, view: View) -> None:
        if lines := list(filter(None, (chat_line(each, view) for each in view.events))):
            self._chat += lines
            self.get_node_as("%Chat", RichTextLabel).text = "\n".join(self._chat)
        if view.phase != "lobby":
            return
        self.get_node_as("%Outlook", Label).text = lobby_words.outlook(view, is_host=self._is_host)
        self._start.disabled = view.lobby.missing > 0 or view.lobby.starts_us is not None
        if (state := (view.roster, dict(view.slots), view.info, view.layout.name)) != self._shown:
            self._shown = state
            self._list(view)

    def _list(self, view: View) -> None:
        self.get_node_as("%Heading", Label).text = match_title(view)
        self._people.clear()
        self._people.set_column_title(0, lobby_words.headcount(view))
        root = self._people.create_item()
        for member in sorted(view.roster.members, key=lambda each: each.team or TEAMS_MAX + 1):
            item = self._people.create_item(root)
            item.set_text(0, view.name_of(member.player))
            item.set_text(1, lobby_words.team_name(view.roster, member.team))
            item.set_text(2, "Ready" * member.is_ready)
            item.set_custom_color(2, self.get_theme_color("font_color", "Caution"))
            if member.player == view.player:
                item.select(0)
        choices = lobby_words.team_choices(view)
        self.get_node_as("%Teams", Control).visible = bool(choices)
        for team, button in enumerate(self._teams):
            button.visible = team < len(choices)
            if button.visible:
                button.text, button.disabled = choices[team].text, not choices[team].is_open
                button.set_pressed_no_signal(choices[team].is_own)
        self._ready_mark.set_pressed_no_signal(lobby_words.own_member(view).is_ready)

    def _ask(self, request: PickTeam | SetReady) -> None:
        """The buttons show what the server says, and it may refuse."""
        self._client.request(request)
        self._shown = object()

    def _say(self, typed: str) -> None:
        if text := plain_line(typed, CHAT_CHARS_MAX):
            self._client.request(Say(text, team_only=False))
        self._field.clear()
