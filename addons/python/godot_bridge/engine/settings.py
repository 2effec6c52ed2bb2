"""The binding's project settings."""

from typing import Any

import _godot
from godot_bridge.api_format import VARIANT_TYPES

EXIT_ON_ERROR = "python/exit_on_error_when_headless"
SEARCH_PATHS = "python/search_paths"
_DEFAULTS = {EXIT_ON_ERROR: ("bool", False), SEARCH_PATHS: ("PackedStringArray", ["res://python"])}


def value_of(name: str) -> Any:
    return _godot.singleton("ProjectSettings").get_setting(name, _DEFAULTS[name][1])


def show_in_editor() -> None:
    """A setting that is left at its default is not written to project.godot."""
    project = _godot.singleton("ProjectSettings")
    for name, (kind, plain) in _DEFAULTS.items():
        default = getattr(_godot, kind)(plain) if kind.startswith("Packed") else plain
        if not project.has_setting(name):
            project.set_setting(name, default)
        project.set_initial_value(name, default)
        project.add_property_info({"name": name, "type": VARIANT_TYPES[kind]})
        project.set_as_basic(name, True)
    project.set_restart_if_changed(SEARCH_PATHS, True)
