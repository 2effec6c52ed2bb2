"""What a name imported from `godot` means."""

import builtins
import math
from typing import Any

import _godot
from godot_bridge.engine import api, classes

_NUMBERS = {"PI": math.pi, "TAU": math.tau, "INF": math.inf, "NAN": math.nan}  # GDScript's.


def _is_missing_singleton(name: str) -> bool:
    engine = _godot.singleton("Engine")
    # The editor's singleton is listed in a game too, but fetching it there is an error.
    return not engine.has_singleton(name) or (
        name == "EditorInterface" and not engine.is_editor_hint()
    )


def look_up(name: str) -> Any:
    if name in _NUMBERS:
        return _NUMBERS[name]
    if name in api.data["singletons"]:
        if _is_missing_singleton(name):
            raise ImportError(f"the singleton {name} does not exist in this run of the engine")
        return _godot.singleton(name)
    if name in api.data["classes"]:
        return classes.class_named(name)
    if name in api.data["values"]:
        return getattr(_godot, name)
    if name in api.data["constants"]:
        return api.data["constants"][name]
    if name == "is_instance_valid":
        return _godot.is_alive  # The engine's own would be handed a freed object, which raises.
    if name in api.data["utilities"]:
        return _godot.Method(None, api.data["utilities"][name])
    raise AttributeError(f"module 'godot' has no attribute {name!r}")


def names() -> list[str]:
    data = api.data
    return [*data["classes"], *data["values"], *data["constants"], *data["utilities"], *_NUMBERS]


def starred_names() -> list[str]:
    """For `from godot import *`, which must not replace Python's own `print`, `max` or `str`."""
    missing = set(filter(_is_missing_singleton, api.data["singletons"]))
    return [name for name in names() if name not in missing and not hasattr(builtins, name)]
