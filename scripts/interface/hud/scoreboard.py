"""Every player's figures: on request during a match, and under the verdict after it."""

from constrictor.client.view import View, ViewEvent
from constrictor.core.limits import NOBODY
from constrictor.interface import standings
from constrictor.interface.advice import clock_text
from constrictor.shared.events import Ended, Standing
from constrictor.wire.messages import Lobby, Scores, Started
from constrictor_kit.timed import microseconds
from godot import (
    HORIZONTAL_ALIGNMENT_CENTER,
    HORIZONTAL_ALIGNMENT_LEFT,
    Control,
    Label,
    Tree,
    Vector2,
    exposed,
    onready,
)
from scripts.interface.hud.style import PLAIN, Style

_COLUMNS = ("Place", "Player", "Score", "Kills", "Deaths", "Damage")
_NAME_COLUMN = 1
_FIGURE_WIDTH, _ROW_HEIGHT = 84, 29
_ROWS_SHOWN_MAX = 11
_SUMMARY_ROWS = 4
"""The room that the player's own summary takes."""


@exposed
class Scoreboard(Control):
    is_final = False
    _is_stale = True
    _table = onready("%Table", Tree)

    def _ready(self) -> None:
        self._heading, self._detail, self._footer, self._fairness = (
            self.get_node_as(f"%{name}", Label)
            for name in ("Heading", "Detail", "Next", "Fairness")
        )
        self.visibility_changed.connect(self._outdate)

    def clear(self) -> None:
        self.is_final, self._next_us = False, 0
        self._outdate()

    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        match event:
            case Started() | Lobby():
                self.clear()
            case Ended():
                self.is_final = True
                self._next_us = view.now_us + microseconds(view.rules.server.results_s)
                self._outdate()
            case Scores():
                self._outdate()

    def refresh(self, view: View, style: Style) -> None:
        if not self.is_visible_in_tree():
            return
        if self._is_stale:
            self._is_stale = False
            self._head(view, style)
            self._list(view, style)
        wait = clock_text(self._next_us - view.now_us)
        coming = "Back to the lobby" if view.roster.waits_for_start else "Next match"
        self._footer.text = (
            f"{coming} in {wait}" if self.is_final and view.player is not None else ""
        )

    def _outdate(self) -> None:
        self._is_stale = True

    def _head(self, view: View, style: Style) -> None:
        running = standings.Verdict("Scores", standings.match_title(view), is_victory=False)
        verdict = standings.verdict(view) if self.is_final else running
        self._heading.text, self._detail.text = verdict.title, verdict.detail
        self._heading.self_modulate = style.colour("own") if verdict.is_victory else PLAIN
        self._fairness.text = standings.fairness(view)
        self._fairness.self_modulate = style.urgency(view.zones_were_fair is False)

    def _list(self, view: View, style: Style) -> None:
        table, is_scored = self._table, standings.contest_of(view) is not None
        # The server tells what damage was dealt only once the match is over.
        hidden = {"Score": not is_scored, "Damage": not self.is_final}
        titles, places = (
            [title for title in _COLUMNS if not hidden.get(title)],
            standings.places(view),
        )
        rows = min(len(places), _ROWS_SHOWN_MAX - _SUMMARY_ROWS * (style.report is not None)) + 1
        table.custom_minimum_size = Vector2(table.custom_minimum_size.x, rows * _ROW_HEIGHT + 10)
        table.clear()
        table.columns = len(titles)
        for column, title in enumerate(titles):
            table.set_column_title(column, title)
            table.set_column_title_alignment(column, _alignment(column))
            table.set_column_expand(column, column == _NAME_COLUMN)
            table.set_column_clip_content(column, True)
            table.set_column_custom_minimum_width(column, _FIGURE_WIDTH)
        root = table.create_item()
        for row in standings.ranked(view):
            item = table.create_item(root)
            cells, colour = _cells(row, places[row.player], view), style.colour_of(row.player, view)
            for column, title in enumerate(titles):
                item.set_text(column, str(cells[title]))
                item.set_text_alignment(column, _alignment(column))
                item.set_custom_color(column, colour)
            if row.player == view.player:
                item.select(0)
        table.call_deferred("ensure_cursor_is_visible")
        if self.is_final and not self.get_viewport().gui_get_focus_owner():
            table.grab_focus()  # So that a gamepad can scroll it.


def _cells(row: Standing, place: int, view: View) -> dict[str, object]:
    shown = place or ("left" if row.team == NOBODY else "-")
    figures = shown, view.name_of(row.player), row.score, row.kills, row.deaths, row.damage
    return dict(zip(_COLUMNS, figures, strict=True))


def _alignment(column: int) -> int:
    return HORIZONTAL_ALIGNMENT_LEFT if column == _NAME_COLUMN else HORIZONTAL_ALIGNMENT_CENTER
