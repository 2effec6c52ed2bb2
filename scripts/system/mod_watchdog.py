"""Stops a mod that never returns, so that the server, `--verify` or the menu can go on."""

import faulthandler
import hashlib
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from constrictor.mods import mod_calls
from constrictor.mods.faults import place_of
from constrictor.mods.mod_calls import ModCall

LIMIT_S = 4.0
"""For one call in a running match. Players' connections outlast it."""
_LOOK_S = 0.25
_STOP_TRIES = 20
_WORK_ROUNDS = 50_000
"""Some tens of milliseconds."""
_STDERR = 2
_DEBUGGERS = ("bdb", "pdb", "godot_bridge.debugger.stops")


def install() -> None:
    """Nothing starts until a mod is first called."""
    mod_calls.watch = _Watchdog().watch


class _Watchdog:
    """A thread looks in on the main one, and signals it if one call has lasted too long."""

    def __init__(self) -> None:
        self._call: ModCall | None = None
        self._started_s = 0.0
        self._timers = threading.Lock()
        """So that none is left running once its call is over."""
        self._thread = threading.Thread(target=self._run, name="mod watchdog", daemon=True)

    @contextmanager
    def watch(self, call: ModCall) -> Iterator[None]:
        if self._thread.ident is None:
            self._start()
        self._call, self._started_s = call, time.perf_counter()
        _set_timers(LIMIT_S)
        try:
            yield
        finally:
            with self._timers:
                _set_timers(0)
                self._call, call.spent_s = None, max(time.perf_counter() - self._started_s, 0)

    def _start(self) -> None:
        self._main = threading.get_ident()
        if sys.platform == "win32":
            signal.signal(signal.SIGABRT, self._stop)
        else:
            signal.signal(signal.SIGVTALRM, self._stop)
            faulthandler.register(signal.SIGPROF, _STDERR, chain=True)
        self._thread.start()

    def _stop(self, number: int, frame: FrameType | None) -> None:
        if self._call and not _is_debugging(frame):
            self._call.stop(frame)

    def _run(self) -> None:
        while True:
            if call := self._call:
                self._restart_timers(call)
            time.sleep(_LOOK_S)
            if call and self._outlasts_limit(call):
                self._interrupt(call)

    def _outlasts_limit(self, call: ModCall) -> bool:
        """Time a call by this thread's own work, as no clock of the system's would be fair.

        Work stops while the process is suspended and slows while it is starved, as the mod's does.
        Yet it goes on while the mod sleeps or blocks. Hashing leaves the interpreter to the mod.
        """
        end_s = time.thread_time() + LIMIT_S * call.patience
        while self._call is call:
            if _is_debugging(self._main_frame()):
                return False
            if time.thread_time() > end_s:
                return True
            self._restart_timers(call)
            hashlib.pbkdf2_hmac("sha256", b"", b"", _WORK_ROUNDS)
        return False

    def _restart_timers(self, call: ModCall) -> None:
        """They count every core's work, so numpy's threads would soon run them down."""
        with self._timers:
            if self._call is call:
                is_debugging = _is_debugging(self._main_frame())
                _set_timers(0 if is_debugging else LIMIT_S)
                if is_debugging:  # Time at a breakpoint is not the mod's.
                    self._started_s = math.inf

    def _interrupt(self, call: ModCall) -> None:
        for _ in range(_STOP_TRIES):
            _signal(self._main)
            time.sleep(_LOOK_S)
            if self._call is not call:
                return
        if frames := call.frames(self._main_frame()):
            # Better to end, and be started again by whatever runs it, than to hang.
            text = f"constrictor: {place_of(frames[0])}: did not finish, and cannot be stopped\n"
            os.write(_STDERR, text.encode(errors="backslashreplace"))
            os._exit(1)

    def _main_frame(self) -> FrameType | None:
        return sys._current_frames().get(self._main)


def _is_debugging(frame: FrameType | None) -> bool:
    """Tell whether debugpy is loaded, or pdb or the editor has stopped the game."""
    stack = traceback.walk_stack(frame) if frame else ()
    return "pydevd" in sys.modules or any(
        outer.f_globals.get("__name__") in _DEBUGGERS for outer, _ in stack
    )


def _signal(thread: int) -> None:
    """Have the main thread run its handler, even from a sleep."""
    if sys.platform == "win32":
        import _thread
        import ctypes

        _thread.interrupt_main(signal.SIGABRT)
        ctypes.pythonapi._PyOS_SigintEvent.restype = ctypes.c_void_p
        ctypes.windll.kernel32.SetEvent(ctypes.c_void_p(ctypes.pythonapi._PyOS_SigintEvent()))
    else:
        signal.pthread_kill(thread, signal.SIGVTALRM)


def _set_timers(limit_s: float) -> None:
    """For one long operation, such as a regular expression, which lets no other thread run.

    The first stops the mod. The second prints the stack and ends the process, if the operation
    heeds no signal.
    """
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, mod_calls.SET_UP_PATIENCE * limit_s)
        signal.setitimer(signal.ITIMER_PROF, 8 * limit_s)
