"""What the engine's debugger knows of breakpoints and steps, read without giving up the GIL.

These are asked thousands of times a second, and each release would cost 5 ms beside a busy thread.

A step is kept where GDScript keeps it, so it can cross from one language to the other. `lines_left`
is positive during one. `depth` counts the calls that must return before it may end: 0 for Step
Over, 1 for Step Out, and negative once any line will do. Each thread has its own.
"""

from collections.abc import Callable
from types import MethodType
from typing import Any

import _godot
from godot import EngineDebugger, StringName
from godot_bridge.api_format import MethodFlag
from godot_bridge.engine import api

_LINES_PER_POLL = 2048  # The engine reads its messages once in this many calls of `line_poll`.


def _keeping_gil(method: str) -> Callable[..., Any]:
    data = api.class_data("EngineDebugger")["methods"][method]
    flags = data[2] & ~MethodFlag.MAY_WAIT.value
    return MethodType(
        _godot.Method(type(EngineDebugger), (*data[:2], flags, *data[3:])), EngineDebugger
    )


is_breakpoint: Callable[[int, StringName], bool] = _keeping_gil("is_breakpoint")
is_skipping_breakpoints: Callable[[], bool] = _keeping_gil("is_skipping_breakpoints")
lines_left: Callable[[], int] = _keeping_gil("get_lines_left")
depth: Callable[[], int] = _keeping_gil("get_depth")
_set_lines_left: Callable[[int], None] = _keeping_gil("set_lines_left")
_set_depth: Callable[[int], None] = _keeping_gil("set_depth")
_line_poll: Callable[[], None] = _keeping_gil("line_poll")


def is_stepping() -> bool:
    return lines_left() > 0


def is_counting_calls() -> bool:
    """Whether a Step Over or a Step Out is under way."""
    return is_stepping() and depth() >= 0


def count_call(change: int) -> None:
    if is_counting_calls():
        _set_depth(depth() + change)


def begin_step(calls_to_return: int) -> None:
    _set_lines_left(1)
    _set_depth(calls_to_return)


def end_step() -> None:
    _set_lines_left(-1)


def read_messages() -> None:
    """If one of them is Pause, this returns when the game is resumed."""
    for _ in range(_LINES_PER_POLL):
        _line_poll()
