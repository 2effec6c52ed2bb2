"""Where the Host menu looks for mods."""

from pathlib import Path

from godot import OS, ProjectSettings


def own_folder() -> Path:
    return Path(OS.get_user_data_dir(), "mods")


def folders() -> list[Path]:
    """A checkout offers its examples too."""
    examples = Path(ProjectSettings.globalize_path("res://examples/mods"))
    return [own_folder()] if OS.has_feature("template") else [examples, own_folder()]
