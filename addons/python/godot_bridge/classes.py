"""Python classes for the engine's classes, each made on first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import _godot
from godot_bridge import api
from godot_bridge.api_format import VARIANT_TYPES, PropertyData
from godot_bridge.declarations import SignalDeclaration
from godot_bridge.values import make_method

_classes: dict[str, type] = {}


def class_named(name: str) -> type:
    """Return the class for an engine class, or for its nearest ancestor that the API describes."""
    if name not in _classes:
        if name in api.data["classes"]:
            made = _make_class(name)
        else:
            made = class_named(_godot.singleton("ClassDB").get_parent_class(name) or "Object")
        _classes.setdefault(name, made)  # If two threads raced, both use the winner's.
    return _classes[name]


def is_engine_class(candidate: type) -> bool:
    return _classes.get(candidate.__name__) is candidate


def engine_base(subclass: type) -> type:
    return next(base for base in subclass.__mro__ if is_engine_class(base))


def not_overridden(self: object, *arguments: object) -> None:
    """Every virtual method of an engine class, so that `super()._ready()` is always allowed."""


def _make_class(name: str) -> type:
    data = api.class_data(name)
    parent = class_named(data["parent"]) if data["parent"] else _godot.Wrapper
    # With no __dict__, a misspelt property is an error and not a value that goes nowhere.
    members: dict[str, object] = {"__module__": "godot", "__slots__": (), **data["constants"]}
    members |= dict.fromkeys(data["virtuals"], not_overridden)
    members |= {signal: SignalDeclaration() for signal in data["signals"]}
    members |= _PYTHON_MEMBERS.get(name, {})
    made = type(name, (parent,), members)
    for python_name, method in data["methods"].items():
        setattr(made, python_name, make_method(made, method, VARIANT_TYPES["Object"]))
    for python_name, description in data["properties"].items():
        setattr(made, python_name, _make_property(made, description))
    return made


def _make_property(owner: Any, description: PropertyData) -> property:
    name, getter_name, setter_name, index = description
    getter = _accessor(owner, getter_name, index) or _with_key(owner.get, name)
    if not setter_name:
        return property(getter)
    # Some accessors are hidden from the API, and reachable only by the property's name.
    return property(getter, _accessor(owner, setter_name, index) or _with_key(owner.set, name))


def _accessor(owner: type, name: str, index: int | None) -> Callable[..., Any] | None:
    method = getattr(owner, name, None)
    if not isinstance(method, _godot.Method):
        return None
    return method if index is None else _with_key(method, index)


def _with_key(method: Callable[..., Any], key: object) -> Callable[..., Any]:
    return lambda self, *value: method(self, key, *value)


def _create(cls: Any, *arguments: object, **keywords: object) -> object:
    if (arguments or keywords) and cls.__init__ is object.__init__:
        raise TypeError(f"{cls.__name__}() takes no arguments")
    base = engine_base(cls).__name__
    if not api.class_data(base)["is_instantiable"] or base in api.data["singletons"]:
        raise TypeError(f"only the engine can make a {base}")
    if is_engine_class(cls):
        return _godot.construct(cls, base)
    from godot_bridge.script_resource import script_for  # It is itself built on these classes.

    script = script_for(cls)
    instance = _godot.construct(cls, base)
    script.attach(instance)
    return instance


def _free(self: Any) -> None:
    if isinstance(self, class_named("RefCounted")):
        raise TypeError("a RefCounted is freed when its last reference goes, and not by free()")
    # The engine would go on to use the object, and freeing a node frees those below it.
    node = class_named("Node")
    for busy in _godot.objects_being_called():
        both_are_nodes = isinstance(self, node) and isinstance(busy, node)
        if busy == self or (both_are_nodes and self.is_ancestor_of(busy)):
            raise RuntimeError(f"the engine is calling {busy!r}; use queue_free()")
    self.call("free")


def _describe(self: Any) -> str:
    return f"<{type(self).__name__}#{self.get_instance_id() if self else 'freed'}>"


def _get_node_as(self: Any, path: object, expected: type) -> object:
    node = self.get_node_or_null(path)
    if node is None:
        raise LookupError(f"{self.name} has no node at '{path}'")
    if not isinstance(node, expected):
        raise TypeError(f"'{path}' is a {type(node).__name__}, not a {expected.__name__}")
    return node


_PYTHON_MEMBERS: dict[str, dict[str, object]] = {
    "Object": {
        "__new__": _create,
        "__repr__": _describe,
        "new": classmethod(lambda cls, *arguments, **keywords: cls(*arguments, **keywords)),
        "free": _free,
        "_notification": not_overridden,
    },
    "Node": {"get_node_as": _get_node_as},
}
