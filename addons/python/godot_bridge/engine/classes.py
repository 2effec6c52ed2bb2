"""Python classes for the engine's classes, each made on first use."""

from collections.abc import Callable
from typing import Any

import _godot
from godot_bridge.api_format import VARIANT_TYPES, PropertyData
from godot_bridge.engine import api
from godot_bridge.engine.foreign import foreign_class
from godot_bridge.engine.signals import SignalDeclaration
from godot_bridge.engine.values import make_method

_classes: dict[str, type] = {}


def class_named(name: str) -> type:
    """Return the class for an engine class, or for its nearest ancestor that the API describes."""
    if name not in _classes:
        if name in api.data["classes"]:
            made = _make_class(name)
        else:
            known = _godot.singleton("ClassDB")
            made = class_named(known.get_parent_class(name) or "Object")
            if known.class_get_api_type(name) in (known.API_EXTENSION, known.API_EDITOR_EXTENSION):
                made = foreign_class(made)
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
    made = type(name, (parent,), members)
    for python_name, method in data["methods"].items():
        setattr(made, python_name, make_method(made, method, VARIANT_TYPES["Object"]))
    for python_name, description in data["properties"].items():
        setattr(made, python_name, _make_property(made, python_name, description))
    return made


def _make_property(owner: type, python_name: str, description: PropertyData) -> property:
    name, getter_name, setter_name, index = description

    def accessor(method_name: str, by_name: str) -> tuple[Any, object]:
        """Some are hidden from the API, and reachable only by the property's name."""
        method = getattr(owner, method_name, None)
        if isinstance(method, _godot.Method):
            return method, index
        return getattr(owner, by_name), name

    reader, key = accessor(getter_name, "get")
    setter = _with_key(*accessor(setter_name, "set")) if setter_name else None
    return property(_with_key(reader.as_getter(python_name), key), setter)


def _with_key(method: Callable[..., Any], key: object) -> Callable[..., Any]:
    return method if key is None else lambda self, *value: method(self, key, *value)
