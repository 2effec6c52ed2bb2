"""pytest's hooks and fixtures inside the engine."""

import faulthandler
import math
import os
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from godot import Engine, Time
from godot_bridge.engine.locations import location_of
from godot_testing.error_log import ErrorLog
from godot_testing.isolation import isolated
from godot_testing.scene_driver import SceneDriver
from godot_testing.stepper import FrameStepper

GRACE_S = 5.0
"""From the time limit, at which a test that waits is failed, to ending one that never waits."""
_TIMER_S = 1e8

__tracebackhide__ = True


class EnginePlugin:
    def __init__(self, stepper: FrameStepper, errors: ErrorLog) -> None:
        self._stepper, self._errors = stepper, errors
        self._terminal = os.dup(2)  # Before pytest captures it.

    @pytest.fixture(autouse=True)
    def _isolation(self) -> Iterator[None]:
        with isolated(self._stepper):
            yield

    @pytest.fixture
    def scene(self, _isolation: None) -> SceneDriver:
        """Loads scenes, steps frames, presses actions and waits for signals."""
        return SceneDriver(self._stepper, self._errors)

    def pytest_report_header(self) -> str:
        return f"engine: Godot {Engine.get_version_info()['string']}"

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if session.config.getini("godot_simulated_ticks"):
            self._simulate_ticks()

    def pytest_configure(self, config: pytest.Config) -> None:
        """A test that calls an `async def` and forgets to run it would prove nothing."""
        config.addinivalue_line("filterwarnings", "error:coroutine .* was never awaited")
        config.addinivalue_line("filterwarnings", "error::pytest.PytestUnraisableExceptionWarning")

    def pytest_collection_finish(self) -> None:
        os.chdir(location_of("res://"))  # As in a game. pytest has read its paths by now.
        try:
            self._errors.check()  # Of the autoloads, and of importing the tests.
        except pytest.fail.Exception as failure:
            pytest.exit(str(failure.msg), pytest.ExitCode.TESTS_FAILED)

    def pytest_enter_pdb(self) -> None:
        self._lift_limit()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, object, object]:
        with self._time_limit(collector.config):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        with self._time_limit(item.config):
            try:
                yield
            finally:
                if self._stepper.has_quit:
                    item.session.shouldfail = "the game quit"
                if not isinstance(sys.exception(), KeyboardInterrupt):
                    self._errors.check()  # After a failure too, as the error is its likely cause.

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @contextmanager
    def _time_limit(self, config: pytest.Config) -> Iterator[None]:
        if limit_s := config.getini("godot_timeout"):
            self._stepper.deadline_s = time.monotonic() + limit_s
            faulthandler.dump_traceback_later(limit_s + GRACE_S, file=self._terminal, exit=True)
        try:
            yield
        finally:
            self._lift_limit()

    def _lift_limit(self) -> None:
        self._stepper.deadline_s = math.inf
        faulthandler.cancel_dump_traceback_later()

    def _simulate_ticks(self) -> None:
        """`--fixed-fps` leaves `Time` on the real clock. A timer adds up the unscaled deltas."""
        began_us = Time.get_ticks_usec()
        timer = self._stepper.tree.create_timer(_TIMER_S, ignore_time_scale=True)

        def ticks_us(_: object) -> int:
            return began_us + round((_TIMER_S - timer.time_left) * 1e6)

        patch.object(type(Time), "get_ticks_usec", ticks_us).start()
        patch.object(type(Time), "get_ticks_msec", lambda _: ticks_us(_) // 1000).start()
