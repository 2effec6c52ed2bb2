"""How this game starts another copy of itself, in a checkout and in an exported build alike."""

from godot import OS, ProjectSettings


def game_command(*args: str, scene: str | None = None) -> list[str]:
    """Return the argv of a headless copy that runs the command `args`.

    In a checkout it opens `scene`, if given. An exported build can only open its main scene.
    """
    command = [OS.get_executable_path(), "--headless", "--no-header"]
    if not OS.has_feature("template"):
        command += ["--path", ProjectSettings.globalize_path("res://"), *([scene] if scene else [])]
    return [*command, "--", *args]
