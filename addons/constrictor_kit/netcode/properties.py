"""The properties that a maker lists by name: `health`, or `Head:rotation` for a child's."""

import re
from collections.abc import Callable, Iterable
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from godot import (
    Node,
    NodePath,
    Object,
    Script,
    StringName,
    push_error,
    var_to_bytes,
)

_UNSENDABLE = "an object or a packed array, which cannot be sent. Use a name, or a plain Array"


class Accessor(NamedTuple):
    name: str
    node: Node
    path: str
    """Within `node`."""
    get: Callable[[], Any]
    set: Callable[[Any], object]


def locate(parent: Node, name: str) -> tuple[Node, str]:
    head, _, rest = name.partition(":")
    child = parent.get_node_or_null(head or ".") if rest else None
    return (child, rest) if child else (parent, name)


def access(parent: Node, name: str) -> Accessor:
    direct = _access_directly(parent, name)
    if direct.node == parent:
        return direct
    child = _ChildProperty(parent, direct)
    return direct._replace(get=child.get, set=child.set)


class _ChildProperty:
    """The child may be replaced, as a weapon is. While it is missing, its last value stands."""

    def __init__(self, parent: Node, direct: Accessor) -> None:
        self._parent, self._direct, self._value = parent, direct, None
        self._is_written = False

    def get(self) -> Any:
        if self._is_there():
            self._value = self._direct.get()
        return self._value

    def set(self, value: Any) -> None:
        self._value, self._is_written = value, True
        if self._is_there():
            self._direct.set(value)

    def _is_there(self) -> bool:
        node = self._direct.node
        if node and self._parent.is_ancestor_of(node):
            return True
        if (found := _access_directly(self._parent, self._direct.name)).node != self._parent:
            self._direct = found
            if self._is_written:
                found.set(self._value)
        return self._direct is found


def _access_directly(parent: Node, name: str) -> Accessor:
    node, path = locate(parent, name)
    attribute = partial(getattr, node, path), partial(setattr, node, path)
    if ":" in path:
        key = NodePath(path)
        pair = partial(node.get_indexed, key), partial(node.set_indexed, key)
    elif hasattr(type(node), "__getattr__") or isinstance(getattr(node, path, None), Enum | None):
        word = StringName(path)  # A GDScript's, or one that only the engine knows how to convert.
        is_container = isinstance(node.get(word), list | dict)  # `set` refuses a typed one.
        pair = partial(node.get, word), attribute[1] if is_container else partial(node.set, word)
    else:
        pair = attribute
    return Accessor(name, node, path, *pair)


def access_all(asker: Node, names: Iterable[str]) -> list[Accessor]:
    """Look them up from `asker`'s parent. One that cannot be sent is reported and left out."""
    found = []
    for accessor in (access(asker.get_parent(), name) for name in names):
        if (value := accessor.get()) is None:
            complain(asker, f"its parent has no property '{accessor.name}', or it is null")
        elif not _can_be_sent(value):
            complain(asker, f"'{accessor.name}' is {_UNSENDABLE}")
        else:
            found.append(accessor)
    return found


def _can_be_sent(value: object) -> bool:
    try:
        return bool(var_to_bytes(value)) and not isinstance(value, Object)
    except TypeError:
        return False


def complain(node: Node, fault: str) -> None:
    push_error(f"{node.get_path()}: {fault}.")


def is_declared(node: Node, word: str) -> bool:
    """For warnings. In the editor a script does not run, so its source is all there is to ask."""
    script: Script | None = node.get_script()
    while script:
        if re.search(rf"\b{re.escape(word)}\b", script.source_code):
            return True
        script = script.get_base_script()
    return any(info["name"] == word for info in node.get_property_list())


def naming_faults(parent: Node, label: str, names: Iterable[str]) -> list[str]:
    places = ((name, *locate(parent, name)) for name in names)
    return [
        f"{label} names '{name}', but {node.name} has no such property."
        for name, node, path in places
        if not (path and is_declared(node, path.partition(":")[0]))
    ]
