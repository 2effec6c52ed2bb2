"""The hooks that tie a running game to the engine's debugger."""

import sys
import threading
from contextlib import ExitStack
from importlib.machinery import PathFinder
from types import FrameType

from godot_bridge.debugger import engine_state, stack, stops, tracing
from godot_bridge.debugger.stalls import StallWatch
from godot_bridge.engine import debugging, errors


class DebuggerSession:
    def __init__(self) -> None:
        self._undo = ExitStack()
        self._replace(errors, "after_report", stops.stop_for_error)
        self._replace(threading, "excepthook", _report_from_thread)
        self._stalls: StallWatch | None = None  # Only while breakpoints and steps are ours.
        if debugging.debugpy_port() is None:
            self._replace(sys, "breakpointhook", tracing.stop_in_caller)
            self._undo.callback(tracing.end)
            sys.meta_path.insert(sys.meta_path.index(PathFinder), tracing.breakpoints)
            self._undo.callback(sys.meta_path.remove, tracing.breakpoints)
            self._stalls = StallWatch(_on_stall)
            self._undo.callback(self._stalls.close)

    def close(self) -> None:
        stops.stopped_threads.close()
        self._stalls = None
        self._undo.close()

    def before_run(self, path: str) -> None:
        if self._stalls:
            tracing.breakpoints.watch(path)

    def end_frame(self) -> None:
        if self._stalls:
            self._stalls.has_advanced = True
            tracing.breakpoints.scan_some()
            if engine_state.is_counting_calls():
                # A Step Out of the outermost function would never end, nor would its tracing.
                engine_state.end_step()
            tracing.switch()

    def _replace(self, holder: object, name: str, hook: object) -> None:
        self._undo.callback(setattr, holder, name, getattr(holder, name))
        setattr(holder, name, hook)


def _report_from_thread(failure: threading.ExceptHookArgs) -> None:
    if isinstance(failure.exc_value, Exception):  # `sys.exit()` ends only its thread.
        errors.report(failure.exc_value)


def _on_stall(frame: FrameType) -> None:
    """Either the game was stopped outside Python, or Python is in a loop that Pause must reach."""
    if stops.this_thread.stop:
        return
    # Such a step may be passing over these very frames, whose calls it has not counted.
    is_passing = engine_state.is_counting_calls()
    if stack.levels_from(frame):
        engine_state.read_messages()
    tracing.breakpoints.scan_some()
    if not is_passing:
        tracing.catch_up(frame)
