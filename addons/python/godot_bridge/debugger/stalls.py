"""Gets a word in on the main thread when no frame has ended for a while."""

import sys
import threading
from collections.abc import Callable
from types import FrameType

import _godot

LOOK_INTERVAL_S = 0.1


class StallWatch:
    """`on_stall` is given the frame that it interrupts, as soon as that thread runs any Python."""

    def __init__(self, on_stall: Callable[[FrameType], None]) -> None:
        self.has_advanced = True  # For the main thread to set, each frame.
        self._on_stall = on_stall
        self._is_queued = False
        # Not an Event: from Python 3.12 on, a thread's calls of Python code upset the profiler.
        self._open = threading.Lock()
        self._open.acquire()
        self._thread = threading.Thread(target=self._watch, name="debugger's watch", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._open.release()
        self._thread.join()

    def _watch(self) -> None:
        while not self._open.acquire(timeout=LOOK_INTERVAL_S):
            if not (self.has_advanced or self._is_queued):
                self._is_queued = True  # First, since the call may run before this one returns.
                if not _godot.interrupt_main_thread(self._interrupt):
                    self._is_queued = False
            self.has_advanced = False

    def _interrupt(self) -> None:
        try:
            if self._thread.is_alive():
                self._on_stall(sys._getframe())
        finally:
            self._is_queued = False
