"""`exposed`, `signal` and `rpc`: the marks that a script puts on its class."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, overload

import _godot

if TYPE_CHECKING:
    from godot import Object, Signal
else:
    Signal = _godot.Signal

_Class = TypeVar("_Class", bound="type[Object]")
_Function = TypeVar("_Function", bound=Callable[..., Any])

RpcOption = Literal[
    "authority",
    "any_peer",
    "unreliable",
    "unreliable_ordered",
    "reliable",
    "call_remote",
    "call_local",
]
# The key and value that each option sets in the engine's RPC configuration.
_RPC_OPTIONS: dict[str, tuple[str, int]] = {
    "any_peer": ("rpc_mode", 1),
    "authority": ("rpc_mode", 2),
    "unreliable": ("transfer_mode", 0),
    "unreliable_ordered": ("transfer_mode", 1),
    "reliable": ("transfer_mode", 2),
    "call_remote": ("call_local", False),
    "call_local": ("call_local", True),
}


@overload
def exposed(cls: _Class, /) -> _Class: ...
@overload
def exposed(*, tool: bool = False) -> Callable[[_Class], _Class]: ...
def exposed(cls: Any = None, /, *, tool: bool = False) -> Any:
    """Make a class its file's script. With `tool=True` it runs in the editor too."""

    def mark(cls: Any) -> Any:
        if not (isinstance(cls, type) and issubclass(cls, _godot.Wrapper)):
            raise TypeError(f"@exposed needs a class that inherits an engine class, not {cls!r}")
        setattr(cls, "__exposed__", True)  # noqa: B010
        setattr(cls, "__tool__", tool)  # noqa: B010
        return cls

    return mark if cls is None else mark(cls)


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
    """Declare a signal. Its parameters are for readers and the editor, and are not enforced."""
    if not all(isinstance(name, str) for name in names):
        raise TypeError('name the parameters, as in signal("damage") or signal(damage=int)')
    return SignalDeclaration(**dict.fromkeys(names, object), **types)


def rpc(
    *options: RpcOption, channel: int = 0, call_local: bool = False
) -> Callable[[_Function], _Function]:
    """Let peers call a method. Unless told otherwise: only the authority, and reliably."""
    chosen: dict[str, int] = {}
    for option in options:
        if option not in _RPC_OPTIONS:
            raise ValueError(f"@rpc(...) takes {', '.join(_RPC_OPTIONS)}; got {option!r}")
        key, value = _RPC_OPTIONS[option]
        if chosen.setdefault(key, value) != value:
            raise ValueError(f"@rpc options contradict each other: {', '.join(options)}")
    defaults = dict([_RPC_OPTIONS["authority"], _RPC_OPTIONS["reliable"]])
    configuration = defaults | {"call_local": call_local, "channel": int(channel)} | chosen

    def mark(function: _Function) -> _Function:
        setattr(function, "__rpc__", configuration)  # noqa: B010
        return function

    return mark
