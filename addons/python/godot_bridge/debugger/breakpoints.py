"""Which lines of the project's Python files have a breakpoint.

The engine neither lists its breakpoints nor announces a change: it only answers for one line at a
time. So a file is scanned before it runs, and then all are scanned in turn, for a small share of
the game's time.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from itertools import compress, repeat
from types import ModuleType

from godot import FileAccess, StringName
from godot_bridge.debugger.engine_state import is_breakpoint
from godot_bridge.debugger.stack import project_path

TIME_SHARE_MAX = 0.005
ROUND_INTERVAL_S = 0.2
"""A project small enough to be scanned faster than this is left alone in between."""
_SAVED_UP_S_MAX = 10.0  # So that all of a large project is scanned after a pause.
_REST_S_MAX = 0.5


class Breakpoints:
    """It is also a finder for `sys.meta_path`, to see each module before that runs."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.lines: dict[str, frozenset[int]] = {}  # By res:// path, for files that have any.
        self._on_change = on_change
        self._line_counts: dict[str, int] = {}
        self._turns: deque[str] = deque()
        self._rest_end_s = self._next_round_s = 0.0

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and (source := project_path(spec.origin)):
            self.watch(source)
        return spec

    def watch(self, path: str) -> None:
        """For a file that is about to run, perhaps after an edit."""
        self._line_counts[path] = FileAccess.get_file_as_bytes(path).count(b"\n") + 1
        if path not in self._turns:
            self._turns.append(path)
        self._scan(path)

    def scan_all(self) -> None:
        for path in list(self._line_counts):
            self._scan(path)

    def scan_some(self) -> None:
        """Go on from file to file, until the time saved up is spent or all have been scanned."""
        now_s = time.perf_counter()
        self._rest_end_s = max(self._rest_end_s, now_s - _SAVED_UP_S_MAX)
        if now_s < self._next_round_s:
            return
        for _ in range(len(self._turns)):
            if now_s < self._rest_end_s:
                return
            start_s = time.perf_counter()
            self._turns.rotate()
            self._scan(self._turns[0])
            # Bounded, since a scan that the system has held up would buy minutes of rest.
            self._rest_end_s += min((time.perf_counter() - start_s) / TIME_SHARE_MAX, _REST_S_MAX)
        self._next_round_s = now_s + ROUND_INTERVAL_S

    def _scan(self, path: str) -> None:
        numbers = range(1, self._line_counts[path] + 1)
        found = frozenset(compress(numbers, map(is_breakpoint, numbers, repeat(StringName(path)))))
        if found != self.lines.get(path, frozenset()):
            if found:
                self.lines[path] = found
            else:
                self.lines.pop(path, None)
            self._on_change()
