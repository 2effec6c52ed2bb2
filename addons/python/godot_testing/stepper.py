"""Lets an ordinary function wait for the engine's frames.

A script cannot step the engine, and nodes belong to the main thread. So pytest runs in a greenlet,
which hands that thread back to the engine whenever a test waits.
"""

import math
import signal
import time
from collections.abc import Callable
from types import FrameType

import pytest
from greenlet import getcurrent, greenlet

from godot import OS, Object, SceneTree, Signal, WorkerThreadPool
from godot import Callable as EngineCallable


class FrameStepper:
    def __init__(self, tree: SceneTree) -> None:
        self.tree = tree
        self.deadline_s = math.inf
        """On `time.monotonic`. After it, waiting fails the test."""
        self.has_quit = False
        self._is_interrupted = False
        self._create_timer = tree.create_timer  # Now, before `isolated` watches its calls.
        self._engine = getcurrent()
        self._tests = greenlet()

    def start(self, program: Callable[[], int]) -> None:
        """Run it from the end of the first frame, and then quit with its result."""

        def run() -> None:
            code: int = pytest.ExitCode.INTERNAL_ERROR
            try:
                code = program()
            finally:
                self.tree.quit(int(code))

        signal.signal(signal.SIGINT, self._interrupt)
        self.tree.physics_frame.connect(_let_the_workers_catch_up)
        self._tests.run = run
        self._frame_end().connect(self._resume)

    def finish(self) -> None:
        """Call it as the engine quits. If that was not our wish, pytest still has to report."""
        self.has_quit = True
        if self._tests:
            self._resume()

    def finish_frame(self) -> None:
        __tracebackhide__ = True
        self._pause_until(self._frame_end)

    def begin_tick(self) -> None:
        __tracebackhide__ = True
        self._pause_until(lambda: self.tree.physics_frame)

    def _frame_end(self) -> Signal:
        """Timers run after every `_process`, and this one in a pause too."""
        return self._create_timer(0).timeout

    def _pause_until(self, moment: Callable[[], Signal]) -> None:
        __tracebackhide__ = True
        if getcurrent() is not self._tests:
            raise RuntimeError("only a test or a fixture can wait, and not what the engine calls")
        if not self.has_quit:
            moment().connect(self._resume, Object.CONNECT_ONE_SHOT)
            self._engine.switch()
        if self.has_quit and self._is_interrupted:
            raise KeyboardInterrupt
        if self.has_quit:
            pytest.fail("The game quit, so no more frames can run.")
        if time.monotonic() > self.deadline_s:
            pytest.fail("This took more real time than `godot_timeout` allows.")

    def _resume(self) -> None:
        self._tests.switch()

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        """Raised in a node script, it only quits the engine. pytest has to be told afterwards."""
        self._is_interrupted = True
        raise KeyboardInterrupt


def _let_the_workers_catch_up() -> None:
    """On simulated time a busy computer steps Jolt faster than its jobs are freed, and it warns."""
    task = WorkerThreadPool.add_task(EngineCallable(OS, "get_name"), True)
    WorkerThreadPool.wait_for_task_completion(task)
