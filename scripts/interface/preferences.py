"""The settings in force: loads them, applies those of the window, and saves each change."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from constrictor.core.text import NAME_CHARS_MAX, plain_line
from constrictor.interface.settings import Settings
from constrictor.interface.settings_file import load_settings, save_settings
from godot import OS, DisplayServer, Engine, Node, Timer, Window, exposed, signal
from scripts.interface import input_map


def settings_path() -> Path:
    return Path(OS.get_user_data_dir(), "settings.toml")


@exposed
class Preferences(Node):
    changed = signal()
    failed = signal("title", "reason")

    settings = Settings()

    def _ready(self) -> None:
        self._path = settings_path()
        self.career_path = self._path.with_name("career.toml")
        self._saved, self._trouble = self.settings, ""
        # Dragging a slider changes a setting every frame; the file is written once it rests.
        self._save_delay = self.get_node_as("SaveDelay", Timer)
        self._save_delay.timeout.connect(self._save)

    @property
    def player_name(self) -> str:
        return plain_line(self.settings.name, NAME_CHARS_MAX) or Settings.name

    def start(self, frame_cap: int | None) -> None:
        """Load the file. A `frame_cap` stands in for the setting until the player changes that."""
        self.is_first_start = not os.path.lexists(self._path)
        self._saved, problem = load_settings(self._path)
        self._apply(self._saved)
        if frame_cap:
            Engine.max_fps = frame_cap
        if problem:
            self.failed.emit("Some settings were not used", problem)

    def introduce(self, name: str) -> None:
        """Take the answer to the first start's question. Even a blank one is not asked again."""
        self.change(name=plain_line(name, NAME_CHARS_MAX) or Settings.name)
        self._write()

    def change(self, **values: Any) -> None:
        self.replace(dataclasses.replace(self.settings, **values))

    def replace(self, settings: Settings) -> None:
        if settings != self.settings:
            self._apply(settings)
            self._save_delay.start()

    def _apply(self, new: Settings) -> None:
        """Touch only what differs, so that a window that the player arranged stays as it is."""
        old, self.settings, window = self.settings, new, self.get_window()
        window.content_scale_factor = new.interface_scale
        if new.frame_cap != old.frame_cap:
            Engine.max_fps = new.frame_cap
        if new.window != old.window:
            is_full = new.window == "fullscreen"
            window.mode = Window.MODE_FULLSCREEN if is_full else Window.MODE_WINDOWED
        if new.vsync != old.vsync:
            mode = DisplayServer.VSYNC_ENABLED if new.vsync else DisplayServer.VSYNC_DISABLED
            DisplayServer.window_set_vsync_mode(mode)
        if (new.keys, new.pad) != (old.keys, old.pad) and (unknown := input_map.apply(new)):
            names = ", ".join(map(repr, unknown))
            self.failed.emit("Unknown keys", f"{self._path}: no key is called {names}.")
        self.changed.emit()

    def _save(self) -> None:
        if self.settings != self._saved:
            self._write()

    def _write(self) -> None:
        """What cannot be saved is tried again with the next change, and at the end."""
        try:
            save_settings(self._path, self.settings, self._saved)
        except (OSError, ValueError) as error:
            if (cause := getattr(error, "strerror", None) or str(error)) != self._trouble:
                self._trouble = cause
                self.failed.emit("Settings were not saved", f"{self._path}: {cause}.")
        else:
            self._saved, self._trouble = self.settings, ""

    def _exit_tree(self) -> None:
        self._save()
