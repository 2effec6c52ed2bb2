"""The folder of one exported build: what lies where, and which of it is ours to replace."""

import os
import plistlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from godot_bridge.api_format import API_FILE_NAME
from godot_bridge.runtime_record import RECORD_FILE_NAME

MARKER = "runtime/.python-export"
TRIAL_TIMEOUT_S = 120
TRIAL_LINES_SHOWN = 15
HOME_VARIABLES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP")
NO_FONTCONFIG = "Unable to load fontconfig"
"""Godot's official Linux builds report this as an error on a computer without it, and run well."""
STARTER_SIGNATURE = b"# Starts the game."


class ExportError(Exception):
    """The build would not work. Each line of the text is one cause."""


class Build:
    def __init__(self, system: str, engine: Path, starter: Path, folder: Path) -> None:
        self.system, self.engine = system, engine
        self.starter = starter
        """What is started from a terminal, and on Linux and Windows by a player too."""
        self.folder = folder
        """Where our additions go."""
        self.licences = folder / "licences"
        self.runtime = folder / "runtime"
        self.python = self.runtime / "python"
        self.packages = self.runtime / "packages"
        self.libraries = self.runtime / "libraries"
        self.data = self.runtime / "project"
        """It stands for res:// wherever Python wants a real file."""

    @staticmethod
    def around(path: Path, system: str, architecture: str) -> "Build":
        """Return the build for what the editor wrote at `path`, whose engine may have to move."""
        if system == "macos":
            contents = path / "Contents"
            name = plistlib.loads((contents / "Info.plist").read_bytes())["CFBundleExecutable"]
            return Build(
                system, contents / "MacOS" / name, path.with_suffix(""), contents / "Resources"
            )
        if system == "linux" and path.suffix:
            return Build(system, path, path.with_suffix(""), path.parent)
        # With no .exe at its end, a player cannot start the engine by mistake.
        return Build(system, path.replace(path.with_suffix(f".{architecture}")), path, path.parent)

    def claim(self) -> None:
        """Clear away an earlier export's files. Refuse to touch anyone else's of the same name."""
        self._remove_additions()
        if foreign := [path.name for path in self._additions() if os.path.lexists(path)]:
            raise ExportError(
                f"{self.starter.parent} holds {', '.join(foreign)}, and is not an earlier export. "
                "Choose another folder."
            )
        for folder in (self.runtime, self.licences):
            folder.mkdir()
            (folder / ".gdignore").touch()  # The build may lie inside the project.
        self.data.mkdir()
        (self.folder / MARKER).write_text(self.system, "utf-8")

    def add_data(self, project: Path, places: Iterable[str]) -> None:
        copy_files({place: project / place for place in places}, self.data)

    def remove(self) -> None:
        self._remove_additions()
        if self.system == "macos":
            shutil.rmtree(self.folder.parents[1])
            return
        loaders = (self.folder / f"python_loader{suffix}" for suffix in (".so", ".dll"))
        for path in (self.engine, self.engine.with_suffix(".pck"), *loaders):
            path.unlink(missing_ok=True)

    def try_out(self, arguments: list[str]) -> None:
        """Start the build once, with nothing of this computer's environment."""
        for_windows = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        with tempfile.TemporaryDirectory() as home:
            trial = subprocess.run(
                [str(self.starter), *arguments],
                cwd=home,
                env=dict.fromkeys(HOME_VARIABLES, home) | for_windows,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=TRIAL_TIMEOUT_S,
            )
        lines = [line for line in trial.stdout.splitlines() if NO_FONTCONFIG not in line]
        if trial.returncode or any(line.startswith(("ERROR", "SCRIPT ERROR")) for line in lines):
            heading = f"A trial of the build reported errors, and exited with {trial.returncode}:"
            raise ExportError("\n".join([heading, *lines[:TRIAL_LINES_SHOWN]]))

    def _additions(self) -> list[Path]:
        files = [self.starter, self.folder / RECORD_FILE_NAME, self.folder / API_FILE_NAME]
        return [*files, self.licences, self.runtime]  # The one with the marker goes last.

    def _remove_additions(self) -> None:
        if self.system == "macos" and self.starter.is_file():  # It outlives the app and its marker.
            with self.starter.open("rb") as script:
                is_ours = STARTER_SIGNATURE in script.read(100)
            if is_ours:
                self.starter.unlink()
        if (self.folder / MARKER).exists():
            for path in self._additions():
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)


def copy_files(originals: Mapping[str, Path], folder: Path) -> None:
    """Copy each to its place under `folder`."""
    for place, original in originals.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, folder / place)


def relative_path(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()
