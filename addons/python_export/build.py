"""The folder of one exported build: what lies where, and which of it is ours to replace."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from godot_bridge.api_format import API_FILE_NAME
from godot_bridge.runtime_record import RECORD_FILE_NAME

MARKER = "runtime/.python-export"
TRIAL_TIMEOUT_S = 120
TRIAL_LINES_SHOWN = 15


class ExportError(Exception):
    """The build would not work. Each line of the text is one cause."""


@dataclass(frozen=True)
class Build:
    engine: Path

    @staticmethod
    def around(executable: Path, architecture: str) -> "Build":
        """Return the build for what the editor wrote. The name with no suffix is the starter's."""
        if executable.suffix:
            return Build(executable)
        return Build(executable.replace(executable.with_suffix(f".{architecture}")))

    @property
    def folder(self) -> Path:
        return self.engine.parent

    @property
    def starter(self) -> Path:
        return self.engine.with_suffix("")

    @property
    def runtime(self) -> Path:
        return self.folder / "runtime"

    @property
    def licences(self) -> Path:
        return self.folder / "licences"

    def claim(self) -> None:
        """Clear away an earlier export's files. Refuse to touch anyone else's of the same name."""
        self._remove_additions()
        if foreign := [path.name for path in self._additions() if os.path.lexists(path)]:
            raise ExportError(
                f"{self.folder} holds {', '.join(foreign)}, and is not an earlier export. "
                "Choose another folder."
            )
        for folder in (self.runtime, self.licences):
            folder.mkdir()
            (folder / ".gdignore").touch()  # The build may lie inside the project.
        (self.folder / MARKER).touch()

    def remove(self) -> None:
        self._remove_additions()
        for path in (self.engine, self.engine.with_suffix(".pck")):
            path.unlink(missing_ok=True)
        (self.folder / "python_loader.so").unlink(missing_ok=True)

    def try_out(self, arguments: list[str]) -> None:
        """Start the build once, with nothing of this computer's environment."""
        with tempfile.TemporaryDirectory() as home:
            trial = subprocess.run(
                [str(self.starter), *arguments],
                cwd=home,
                env={"HOME": home},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=TRIAL_TIMEOUT_S,
            )
        lines = trial.stdout.splitlines()
        if trial.returncode or any(line.startswith(("ERROR", "SCRIPT ERROR")) for line in lines):
            heading = f"A trial of the build reported errors, and exited with {trial.returncode}:"
            raise ExportError("\n".join([heading, *lines[:TRIAL_LINES_SHOWN]]))

    def _additions(self) -> list[Path]:
        files = [self.starter, self.folder / RECORD_FILE_NAME, self.folder / API_FILE_NAME]
        return [*files, self.licences, self.runtime]  # The one with the marker goes last.

    def _remove_additions(self) -> None:
        if (self.folder / MARKER).exists():
            for path in self._additions():
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
