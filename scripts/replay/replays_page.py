"""The list of the recordings in the player's own folder."""

import time
from contextlib import suppress
from pathlib import Path

from constrictor.core.text import plain_line
from constrictor.replay import retention
from constrictor.replay.container import RecordingError
from constrictor.replay.recording import read_header
from constrictor.replay.wording import title
from godot import (
    HORIZONTAL_ALIGNMENT_LEFT,
    OS,
    Button,
    CenterContainer,
    Control,
    TextServer,
    exposed,
    onready,
    signal,
)
from scripts.replay import library

LISTED_MAX = 100
_FILE_NAME_CHARS_MAX = 60


@exposed
class ReplaysPage(CenterContainer):
    chosen = signal("path")
    _list = onready("%List", Control)

    def _ready(self) -> None:
        self.get_node_as("%Folder", Button).pressed.connect(self._show_folder)
        self.visibility_changed.connect(self._refresh)

    def _refresh(self) -> None:
        if not self.is_visible_in_tree():
            return
        paths = retention.newest_first(library.folder())[:LISTED_MAX]
        while self._list.get_child_count() < len(paths):
            self._add_button()
        for index, button in enumerate(self._list.get_children()):
            assert isinstance(button, Button)
            button.visible = index < len(paths)
            if button.visible:
                button.text = _describe(paths[index])
        self._paths = paths
        self.get_node_as("%Empty", Control).visible = not paths

    def _add_button(self) -> None:
        button = Button()
        button.alignment = HORIZONTAL_ALIGNMENT_LEFT
        button.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
        index = self._list.get_child_count()
        button.pressed.connect(lambda: self.chosen.emit(str(self._paths[index])))
        self._list.add_child(button)
        button.owner = self  # Or the menus would pass it over when they give the focus.

    def _show_folder(self) -> None:
        with suppress(OSError):
            library.folder().mkdir(parents=True, exist_ok=True)
        OS.shell_show_in_file_manager(str(library.folder()))


def _describe(path: Path) -> str:
    name = plain_line(path.stem, _FILE_NAME_CHARS_MAX)
    try:
        with library.open_file(path) as file, library.reading():
            header = read_header(file)
    except RecordingError as error:
        return f"{name} {error}"
    when = time.strftime("%d %b %Y, %H:%M", time.localtime(header.unix_time_s))
    facts = [when, title(header), f"{len(header.parties)} players"]
    return "  ·  ".join(facts if retention.is_automatic(path) else [name, *facts])
