"""A frame's locals, members and globals. No property is run to find them."""

from collections.abc import Mapping
from contextlib import suppress
from types import FrameType, MemberDescriptorType, ModuleType

import _godot
import godot
from godot_bridge.declarations.exports import Export
from godot_bridge.engine.classes import is_engine_class


def owner_of(frame: FrameType) -> object:
    return frame.f_locals.get("self")


def locals_of(frame: FrameType) -> dict[str, object]:
    if frame.f_locals is frame.f_globals:
        return {}
    found = {name: value for name, value in frame.f_locals.items() if _is_named(name)}
    if _godot.instance_address(owner_of(frame)):
        del found["self"]  # The engine lists it among the members.
    return found


def members_of(frame: FrameType) -> dict[str, object]:
    owner = owner_of(frame)
    found: dict[str, object] = {}
    for cls in reversed(type(owner).__mro__):
        for name, member in () if is_engine_class(cls) else vars(cls).items():
            if type(member) is Export:  # It is stored in the instance only once it is used.
                found[name] = member.default
            elif type(member) is MemberDescriptorType:
                with suppress(AttributeError):  # An empty slot.
                    found[name] = member.__get__(owner)
            elif _is_data(member):
                found[name] = member
    with suppress(AttributeError):
        found |= object.__getattribute__(owner, "__dict__")
    return {name: value for name, value in found.items() if _is_named(name)}


def globals_of(frame: FrameType) -> dict[str, object]:
    engine_names: Mapping[str, object] = vars(godot)  # `from godot import *` brings hundreds.
    return {
        name: value
        for name, value in list(frame.f_globals.items())
        if _is_named(name) and _is_data(value)
        if not (name in engine_names and engine_names[name] is value)
    }


def _is_named(name: object) -> bool:
    """Python's own names are left out, such as `__doc__` and a comprehension's `.0`."""
    return isinstance(name, str) and name.isidentifier() and not name.startswith("__")


def _is_data(value: object) -> bool:
    return not (issubclass(type(value), type | ModuleType) or hasattr(type(value), "__get__"))
