"""How this game starts another copy of itself, in a checkout and in an exported build alike."""

import os

from godot import OS, ProjectSettings


def game_command(*args: str, scene: str | None = None) -> list[str]:
    """Return the argv of a headless copy that runs the command `args`.

    In a checkout it opens `scene`, if given. An exported build can only open its main scene.
    """
    engine = OS.get_executable_path()
    if OS.has_feature("template"):  # Only its start script can tell the engine where to load from.
        return [os.path.splitext(engine)[0], *args]
    project = ["--path", ProjectSettings.globalize_path("res://"), *([scene] if scene else [])]
    return [engine, "--headless", "--no-header", *project, "--", *args]
