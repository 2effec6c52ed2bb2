"""Numbers that the engine reads and writes without entering Python. See docs/scripting.md."""

from array import array

import _godot
from godot import Object


def int_cells(instance: Object, *methods: str | tuple[str, ...]) -> "array[int]":
    """Return an integer for each method, or for each tuple of methods that share one.

    The engine's call of such a method returns the integer, or with one argument sets it.
    """
    cells = array("q", [0] * len(methods))
    for index, names in enumerate(methods):
        for name in (names,) if isinstance(names, str) else names:
            _godot.add_cell(instance, name, memoryview(cells)[index : index + 1])
    return cells
