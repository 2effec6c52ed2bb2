"""Runs a mod's code so that it can be stopped, should it never return.

When to stop it is up to `watch`. With no clock here, that counts steps. The engine puts
`scripts/system/mod_watchdog.py` in its place, which costs a running mod nothing.
"""

import dis
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType
from typing import Any, TypeVar

from constrictor.mods.faults import ModError, error_at, is_in, place_of

Result = TypeVar("Result")
STEPS_MAX = 50_000_000
"""Lines of a mod in one call: seconds of work."""
SET_UP_PATIENCE = 3
"""How many times as long a mod may take to load, to be made, and to start a match."""
_STEPS_PER_CALL = 20
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
"""`while True: pass` on one line, for which Python 3.11 traces no lines."""


class ModCall:
    """One call from the game into a mod."""

    def __init__(self, packages: Collection[str], caller: FrameType, patience: float) -> None:
        self.packages, self.patience = packages, patience
        self.caller: FrameType | None = caller
        """None once it is over."""
        self.overrun: ModError | None = None
        self.spent_s = 0.0
        """How long it took, if `watch` has a clock."""

    def frames(self, frame: FrameType | None) -> list[FrameType]:
        """List the mod's frames that are part of this call, from this one outwards."""
        found: list[FrameType] = []
        while frame is not None:
            if frame is self.caller:
                return found
            if is_in(self.packages, frame):
                found.append(frame)
            frame = frame.f_back
        return []

    def stop(self, frame: FrameType | None) -> None:
        """Raise in the mod, if it is still running. Call from a signal handler or a tracer."""
        if frames := self.frames(frame):
            problem = f"{frames[-1].f_code.co_name} did not finish, and was stopped"
            self.overrun = self.overrun or error_at(place_of(frames[0]), problem)
            self.stop_at_next_line()
            raise _Stopped(self)

    def stop_at_next_line(self) -> None:
        """That may be in an `except:`, which would otherwise send a loop round again."""
        if frames := self.frames(sys._getframe()):
            sys.settrace(lambda *_: None)
            for frame in frames:
                frame.f_trace = self._trace

    def _trace(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise _Stopped(self)
        return self._trace


class _Stopped(BaseException):
    def __init__(self, call: ModCall) -> None:
        self._call = call

    def __del__(self) -> None:
        """A tracer that raises is switched off. If the mod has swallowed this, it is needed."""
        self._call.stop_at_next_line()


@contextmanager
def tracing(tracer: Callable[[FrameType, str, object], Any]) -> Iterator[None]:
    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        yield
    finally:
        if sys.gettrace() in (tracer, None):  # Or else the mod has started a debugger.
            sys.settrace(before)


@contextmanager
def count_steps(call: ModCall) -> Iterator[None]:
    steps, steps_max = 0, STEPS_MAX * call.patience

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal steps
        steps += _STEPS_PER_CALL if event == "call" else 1
        if steps > steps_max:
            call.stop(frame)
        if event == "call":
            if not is_in(call.packages, frame):
                return None
            frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
        return count

    if sys.gettrace():  # A debugger's, or a coverage tool's.
        yield
    else:
        with tracing(count):
            yield


watch: Callable[[ModCall], AbstractContextManager[None]] = count_steps


def run(
    packages: Collection[str],
    function: Callable[..., Result],
    *arguments: Any,
    patience: float = 1,
    spend: Callable[[float], None] | None = None,
) -> Result:
    """Call what may run code of these packages. Raises `ModError` if that had to be stopped."""
    if not packages:
        return function(*arguments)
    call, tracer = ModCall(packages, sys._getframe(), patience), sys.gettrace()
    try:
        with watch(call):
            return function(*arguments)
    finally:
        call.caller = None
        if spend:
            spend(call.spent_s)
        if call.overrun:
            sys.settrace(tracer)
            raise call.overrun from None
