"""Calls and times of Python functions, for the editor's Profiler."""

import cProfile
from functools import cache

from godot_bridge.debugger.stack import is_binding, project_path

_US_PER_S = 1_000_000

FunctionCost = tuple[str, int, int, int]
"""A signature, calls, inclusive and own microseconds. A NamedTuple's `__new__` would be listed."""


class FunctionProfiler:
    """It runs from when it is made. A call into the engine counts as its caller's own time."""

    def __init__(self) -> None:
        self._profile = cProfile.Profile(builtins=False, subcalls=False)
        self._before: dict[int, tuple[int, float, float]] = {}  # By the id of a code object.
        self._profile.enable()

    def stop(self) -> None:
        self._profile.disable()

    def since_last_asked(self) -> list[FunctionCost]:
        # Totals are compared because from Python 3.12 on, a restart de-optimises all code.
        return self._costs_since(self._before)

    def since_start(self) -> list[FunctionCost]:
        return self._costs_since({})

    def _costs_since(self, before: dict[int, tuple[int, float, float]]) -> list[FunctionCost]:
        """Return the dearest first, and bring `before` up to date."""
        costs = []
        for entry in self._profile.getstats():
            code = entry.code
            calls, total_s, self_s = before.get(id(code), (0, 0.0, 0.0))
            if entry.callcount == calls or isinstance(code, str):
                continue
            before[id(code)] = entry.callcount, entry.totaltime, entry.inlinetime
            if signature := _signature(code.co_filename, code.co_firstlineno, code.co_qualname):
                total_us = round((entry.totaltime - total_s) * _US_PER_S)
                self_us = round((entry.inlinetime - self_s) * _US_PER_S)
                costs.append((signature, entry.callcount - calls, total_us, self_us))
        return sorted(costs, key=lambda cost: -cost[2])


@cache
def _signature(filename: str, line: int, name: str) -> str | None:
    return None if is_binding(filename) else f"{project_path(filename) or filename}::{line}::{name}"
