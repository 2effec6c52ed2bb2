"""The names that the editor can import for a script, and where each comes from."""

import sys
from functools import cache

import godot
from godot import ProjectSettings
from godot_bridge.editor import global_classes
from godot_bridge.editor.imports import NewImport
from godot_bridge.engine.locations import location_of
from godot_bridge.language import script_modules


@cache
def godot_names() -> frozenset[str]:
    """Those that `from godot import *` gives."""
    return frozenset(godot.__all__)  # type: ignore[attr-defined]


def starting_with(start: str) -> set[str]:
    """The first letter's case counts, so that typing a variable's name lists no classes."""
    names = (*godot_names(), *_global_class_paths())
    return {
        name for name in names if name[0] == start[0] and name.lower().startswith(start.lower())
    }


def find(name: str) -> NewImport | None:
    if name in godot_names():
        return NewImport("godot", name)
    if path := _global_class_paths().get(name):
        module, original = module_of(path), global_classes.python_name_of(path)
        spelt = name if original == name else f"{original} as {name}"
        return NewImport(module, spelt) if module and original else None
    return NewImport(name) if name in sys.stdlib_module_names else None


def module_of(path: str) -> str | None:
    """Return the shortest name that imports a file of the project, if any does."""
    parts = path.removeprefix("res://").removesuffix(".py").removesuffix("/__init__").split("/")
    for start in reversed(range(len(parts))):
        name = ".".join(parts[start:])
        if not parts[start].isidentifier():
            break
        if location_of(path) in script_modules.possible_locations(name):
            return name
    return None


def _global_class_paths() -> dict[str, str]:
    listed = ProjectSettings.get_global_class_list()
    return {known["class"]: known["path"] for known in listed if known["language"] == "Python"}
