"""How each engine type is spelt in the stubs, going in and coming out.

Python's own types go by aliases (`_str`), since engine classes have members named `str` or `list`.
"""

from godot_bridge.api_format import PACKED_LAYOUTS

IMPORTS = {
    "_builtins": "import builtins as _builtins",
    "_abc": "import collections.abc as _abc",
    "_os": "import os as _os",
    "_typing": "import typing as _typing",
    "_Any": "from typing import Any as _Any",
    "_np": "import numpy as _np",
    "_NDArray": "from numpy.typing import NDArray as _NDArray",
    "_godot": "import _godot",
} | {
    f"_{name}": f"from builtins import {name} as _{name}"
    for name in ("bool", "bytes", "dict", "float", "int", "list", "str")
}
ALIASES = {
    "_Truth": "_bool | _np.bool_",
    "_Integer": "_typing.SupportsIndex",
    "_Real": "_typing.SupportsFloat",
    "_Text": "_str | StringName | NodePath | _os.PathLike[_str]",
    "_Function": "_abc.Callable[..., _builtins.object]",
    "_Array": "_NDArray[_Any]",
    "_Done": "_abc.Awaitable[None] | None",  # An override may be an `async def`.
}

_RESULTS = {
    **{name: f"_NDArray[_np.{dtype}]" for name, (dtype, _) in PACKED_LAYOUTS.items()},
    "Variant": "_Any",
    "bool": "_bool",
    "int": "_int",
    "float": "_float",
    "String": "_str",
    "StringName": "_str",
    "Array": "_list[_Any]",
    "Dictionary": "_dict[_Any, _Any]",
    "PackedByteArray": "_bytes",
    "PackedStringArray": "_list[_str]",
}
_ARGUMENTS = {
    "Variant": "_builtins.object",
    "bool": "_Truth",
    "int": "_Integer",
    "float": "_Real",
    "String": "_Text",
    "StringName": "_Text",
    "NodePath": "_Text",
    "Callable": "_Function",
    "Array": "_abc.Sequence[_Any]",
    "PackedStringArray": "PackedStringArray | _list[_str] | _builtins.tuple[_str, ...]",
    "PackedByteArray": "PackedByteArray | _bytes | bytearray | memoryview | _Array | _list[_int]",
} | {name: f"{name} | {name}i" for name in ("Vector2", "Vector3", "Vector4", "Rect2")}


class Spelling:
    def __init__(self, classes: set[str], singletons: set[str]) -> None:
        self._classes = classes
        self._singletons = singletons

    def class_name(self, name: str) -> str:
        """A singleton's name is taken by its instance, and jedi sees no stub's private names."""
        return f"{name}Singleton" if name in self._singletons else name

    def result(self, name: str | None) -> str:
        if name is None:
            return "None"
        kind, _, element = name.partition("::")
        if kind in ("enum", "bitfield"):
            return "_int"
        if kind == "typedarray":
            return f"_list[{self.result(element.rpartition(':')[2] or 'Variant')}]"
        if kind == "typeddictionary":
            return _RESULTS["Dictionary"]
        if "," in name:  # A property that takes any of several resource classes.
            return "Resource"
        return _RESULTS.get(name) or self.class_name(name)

    def argument(self, name: str, may_be_null: bool = True) -> str:
        kind, _, element = name.partition("::")
        if kind in ("enum", "bitfield"):
            return "_Integer"
        if kind == "typedarray":
            return f"_abc.Sequence[{self.argument(element.rpartition(':')[2] or 'Variant')}]"
        if name in _ARGUMENTS:
            return _ARGUMENTS[name]
        if name.startswith("Packed") and name in _RESULTS:
            return f"{name} | _Array | _abc.Sequence[_Any]"
        return self.result(name) + (" | None" if may_be_null and name in self._classes else "")
