"""How this game starts another copy of itself, in a checkout and in an exported build alike."""

import os
import subprocess
import sys

from godot import OS, FileAccess, ProjectSettings


def is_exported() -> bool:
    """An export holds its settings in project.binary, whichever kind of engine it is run by."""
    return not FileAccess.file_exists("res://project.godot")


def game_command(*args: str, scene: str | None = None) -> list[str]:
    """Return the argv of a headless copy that runs the command `args`.

    In a checkout it opens `scene`, if given. An exported build can only open its main scene.
    """
    engine = OS.get_executable_path()
    if is_exported():  # Only its starter can tell the engine where to load from.
        return [_starter_of(engine), *args]
    project = ["--path", ProjectSettings.globalize_path("res://"), *([scene] if scene else [])]
    return [engine, "--headless", "--no-header", *project, "--", *args]


def start_child(command: list[str], variables: dict[str, str]) -> subprocess.Popen[str]:
    """Run a child with these variables added, and with a pipe to its input and from its output."""
    return subprocess.Popen(
        command,
        env={**os.environ, **variables},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def _starter_of(engine: str) -> str:
    if sys.platform == "darwin":
        return os.path.join(os.path.dirname(engine), "../Resources/start")
    return os.path.splitext(engine)[0] + (".exe" if sys.platform == "win32" else "")
