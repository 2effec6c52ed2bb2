"""Stops at breakpoints and after steps, through `sys.settrace`.

Tracing slows all Python, so it is on only while there is a breakpoint or a step under way.
"""

import inspect
import sys
import threading
import traceback
from types import FrameType
from typing import Self

from godot import FileAccess, Signal
from godot_bridge.debugger import engine_state, stops
from godot_bridge.debugger.breakpoints import Breakpoints
from godot_bridge.debugger.stack import project_path
from godot_bridge.debugger.statements import lines_of_statement

_COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"}


class _ThisThreadsStep(threading.local):
    awaiting: "FrameTracer | None" = None  # The step goes on when this coroutine does.
    origin: "FrameTracer | None" = None
    depth = 0


_step = _ThisThreadsStep()


class FrameTracer:
    """One frame's `f_trace`."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._stopped_lines = range(0)

    def __call__(self, frame: FrameType, event: str, argument: object) -> Self:
        if event == "line":
            self._on_line(frame)
        elif event == "return":
            self._on_return(frame, argument)
        return self

    def stop(self, frame: FrameType) -> None:
        source = FileAccess.get_file_as_bytes(self._path)
        self._stopped_lines = lines_of_statement(source, frame.f_lineno)
        _step.origin, _step.awaiting = self, None
        stops.stop_at(frame)
        breakpoints.scan_all()
        catch_up(frame)

    def _on_line(self, frame: FrameType) -> None:
        if frame.f_lineno in self._stopped_lines:
            return
        self._stopped_lines = range(0)
        has_arrived = engine_state.is_stepping() and engine_state.depth() <= 0
        if has_arrived:
            engine_state.end_step()  # Even if Skip Breakpoints forbids the stop.
        is_marked = frame.f_lineno in breakpoints.lines.get(self._path, ())
        if (has_arrived or is_marked) and _may_stop():
            self.stop(frame)

    def _on_return(self, frame: FrameType, result: object) -> None:
        is_awaiting = frame.f_code.co_flags & inspect.CO_COROUTINE and type(result) is Signal
        if is_awaiting and _step.origin is self and engine_state.is_stepping():
            _step.awaiting, _step.depth = self, engine_state.depth()
            engine_state.end_step()
        else:
            engine_state.count_call(-1)


def _may_stop() -> bool:
    return not (stops.this_thread.stop or engine_state.is_skipping_breakpoints())


def _on_call(frame: FrameType, event: str, argument: object) -> FrameTracer | None:
    """This runs for every call in the game, so the usual way out comes soon."""
    path = project_path(frame.f_code.co_filename)
    if path is None:
        return None
    if frame.f_trace and frame.f_trace is _step.awaiting:
        _step.awaiting = None
        engine_state.begin_step(_step.depth)
        return _tracer_for(frame)
    if path not in breakpoints.lines and engine_state.lines_left() <= 0:
        frame.f_trace = None  # A generator would keep the tracer that it had.
        return None
    if tracer := _tracer_for(frame):
        engine_state.count_call(+1)
    return tracer


def _tracer_for(frame: FrameType) -> FrameTracer | None:
    """Give a frame its tracer, unless it has one or is not for the user to stop in."""
    path = project_path(frame.f_code.co_filename)
    if path and frame.f_trace is None and frame.f_code.co_name not in _COMPREHENSIONS:
        frame.f_trace = FrameTracer(path)
    return frame.f_trace if isinstance(frame.f_trace, FrameTracer) else None


def _trace_callers(innermost: FrameType) -> None:
    for frame, _ in traceback.walk_stack(innermost):
        _tracer_for(frame)


def _has_breakpoints() -> bool:
    return bool(breakpoints.lines) and not engine_state.is_skipping_breakpoints()


def switch() -> None:
    """Turn this thread's tracing on or off. Another tool's, such as coverage's, is left alone."""
    is_needed = _has_breakpoints() or engine_state.is_stepping() or _step.awaiting
    if is_needed and sys.gettrace() is None:
        sys.settrace(_on_call)
    elif not is_needed and sys.gettrace() is _on_call:
        sys.settrace(None)


def catch_up(frame: FrameType) -> None:
    """For a thread that has been stopped: the user may have set breakpoints, or begun a step."""
    switch()
    if sys.gettrace() is _on_call:
        _trace_callers(frame)


def stop_in_caller(*_arguments: object, **_options: object) -> None:
    """What `breakpoint()` does."""
    stack = traceback.walk_stack(sys._getframe())
    for frame, _ in stack if _may_stop() else ():
        if tracer := _tracer_for(frame):
            return tracer.stop(frame)


def _follow_breakpoints() -> None:
    if sys.gettrace() not in (None, _on_call):
        return
    # Before Python 3.12, a thread that is already running cannot be reached.
    set_for_threads = getattr(threading, "settrace_all_threads", threading.settrace)
    set_for_threads(_on_call if breakpoints.lines else None)
    switch()
    if breakpoints.lines and not engine_state.is_counting_calls():
        for frame in sys._current_frames().values():
            _trace_callers(frame)


def end() -> None:
    breakpoints.lines.clear()
    _step.awaiting = None
    engine_state.end_step()
    _follow_breakpoints()


breakpoints = Breakpoints(on_change=_follow_breakpoints)
