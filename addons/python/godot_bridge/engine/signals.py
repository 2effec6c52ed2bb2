"""Signals as attributes: those of the engine's classes, and those that a script declares."""

from typing import TYPE_CHECKING, Any, Self, overload

if TYPE_CHECKING:
    from godot_api import Signal
else:
    from _godot import Signal


class SignalDeclaration:
    """A signal of a class. Read from an instance, it is the engine's Signal for that object."""

    def __init__(self, /, **parameter_types: type) -> None:
        self.parameter_types = parameter_types

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Signal: ...
    def __get__(self, instance: Any, owner: type) -> Self | Signal:
        if instance is None:
            return self
        made = Signal(instance, self.name)
        getattr(instance, "__dict__", {})[self.name] = made  # Found there from now on, at no cost.
        return made


def signal(*names: str, **types: type) -> SignalDeclaration:
    """Declare a signal. A listener's own annotations decide what it accepts."""
    if not all(isinstance(name, str) for name in names):
        raise TypeError('name the parameters, as in signal("damage") or signal(damage=int)')
    return SignalDeclaration(**dict.fromkeys(names, object), **types)
