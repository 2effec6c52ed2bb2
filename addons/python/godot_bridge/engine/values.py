"""Gives the core's value types (Vector3, Signal ...) their methods and constants."""

from contextlib import suppress
from typing import Any

import _godot
from godot_bridge.api_format import VARIANT_TYPES, MethodData, MethodFlag
from godot_bridge.engine import api


class _Constant:
    """Values can be changed in place, so every read of `Vector3.ZERO` makes a new one."""

    def __init__(self, value_type: int, name: str) -> None:
        self._value_type = value_type
        self._name = name

    def __get__(self, instance: object, owner: type) -> _godot.Value:
        return _godot.value_constant(self._value_type, self._name)


def make_method(owner: type, data: MethodData, value_type: int) -> object:
    method = _godot.Method(owner, data, value_type)
    return staticmethod(method) if data[2] & MethodFlag.STATIC.value else method


def complete_value_types() -> None:
    for name, data in api.data["values"].items():
        value_class, value_type = getattr(_godot, name), VARIANT_TYPES[name]
        members: dict[str, object] = dict(data["enum_values"])
        for constant in data["constants"]:
            members[constant] = _Constant(value_type, constant)
        for method_name, method in data["methods"].items():
            members[method_name] = make_method(value_class, method, value_type)
        for member_name, member in (members | _python_protocols(name, value_class)).items():
            setattr(value_class, member_name, member)


def check_temporaries() -> None:
    """The core asks Python whether a variable holds a value. Check its answers."""
    make: Any = vars(_godot)["Vector2"]
    held = make()
    with suppress(TypeError):
        held.x = 1
        make().x = 1
        held.x = 2
    if held.x != 1:
        raise RuntimeError("this Python does not count references as 3.11 to 3.15 do")


def _python_protocols(name: str, value_class: Any) -> dict[str, object]:
    protocols: dict[str, object] = {
        "__array_ufunc__": None,  # So that `numpy.float32(2) * vector` is the vector's job.
        "__copy__": lambda self: value_class(self),
        "__repr__": lambda self: f"{name}({str(self)!r})",
    }
    if name == "Callable":
        protocols["__call__"] = lambda self, *arguments: self.call(*arguments)
    elif name.startswith("Packed"):
        protocols["__copy__"] = lambda self: value_class(self.duplicate())
        protocols["__array__"] = _packed_as_array
    elif hasattr(value_class, "__len__"):
        protocols["__repr__"] = lambda self: f"{name}{tuple(self)!r}"
        protocols["__reduce__"] = lambda self: (value_class, tuple(self))
    elif name in ("NodePath", "StringName"):
        protocols["__reduce__"] = lambda self: (value_class, (str(self),))
    return protocols


def _packed_as_array(packed: Any, dtype: Any = None, copy: bool | None = None) -> object:
    import numpy as np

    contents = packed.duplicate()  # Whatever the engine returns arrives in its Python form.
    return np.asarray(bytearray(contents) if isinstance(contents, bytes) else contents, dtype)
