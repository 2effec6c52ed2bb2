"""`await`: coroutines that wait for the engine's signals, as GDScript's do.

There is no event loop. A waiting coroutine is held by its one-shot connection to the signal, and
the engine drops that when either the coroutine's node or the signal's is freed.
"""

from collections.abc import Callable, Coroutine, Generator, Iterator
from contextlib import suppress
from functools import partial
from types import CoroutineType, MethodType
from typing import Any, Generic, TypeVar

import _godot
from godot_bridge.engine import errors
from godot_bridge.engine.classes import class_named

_Result = TypeVar("_Result")
_COMPLETED = "completed"  # As on GDScript's own suspended calls.


class Task(Generic[_Result]):
    """A coroutine that has been started. Await it for its result."""

    def __init__(
        self, coroutine: Coroutine[Any, Any, _Result], give: Callable[[Any], Any] | None = None
    ) -> None:
        self._give = give
        self.is_done = False
        self.result: _Result | None = None
        self._coroutine = coroutine
        self._announcer: Any = None
        self._is_running = False
        self._is_cancelled = False
        self._resume(partial(coroutine.send, None))

    def cancel(self) -> None:
        """End it at the `await` where it waits, or else at its next. `finally` blocks run."""
        self._is_cancelled = True
        if self._is_running or self.is_done:
            return
        self.is_done, self._announcer = True, None  # Whoever awaits it ends too.
        try:
            self._coroutine.close()
        except BaseException as error:
            errors.report(error)

    def __await__(self) -> Generator[Any, Any, _Result | None]:
        if not self.is_done:
            yield self._completion()
        return self.result

    def _completion(self) -> object:
        if self._announcer is None:
            self._announcer = class_named("RefCounted")()
            self._announcer.add_user_signal(_COMPLETED)
        return _godot.Signal(self._announcer, _COMPLETED)

    def _resume(self, step: Callable[[], object]) -> None:
        self._is_running = True
        try:
            awaited = step()
            while fault := _fault_in(awaited):
                awaited = self._coroutine.throw(fault)
        except StopIteration as end:
            self._finish(self._as_declared(end.value))
        except BaseException as error:
            errors.report(error)
            self._finish(None)
        else:
            self._is_running = False
            self._wait_for(awaited)

    def _as_declared(self, result: Any) -> Any:
        """The engine gets a result as its annotation says, unless it cannot hold it at all."""
        if self._give is None or not _engine_can_hold(result):
            return result
        try:
            return self._give(result)
        except (TypeError, ValueError) as error:
            error.add_note(f"in the result of {getattr(self._coroutine, '__qualname__', '')}()")
            errors.report(error)
            return None

    def _wait_for(self, signal: Any) -> None:
        owners = list(_owners(self._coroutine))
        if self._is_cancelled or not all(map(_is_current, owners)):
            return self.cancel()
        wake = _Wake(self)
        method = MethodType(wake, owners[0]) if owners else partial(wake, None)
        signal.connect(method, class_named("Object").CONNECT_ONE_SHOT)  # type: ignore[attr-defined]

    def _wake(self, arguments: tuple[object, ...]) -> None:
        if self.is_done or not all(map(_is_current, _owners(self._coroutine))):
            return self.cancel()
        value = list(arguments) if len(arguments) > 1 else arguments[0] if arguments else None
        self._resume(partial(self._coroutine.send, value))

    def _finish(self, result: _Result | None) -> None:
        self.is_done, self.result, self._is_running = True, result, False
        announcer, self._announcer = self._announcer, None
        if announcer is not None and announcer.has_connections(_COMPLETED):
            announcer.emit_signal(_COMPLETED, result if _engine_can_hold(result) else None)


class _Wake:
    """What is connected to the signal. If it is dropped uncalled, the signal will never come."""

    def __init__(self, task: Task[Any]) -> None:
        self._task: Task[Any] | None = task

    def __call__(self, owner: object, *arguments: object) -> None:
        task, self._task = self._task, None
        if task:
            task._wake(arguments)

    def __del__(self) -> None:
        if self._task:  # Not now: the engine is half-way through destroying an object.
            _godot.release_at_frame_end(_Cancellation(self._task))


class _Cancellation:
    def __init__(self, task: Task[Any]) -> None:
        self._task = task

    def __del__(self) -> None:
        self._task.cancel()


def _owners(coroutine: object) -> Iterator[Any]:
    """Yield the `self` of a coroutine, then those of the coroutines that it is inside a call to."""
    while isinstance(coroutine, CoroutineType) and coroutine.cr_frame:
        owner = coroutine.cr_frame.f_locals.get("self")
        if isinstance(owner, _godot.Wrapper):
            yield owner
        coroutine = coroutine.cr_await


def _is_current(owner: Any) -> bool:
    """Whether it lives, and still has the script that the coroutine is from."""
    return _godot.current(owner) is owner


def _fault_in(awaited: Any) -> Exception | None:
    if not isinstance(awaited, _godot.Signal):
        return TypeError(f"the engine can wait for signals, and not for asyncio's {awaited!r}")
    emitter = awaited.get_object()
    if emitter is None:
        return _godot.FreedObjectError(f"the object with the signal {awaited.get_name()} is freed")
    if not emitter.has_signal(awaited.get_name()):
        return AttributeError(f"{emitter!r} has no signal {awaited.get_name()}")
    return None


def _engine_can_hold(value: object) -> bool:
    with suppress(TypeError, ValueError, ReferenceError, OverflowError):
        _godot.Array([value], 0, "", None)
        return True
    return False


def start_coroutine(coroutine: Coroutine[Any, Any, _Result]) -> Task[_Result]:
    """Run a coroutine up to its first `await`, and leave the rest of it to the engine's signals."""
    if not isinstance(coroutine, Coroutine):
        raise TypeError(
            f"expected a call of an `async def`, such as self.blink(); got {coroutine!r}"
        )
    return Task(coroutine)


async def result_of(returned: Any) -> Any:
    """Await what a GDScript function returned, whether or not that function had to wait."""
    return await returned if _is_suspended_call(returned) else returned


def run_for_engine(
    coroutine: Coroutine[Any, Any, object], give: Callable[[Any], Any] | None
) -> object:
    """Return the result, or a Signal that will carry it. GDScript's `await` takes either."""
    task = Task(coroutine, give)
    return task.result if task.is_done else task._completion()


def _await_signal(signal: object) -> Generator[object, object, object]:
    return (yield signal)


def _is_suspended_call(value: Any) -> bool:
    """The engine hides this class from extensions, so it arrives as a RefCounted."""
    is_plain: bool = type(value) is class_named("RefCounted")
    return is_plain and bool(value.is_class("GDScriptFunctionState"))


def _await_gdscript(call: object) -> Generator[object, object, object]:
    if not _is_suspended_call(call):
        raise TypeError(f"{call!r} cannot be awaited; await one of its signals")
    return _await_signal(_godot.Signal(call, _COMPLETED))


def install() -> None:
    setattr(_godot.Signal, "__await__", _await_signal)  # noqa: B010
    setattr(class_named("RefCounted"), "__await__", _await_gdscript)  # noqa: B010
