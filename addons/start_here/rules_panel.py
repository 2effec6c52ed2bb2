"""Edits the game's default rules, which lie among its Python, out of the FileSystem dock."""

import tomllib
from pathlib import Path

from constrictor.config.rules import Rules
from constrictor.core import schema
from constrictor.storage import files
from godot import CodeEdit, Label, ProjectSettings, VBoxContainer, exposed

RULES = "res://python/constrictor/default_rules.toml"


@exposed(tool=True)
class RulesPanel(VBoxContainer):
    _loaded: str | None = None
    """The file as it was last read or written."""

    def _ready(self) -> None:
        self._code = self.get_node_as("Code", CodeEdit)
        self._status = self.get_node_as("Bar/Status", Label)
        self._file = Path(ProjectSettings.globalize_path(RULES))
        self._loaded = ""
        self.refresh()

    def is_edited(self) -> bool:
        # The editor asks once more as it closes, when its docks have gone.
        return bool(self) and self._code.text != self._loaded

    def problem(self) -> str:
        """Say why the edit cannot be saved, if it cannot."""
        try:
            schema.build(Rules, tomllib.loads(self._code.text))
            if self._file.read_text("utf-8-sig") != self._loaded:
                return "another program has changed the file. Copy your edit, and Revert."
        except (ValueError, OSError, schema.ValidationError) as error:
            return str(error)
        return ""

    def refresh(self) -> None:
        """Take in what another editor has saved, unless that would lose an edit made here."""
        if self._loaded is not None and not self.is_part_of_edited_scene() and not self.is_edited():
            self.revert()

    def revert(self) -> None:
        try:
            self._code.text = self._loaded = self._file.read_text("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            self._status.text = f"Cannot read {RULES}: {error}"
        else:
            self._status.text = f"{RULES} is what every match starts from."

    def save(self) -> None:
        if not self.is_edited():
            return
        problem = self.problem() or self._write(self._code.text)
        done = "Saved. The next run uses these rules."
        self._status.text = f"Not saved: {problem}" if problem else done

    def _write(self, text: str) -> str:
        """Return what went wrong, if anything."""
        try:
            files.replace(self._file, text.encode())
        except OSError as error:
            return str(error)
        self._loaded = text
        return ""
