"""The chat: its last lines, and the field to type in."""

from collections import deque

from constrictor.client.view import View, ViewEvent
from constrictor.core.text import CHAT_CHARS_MAX, plain_line
from constrictor.interface.feed import chat_line
from constrictor_kit.timed import SECOND_US
from godot import InputEvent, Label, LineEdit, VBoxContainer, exposed, onready, signal
from scripts.interface.hud.style import PLAIN, Style

SHOWN_US = 12 * SECOND_US


@exposed
class Chat(VBoxContainer):
    submitted = signal("text", "team_only")
    closed = signal()

    is_typing = False
    _field = onready("Field", LineEdit)

    def _ready(self) -> None:
        self._labels = [x for x in self.get_node("Lines").get_children() if isinstance(x, Label)]
        self._lines: deque[tuple[str, bool, int]] = deque(maxlen=len(self._labels))
        self._field.max_length = CHAT_CHARS_MAX
        self._field.text_submitted.connect(self._submit)
        self._field.focus_exited.connect(self.close)

    def clear(self) -> None:
        self._lines.clear()

    def open(self, *, team_only: bool) -> None:
        self.is_typing, self._team_only = True, team_only
        self._field.placeholder_text = "To your team" if team_only else "To everyone"
        self._field.show()
        self._field.grab_focus()
        self._field.edit()

    def close(self) -> None:
        if self.is_typing:
            self.is_typing = False
            self._field.clear()
            self._field.hide()
            self.closed.emit()

    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        if text := chat_line(event, view):
            team_only = getattr(event, "team_only", False)
            self._lines.append((text, team_only, view.now_us + SHOWN_US))

    def refresh(self, view: View, style: Style) -> None:
        lines = [line for line in self._lines if self.is_typing or view.now_us < line[2]]
        for index, label in enumerate(self._labels):
            label.visible = index < len(lines)
            if index < len(lines):
                label.text, team_only, _ = lines[index]
                label.self_modulate = style.colour("ally") if team_only else PLAIN

    def _input(self, event: InputEvent) -> None:
        if self.is_typing and event.is_action_pressed("ui_cancel"):
            self.accept_event()
            self.close()

    def _submit(self, typed: str) -> None:
        if text := plain_line(typed, CHAT_CHARS_MAX):
            self.submitted.emit(text, self._team_only)
        self.close()
