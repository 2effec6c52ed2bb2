"""Where the Host menu looks for mods."""

from contextlib import suppress
from pathlib import Path

from godot import OS, ProjectSettings


def own_folder() -> Path:
    return Path(OS.get_user_data_dir(), "mods")


def folders() -> list[Path]:
    """A checkout offers its examples too."""
    examples = Path(ProjectSettings.globalize_path("res://examples/mods"))
    return [own_folder()] if OS.has_feature("template") else [examples, own_folder()]


def reveal() -> None:
    with suppress(OSError):
        own_folder().mkdir(parents=True, exist_ok=True)
    OS.shell_show_in_file_manager(str(own_folder()))
