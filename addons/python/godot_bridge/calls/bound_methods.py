"""`self.hit.bind(2)`, `self.add_child.call_deferred(mob)` and `self.land.rpc()`.

In GDScript a method is a Callable. Here the names are added to Python's own type of bound methods,
and exist only for methods of engine objects. Wrapping each method instead would slow every call.
"""

import gc
import inspect
import sys
from collections.abc import Callable
from functools import partial
from types import MethodType
from typing import Any

import _godot
from godot_bridge.calls.receivers import for_receiver, takes_typed_container
from godot_bridge.engine.foreign import ForeignFunction

_CONNECT_PERSIST = 2


class _WithArguments:
    """A function with arguments added or dropped at the end. They stay Python's own objects.

    It equals the bare function, as in the engine, so that `disconnect(self.hit)` finds it.
    """

    def __init__(self, function: Callable[..., Any], added: tuple[object, ...], dropped: int):
        self.function, self.added, self.dropped = function, added, dropped

    def complete(self, given: tuple[object, ...]) -> tuple[object, ...]:
        if len(given) < self.dropped:
            raise TypeError(f"unbind({self.dropped}) got only {len(given)} argument(s) to drop")
        return given[: len(given) - self.dropped] + self.added

    def __call__(self, owner: object, /, *given: object, **named: object) -> Any:
        return self.function(owner, *self.complete(given), **named)

    def __eq__(self, other: object) -> bool:
        return bool(self.function == getattr(other, "function", other))

    def __hash__(self) -> int:
        return hash(self.function)

    def __repr__(self) -> str:
        return f"{self.function!r} with {self.added!r}"


def suit_arguments(target: Any, way: str, given: list[Any]) -> None:
    """Replace those arguments of `target.way(*given)` that would not serve as they are."""
    if way != "connect":
        for_receiver(target, way, given)
    elif isinstance(given[-1], int) and given[-1] & _CONNECT_PERSIST:
        method = given[-2]
        if isinstance(method, MethodType) and isinstance(method.__self__, _godot.Wrapper):
            try:
                given[-2] = as_callable(method, is_saved=True) or method
            except TypeError as error:
                raise TypeError(f"a scene cannot save this connection: {error}") from None


def as_callable(method: Any, is_saved: bool = False) -> object:
    """Return the engine's own Callable for a method that it knows by name, or else None.

    That equals the one that the Signals dock or GDScript makes, and a scene can save it.
    """
    owner, function = method.__self__, method.__func__
    if not isinstance(function, _WithArguments):
        name = _engine_name(owner, function)
        return None if name is None else _godot.Callable(owner, name)
    bare: Any = as_callable(MethodType(function.function, owner), is_saved)
    if bare is None:
        return None
    if function.dropped:
        return bare.unbind(function.dropped)
    if _is_python(function):
        if is_saved:
            return bare.bind(*function.added)
        return bare.bind(
            *(v if _is_unchanged_by_engine(v) else _godot.opaque(v) for v in function.added)
        )
    # Only a call through Python gives a list or a numpy array the type that the method wants.
    is_plain = all(map(_is_unchanged_by_engine, function.added)) or (
        not takes_typed_container(owner, bare.get_method())
        and not any(hasattr(value, "dtype") for value in function.added)
    )
    return bare.bind(*function.added) if is_plain else None


def _engine_name(owner: Any, function: Any) -> str | None:
    if isinstance(function, ForeignFunction):
        return function.name
    if isinstance(function, _godot.Method):
        is_overridden = getattr(type(owner), function.__name__, function) is not function
        return None if is_overridden else function.__name__
    description = vars(type(owner)).get("__script_class__")
    return description.callback_name(function) if description else None


def _is_python(function: object) -> bool:
    while isinstance(function, _WithArguments):
        function = function.function
    return inspect.isfunction(function)


def _is_unchanged_by_engine(value: object) -> bool:
    if isinstance(value, _godot.Wrapper):
        return _godot.is_alive(value)
    if value is None or type(value) in (bool, float) or isinstance(value, _godot.Value):
        return True
    if type(value) is int:
        return value.bit_length() < 64
    return type(value) in (str, bytes) and _godot.convert(value, 0) == value


def bind(method: Any, /, *arguments: object) -> MethodType:
    return MethodType(_WithArguments(method.__func__, arguments, 0), method.__self__)


def unbind(method: Any, /, argcount: int) -> MethodType:
    if argcount < 1:
        raise ValueError("unbind() drops at least one argument")
    return MethodType(_WithArguments(method.__func__, (), argcount), method.__self__)


def call(method: Any, /, *arguments: object) -> object:
    return method(*arguments)


def call_deferred(method: Any, /, *arguments: object) -> None:
    _godot.Callable(bind(method, *arguments)).call_deferred()


def rpc(method: Any, /, *arguments: object, **named: object) -> None:
    rpc_id(method, 0, *arguments, **named)


def rpc_id(method: Any, peer_id: int, /, *arguments: object, **named: object) -> None:
    function = method.__func__
    while isinstance(function, _WithArguments):
        arguments = function.complete(arguments)
        function = function.function
    if named:
        complete = inspect.signature(function).bind(method.__self__, *arguments, **named)
        complete.apply_defaults()
        arguments = complete.args[1:]
    method.__self__.rpc_id(peer_id, function.__name__, *arguments)


class _OnEngineMethods:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __get__(self, method: Any, owner: type | None = None) -> object:
        name = self._function.__name__
        if method is None:
            raise AttributeError(name)
        if isinstance(method.__self__, _godot.Wrapper) and not hasattr(method.__func__, name):
            return partial(self._function, method)
        return getattr(method.__func__, name)  # What Python does when left alone.


def install() -> None:
    (members,) = gc.get_referents(vars(MethodType))  # The dict behind the read-only view.
    functions: list[Callable[..., Any]] = [bind, unbind, call, call_deferred, rpc, rpc_id]
    members.update({function.__name__: _OnEngineMethods(function) for function in functions})
    if sys.version_info >= (3, 13):
        sys._clear_internal_caches()
    else:
        sys._clear_type_cache()
