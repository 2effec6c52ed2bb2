"""Stopping a thread in the engine's debugger, which then asks the language about that `Stop`."""

import sys
import threading
import traceback
from dataclasses import dataclass
from types import FrameType

import _godot
from godot import Engine, EngineDebugger, RefCounted
from godot_bridge.debugger import engine_state, stack, variables
from godot_bridge.debugger.previews import preview, shorten
from godot_bridge.debugger.stack import StackLevel
from godot_bridge.language.script_resource import PythonScript

REPEAT_FRAMES_MAX = 60
"""An error that comes again within this many frames is the same fault going on."""

_last_frames_of_errors: dict[tuple[type, str, int], int] = {}


class PlainSelf(RefCounted):
    """Stands for `self` outside a script's methods. Given none, Evaluate resumes the game."""

    def __init__(self) -> None:
        self.members: dict[str, object] = {}

    def _get(self, name: str) -> object:
        return preview(self.members.get(name))


@dataclass
class Stop:
    reason: str = ""
    levels: tuple[StackLevel, ...] = ()
    was_shown: bool = False  # The engine does not say whether it is ignoring error breaks.
    selected: FrameType | None = None
    _plain_self: PlainSelf | None = None

    def select(self, level: int) -> FrameType | None:
        """The engine names no level when it asks for globals. It means the last that it named."""
        self.selected = self.level(level).frame
        return self.selected

    def level(self, index: int) -> StackLevel:
        return self.levels[index] if 0 <= index < len(self.levels) else StackLevel("", 0, "", None)

    def instance_address(self, level: int) -> int:
        frame = self.select(level)
        if address := _godot.instance_address(frame and variables.owner_of(frame)):
            return address
        self._plain_self = self._plain_self or PlainSelf()
        self._plain_self.members = variables.members_of(frame) if frame else {}
        return _godot.instance_address(self._plain_self)

    def evaluate(self, expression: str) -> object:
        """For the Evaluator tab, whose own expressions are the engine's and see only previews."""
        frame = self.selected
        try:
            # One namespace, since a comprehension could not see separate locals.
            return preview(eval(expression, {**frame.f_globals, **frame.f_locals} if frame else {}))
        except BaseException as error:
            return _summary(error)


class _ThisThread(threading.local):
    stop: Stop | None = None


class _StoppedThreads:
    """The engine would crash under one that was still stopped as it shut down."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._count = 0
        self._is_closed = False

    def enter(self) -> bool:
        with self._changed:
            self._count += not self._is_closed
            return not self._is_closed

    def leave(self) -> None:
        with self._changed:
            self._count -= 1
            self._changed.notify()

    def close(self) -> None:
        """Let no more stop, and wait until the user has resumed the rest."""
        with self._changed:
            self._is_closed = True
            self._changed.wait_for(lambda: not self._count)


this_thread, stopped_threads = _ThisThread(), _StoppedThreads()


def stop_at(frame: FrameType) -> None:
    _wait_in(Stop("Breakpoint", tuple(stack.levels_from(frame))), is_error=False)


def stop_for_error(error: BaseException) -> None:
    """Continue would otherwise lead straight back here, for an error in `_process`."""
    stop = Stop(_summary(error), tuple(stack.levels_of_error(error, sys._getframe())))
    place = type(error), stop.level(0).path, stop.level(0).line
    last = _last_frames_of_errors.get(place)
    is_repeat = last is not None and Engine.get_process_frames() - last <= REPEAT_FRAMES_MAX
    if not is_repeat:
        _wait_in(stop, is_error=True)
    if is_repeat or stop.was_shown:
        _last_frames_of_errors[place] = Engine.get_process_frames()


def _wait_in(stop: Stop, is_error: bool) -> None:
    # What the editor looks at may run code, but the engine cannot nest stops.
    if this_thread.stop or not stopped_threads.enter():
        return
    this_thread.stop = stop
    engine_state.end_step()  # Any step is over, even if the engine does not stop.
    try:
        EngineDebugger.script_debug(PythonScript.language, not is_error, is_error)
    finally:
        this_thread.stop = None
        stopped_threads.leave()


def _summary(error: BaseException) -> str:
    lines = traceback.format_exception_only(error)
    return shorten("".join(line for line in lines if not line.startswith(" ")).strip())
