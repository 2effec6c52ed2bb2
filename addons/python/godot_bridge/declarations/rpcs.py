"""`rpc`: the methods that peers may call."""

from collections.abc import Callable
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result", covariant=True)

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


class RpcMethod(Protocol[_Parameters, _Result]):
    """What type checkers take an `@rpc` method to be."""

    __name__: str

    def __call__(self, *given: _Parameters.args, **named: _Parameters.kwargs) -> _Result: ...
    def rpc(self, *given: _Parameters.args, **named: _Parameters.kwargs) -> None: ...
    def rpc_id(
        self, peer_id: int, /, *given: _Parameters.args, **named: _Parameters.kwargs
    ) -> None: ...


def rpc(
    *options: RpcOption, channel: int = 0, call_local: bool = False
) -> Callable[[Callable[Concatenate[Any, _Parameters], _Result]], RpcMethod[_Parameters, _Result]]:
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

    def mark(function: Any) -> Any:
        function.__rpc__ = configuration
        return function

    return mark
