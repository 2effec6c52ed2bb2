"""A body's input properties, to and from bytes."""

from collections.abc import Iterable
from typing import Any

import godot
from addons.constrictor_kit.netcode.properties import Accessor, access_all, complain
from constrictor_kit.input_format import INPUT_NUMBERS_MAX, INT_MAX, InputField, InputFormat
from godot import Node, Vector2, Vector2i, Vector3, Vector3i

_WIDTHS: dict[type, int] = {
    bool: 0,
    int: 0,
    float: 0,
    Vector2: 2,
    Vector2i: 2,
    Vector3: 3,
    Vector3i: 3,
}
"""0 is for a plain number."""


class InputProperties:
    """Each keeps the type that it has now, and its value now is the neutral one."""

    def __init__(self, asker: Node, names: Iterable[str]) -> None:
        self._asker = asker
        self._parts: list[tuple[Accessor, type, int, int]] = []
        self._reported: set[str] = set()
        fields: list[InputField] = []
        for accessor in access_all(asker, names):
            value = accessor.node.get_indexed(accessor.path)  # As its annotation has it.
            if (width := _WIDTHS.get(type(value))) is None:
                kinds = "a bool, an int, a float or a vector of two or three"
                complain(asker, f"the input '{accessor.name}' must be {kinds}")
            elif len(fields) + (width or 1) > INPUT_NUMBERS_MAX:
                complain(asker, f"with '{accessor.name}', inputs pass {INPUT_NUMBERS_MAX} numbers")
            else:
                self._parts.append((accessor, type(value), len(fields), width))
                limits = _limits(accessor)
                fields += [InputField(number, *limits) for number in (value if width else [value])]
        self.format = InputFormat(fields)
        self._plain = [(part.set, at) for part, _, at, width in self._parts if not width]
        self._vectors = [
            (part.set, kind, slice(at, at + width))
            for part, kind, at, width in self._parts
            if width
        ]

    def read(self) -> bytes:
        numbers: list[Any] = []
        for accessor, kind, _, width in self._parts:
            value = accessor.get()
            if type(value) is not kind:
                value = self._converted(accessor, kind, value)
            numbers += value if width else (value,)
        return self.format.pack(numbers)

    def write(self, data: bytes) -> None:
        numbers = self.format.unpack(data)
        for put, at in self._plain:
            put(numbers[at])
        for put, kind, span in self._vectors:
            put(kind(*numbers[span]))

    def _converted(self, accessor: Accessor, kind: type, value: Any) -> Any:
        try:
            converted = kind(value)
        except (TypeError, ValueError, OverflowError):
            converted = kind()
        if converted != value and accessor.name not in self._reported:
            self._reported.add(accessor.name)
            began = f"the input '{accessor.name}' began as {kind.__name__}"
            complain(self._asker, f"{began}, so it cannot be {value!r}. Declare its type")
        return converted


def _limits(accessor: Accessor) -> tuple[float, float, frozenset[int]]:
    """Read them from the property's export, if it has a range or is an enum."""
    low, high, choices = float(-INT_MAX), float(INT_MAX), set()
    script = accessor.node.get_script()
    for info in script.get_script_property_list() if script else ():
        words = info["hint_string"].split(",")
        if info["name"] == accessor.path and info["hint"] == godot.PROPERTY_HINT_RANGE:
            scale = godot.deg_to_rad(1) if "radians_as_degrees" in words else 1
            low = low if "or_less" in words else float(words[0]) * scale
            high = high if "or_greater" in words else float(words[1]) * scale
        elif info["name"] == accessor.path and info["hint"] == godot.PROPERTY_HINT_ENUM:
            value = -1
            for word in words:
                value = int(word.partition(":")[2] or value + 1)
                choices.add(value)
    return low, high, frozenset(choices)
