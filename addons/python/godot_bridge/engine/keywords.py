"""Keyword arguments. The engine takes arguments by position, so the core has them sorted here."""

from typing import Any

import _godot
from godot_bridge.api_format import Default, MethodData, MethodFlag, python_name
from godot_bridge.engine import api


def by_position(
    callee: MethodData | type, given: tuple[object, ...], named: dict[str, object]
) -> tuple[object, ...]:
    if isinstance(callee, type):
        return _for_constructor(callee.__name__, given, named)
    name, _, flags, required, _, parameters, defaults = callee
    receivers = 0 if flags & MethodFlag.STATIC else 1
    if len(given) < receivers:
        raise TypeError(f"{name}() needs an instance")
    names = [python_name(parameter[0]) for parameter in parameters]
    known = {names[index]: value for index, value in enumerate(defaults, required)}
    rest = arrange(name, names, len(given) - receivers, named, known)
    return (*given, *(named[key] if key in named else default_value(known[key]) for key in rest))


def arrange(
    callee: str, names: list[str], given: int, named: dict[str, object], optional: Any
) -> list[str]:
    """Return the parameters after the first `given`, as far as the last that must be passed."""
    for key in named:
        if key not in names:
            raise TypeError(f"{callee}() has no parameter '{key}'; it takes ({', '.join(names)})")
        if names.index(key) < given:
            raise TypeError(f"{callee}() got two values for '{key}'")
    if missing := [key for key in names[given:] if key not in named and key not in optional]:
        raise TypeError(f"{callee}() is missing the argument '{missing[0]}'")
    return names[given : max(map(names.index, named)) + 1]


def default_value(default: Default) -> object:
    if not isinstance(default, tuple):
        return default
    name, *arguments = default
    return getattr(_godot, name)(*arguments)


def _for_constructor(
    name: str, given: tuple[object, ...], named: dict[str, object]
) -> tuple[object, ...]:
    forms = api.data["values"][name]["constructors"] if name in api.data["values"] else []
    for form in forms:
        if set(form[len(given) :]) == named.keys():
            return (*given, *(named[key] for key in form[len(given) :]))
    choices = " or ".join(f"({', '.join(form)})" for form in dict.fromkeys(forms))
    raise TypeError(f"{name}() takes {choices}")
