"""The last few falls and revivals. Its rows are reused, oldest first."""

from constrictor.client.view import View, ViewEvent
from constrictor.interface.feed import feed_line
from constrictor.wire.messages import Started
from constrictor_kit.timed import SECOND_US
from godot import Control, Label, TextureRect, VBoxContainer, exposed
from scripts.interface.hud.name_label import NameLabel
from scripts.interface.hud.style import Style

SHOWN_US = 7 * SECOND_US


@exposed
class KillFeed(VBoxContainer):
    def clear(self) -> None:
        self._rows = [row for row in self.get_children() if isinstance(row, Control)]
        self._until_us = [0] * len(self._rows)
        for row in self._rows:
            row.hide()

    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        if isinstance(event, Started):
            self.clear()
        if (line := feed_line(event, view.rules)) is None:
            return
        row = self._rows[0]
        self._rows = [*self._rows[1:], row]
        self._until_us = [*self._until_us[1:], view.now_us + SHOWN_US]
        self.move_child(row, -1)
        for name, player in (("%Actor", line.actor), ("%Target", line.target)):
            label = row.get_node_as(name, NameLabel)
            label.visible = player is not None
            if player is not None:
                label.show_name(view.name_of(player), style.colour_of(player, view))
        words, icon = row.get_node_as("%Words", Label), row.get_node_as("%Means", TextureRect)
        words.text, words.visible, icon.visible = line.words, bool(line.words), bool(line.icon)
        if line.icon:
            icon.texture = self.get_theme_icon(line.icon, "Hud")
        row.get_node_as("%Headshot", Control).visible = line.headshot
        row.show()

    def refresh(self, view: View, style: Style) -> None:
        for row, until_us in zip(self._rows, self._until_us, strict=True):
            row.visible = view.now_us < until_us
