"""A Python value as the editor is shown it: a small copy that the engine can hold."""

import reprlib
from itertools import islice
from typing import Any

import _godot
from godot_bridge.api_format import VARIANT_TYPE_NAMES, VARIANT_TYPES

CHARACTERS_MAX = 500
ITEMS_MAX = 100
"""Of one container. Those inside it share what is left of `_VALUES_MAX`."""
_VALUES_MAX = 400
_DEPTH_MAX = 4
_INTEGERS = range(-(2**63), 2**63)
_FIXED_SIZE_TYPES = {
    getattr(_godot, name)
    for name in VARIANT_TYPE_NAMES[VARIANT_TYPES["Vector2"] : VARIANT_TYPES["Object"]]
}

_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxother, _brief.maxstring = 2, CHARACTERS_MAX, CHARACTERS_MAX


def preview(value: object) -> object:
    """Never raises, whatever the value's own methods do."""
    try:
        return _Preview().of(value, _DEPTH_MAX)
    except BaseException as error:
        return f"<{type(value).__name__} that raised {type(error).__name__} when read>"


def shorten(text: str) -> str:
    ending = "..." if len(text) > CHARACTERS_MAX else ""
    # Escaped here, or the engine would make one key of two that differ only in these.
    return (
        text[:CHARACTERS_MAX].replace("\0", "\\0").encode(errors="backslashreplace").decode()
        + ending
    )


def _describe(value: object) -> str:
    if isinstance(value, bytes | bytearray):
        value = value[:CHARACTERS_MAX]
    return shorten(_brief.repr(value))


class _Preview:
    def __init__(self) -> None:
        self._values_left = _VALUES_MAX

    def of(self, value: Any, depth_left: int) -> object:
        kind = type(value)  # Exactly: an Enum's or a named tuple's repr says more than its value.
        if value is None or kind in (bool, float) or kind in _FIXED_SIZE_TYPES:
            return value
        if kind is int and value in _INTEGERS:
            return value
        if kind is str:
            return shorten(value)
        if isinstance(value, _godot.Wrapper):
            return value if _godot.is_alive(value) else f"<freed {kind.__name__}>"
        if not (kind in (list, tuple) or isinstance(value, dict)):
            return _describe(value)
        count = min(len(value), ITEMS_MAX, self._values_left) if depth_left else 0
        self._values_left -= count
        rest = len(value) - count
        if isinstance(value, dict):
            entries = list(islice(value.items(), count))
            shown = {_key(key): self.of(item, depth_left - 1) for key, item in entries}
            return shown | {"...": f"{rest} more"} if rest else shown
        items = [self.of(item, depth_left - 1) for item in value[:count]]
        return [*items, f"... {rest} more"] if rest else items


def _key(key: object) -> object:
    if type(key) is int and key in _INTEGERS:
        return key
    return shorten(key) if type(key) is str else _describe(key)
