"""Turns the engine's errors into failures, and its warnings into Python's."""

import os
import re
import traceback
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from godot import Logger, ProjectSettings, ScriptBacktrace, exposed

ERRORS_SHOWN = 3
_PROJECT = os.path.normpath(ProjectSettings.globalize_path("res://")) + os.sep
_BINDING = os.path.dirname(os.path.dirname(__file__)) + os.sep


class EngineWarning(UserWarning):
    """A warning that the engine printed, or `push_warning` did."""


class _LoggedError(NamedTuple):
    message: str
    file: str
    line: int
    is_warning: bool
    calls: str

    def __str__(self) -> str:
        """A traceback's last line goes first, since pytest's summary shows only one."""
        before, _, cause = self.message.rstrip().rpartition("\n")
        parts = f"Engine error: {cause}", f"  at {self.file}:{self.line}", before, self.calls
        return "\n".join(filter(None, parts)).rstrip()


@exposed
class ErrorLog(Logger):
    def __init__(self) -> None:
        self._unread: deque[_LoggedError] = deque()
        """Any thread may add to it."""
        self._expected: list[tuple[re.Pattern[str], list[str]]] = []

    def has_unread_errors(self) -> bool:
        return not all(entry.is_warning for entry in list(self._unread))

    def check(self) -> None:
        """Fail the test if there has been an error that it does not expect."""
        __tracebackhide__ = True
        errors = []
        for entry in [self._unread.popleft() for _ in range(len(self._unread))]:
            if entry.is_warning:
                warnings.warn_explicit(entry.message, EngineWarning, entry.file, entry.line)
            elif takers := [
                seen for wanted, seen in self._expected if wanted.search(entry.message)
            ]:
                takers[-1].append(entry.message)
            else:
                errors.append(entry)
        if errors:
            pytest.fail("\n\n".join(list(dict.fromkeys(map(str, errors)))[:ERRORS_SHOWN]))

    @contextmanager
    def expecting(self, pattern: str) -> Iterator[list[str]]:
        __tracebackhide__ = True
        self.check()
        seen: list[str] = []
        self._expected.append((re.compile(pattern), seen))
        try:
            yield seen
            self.check()
        finally:
            self._expected.pop()
        if not seen:
            pytest.fail(f"The engine reported no error that matches {pattern!r}.")

    def _log_error(
        self,
        function: str,
        file: str,
        line: int,
        code: str,
        rationale: str,
        editor_notify: bool,
        error_type: int,
        script_backtraces: list[ScriptBacktrace],
    ) -> None:
        calls = [trace.format() for trace in script_backtraces if not trace.is_empty()]
        if error_type != Logger.ERROR_TYPE_SCRIPT:  # An exception brings its own traceback.
            calls.append(_python_calls())
        is_warning = error_type == Logger.ERROR_TYPE_WARNING
        entry = _LoggedError(rationale or code, file, line, is_warning, "\n".join(calls))
        self._unread.append(entry)


def _python_calls() -> str:
    """The engine names only its own line of C++, and not the script that called it."""
    own = [
        frame
        for frame in traceback.extract_stack()
        if frame.filename.startswith(_PROJECT) and not frame.filename.startswith(_BINDING)
    ]
    return "".join(traceback.format_list(own))
