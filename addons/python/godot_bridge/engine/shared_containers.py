"""The Arrays and Dictionaries in a GDScript's variables, which Python changes where they lie.

A copy would make `player.items.append(key)` do nothing.
"""

from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSequence
from functools import cache
from operator import index as as_index
from typing import Any

import _godot
from godot_bridge.api_format import VARIANT_TYPES, MethodFlag


def share(value: Any) -> Any:
    """Put a view on what `_godot.get_item` returned, if that is a container."""
    view = _VIEWS.get(type(value))
    return view(value) if view else value


@cache
def _method(class_name: str, name: str) -> _godot.Method:
    data = (name, 0, MethodFlag.VARARG.value, 0, 0, (), ())
    return _godot.Method(getattr(_godot, class_name), data, VARIANT_TYPES[class_name])


class SharedContainer:
    __slots__ = ("in_engine",)

    def __init__(self, in_engine: Any) -> None:
        self.in_engine = in_engine

    def _call(self, name: str, *arguments: object) -> Any:
        return _method(type(self.in_engine).__name__, name)(self.in_engine, *arguments)

    def _change(self, name: str, *arguments: object) -> Any:
        if self._call("is_read_only"):
            raise TypeError(f"this {type(self.in_engine).__name__} is read-only")
        return self._call(name, *arguments)

    def _store(self, key: object, value: object) -> None:
        if not _godot.set_item(self.in_engine, key, value):
            raise TypeError(f"this {type(self.in_engine).__name__} cannot take {value!r}")

    def copy(self) -> Any:
        """Return a list or a dict that is Python's own, at every depth."""
        return self._call("duplicate")

    def make_read_only(self) -> None:
        self._call("make_read_only")

    def clear(self) -> None:
        self._change("clear")

    def __len__(self) -> int:
        return int(self._call("size"))

    def __eq__(self, other: object) -> bool:
        return bool(self.copy() == other)

    def __repr__(self) -> str:
        return repr(self.copy())


class SharedList(SharedContainer, MutableSequence[Any]):
    __slots__ = ()

    def _place(self, index: Any) -> int:
        try:
            return range(len(self))[as_index(index)]
        except IndexError:
            raise IndexError("Array index out of range") from None

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.copy()[index]
        return share(_godot.get_item(self.in_engine, self._place(index)))

    def __setitem__(self, index: Any, value: Any) -> None:
        self._store(self._place(index), value)

    def __delitem__(self, index: Any) -> None:
        self._change("remove_at", self._place(index))

    def insert(self, index: int, value: object) -> None:
        if self._change("insert", slice(index).indices(len(self))[1], value):
            raise TypeError(f"this Array cannot take {value!r}")

    def sort(self, key: Callable[[Any], Any] | None = None, reverse: bool = False) -> None:
        self._change("assign", sorted(self, key=key, reverse=reverse))

    def __add__(self, other: Iterable[object]) -> list[object]:
        return [*self, *other]

    def __radd__(self, other: Iterable[object]) -> list[object]:
        return [*other, *self]


class SharedDict(SharedContainer, MutableMapping[Any, Any]):
    __slots__ = ()

    def __getitem__(self, key: object) -> Any:
        try:
            return share(_godot.get_item(self.in_engine, key))
        except LookupError:
            raise KeyError(key) from None

    def __setitem__(self, key: object, value: object) -> None:
        self._store(key, value)

    def __delitem__(self, key: object) -> None:
        if not self._change("erase", key):
            raise KeyError(key)

    def __iter__(self) -> Iterator[Any]:
        return map(_as_key, self._call("keys"))


def _as_key(key: object) -> object:
    return tuple(map(_as_key, key)) if isinstance(key, list) else key


def typed_like(current: SharedContainer, value: Any) -> object:
    """Return `value` with the element types of `current`. A typed variable takes nothing else."""
    kinds = ("",) if isinstance(current, SharedList) else ("key_", "value_")
    parts = ("builtin", "class_name", "script")
    types = [current._call(f"get_typed_{kind}{part}") for kind in kinds for part in parts]
    types[1::3] = map(_godot.StringName, types[1::3])
    make: Any = type(current.in_engine)
    typed = type(current)(make(value, *types))
    return typed if len(typed) == len(value) else value  # The engine has refused an element.


_VIEWS: dict[type, type] = {_godot.Array: SharedList, _godot.Dictionary: SharedDict}
