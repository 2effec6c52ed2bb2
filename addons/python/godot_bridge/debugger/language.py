"""What the engine's debugger and profiler ask of the language."""

import sys
from collections.abc import Mapping
from itertools import islice

import _godot
from godot_bridge.debugger import stops, variables
from godot_bridge.debugger.previews import preview
from godot_bridge.debugger.profiler import FunctionCost, FunctionProfiler
from godot_bridge.debugger.session import DebuggerSession
from godot_bridge.language.script_language import PythonLanguage
from godot_bridge.language.script_resource import PythonScript

VARIABLES_MAX = 200
"""Of each kind. Each is a message, and the engine drops those beyond 2,048 in its queue."""
EVALUATOR_NAME = "python"


def _stop() -> stops.Stop:
    """`Engine.capture_script_backtraces` asks for globals at any time."""
    return stops.this_thread.stop or stops.Stop()


def _listing(kind: str, found: Mapping[str, object]) -> dict[str, list[object]]:
    shown = dict(islice(found.items(), VARIABLES_MAX))
    return {kind: list(shown), "values": list(map(preview, shown.values()))}


def _write_rows(costs: list[FunctionCost], address: int, count_max: int) -> int:
    for index, cost in enumerate(costs[:count_max]):
        _godot.write_profile_row(address, index, *cost)
    return min(len(costs), count_max)


class LanguageInDebugger(PythonLanguage):
    def __init__(self, owner_id: int) -> None:
        super().__init__(owner_id)
        self.session = DebuggerSession()
        self._profiler: FunctionProfiler | None = None

    def _finish(self) -> None:
        self._profiling_stop()
        self.session.close()

    def _frame(self) -> None:
        self.session.end_frame()

    def _debug_get_error(self) -> str:
        stop = _stop()
        stop.was_shown = True
        return stop.reason

    def _debug_get_stack_level_count(self) -> int:
        return len(_stop().levels)

    def _debug_get_stack_level_source(self, level: int) -> str:
        return _stop().level(level).path

    def _debug_get_stack_level_line(self, level: int) -> int:
        return _stop().level(level).line

    def _debug_get_stack_level_function(self, level: int) -> str:
        return _stop().level(level).function

    def _debug_get_stack_level_instance(self, level: int) -> int:
        return _stop().instance_address(level)

    def _debug_get_stack_level_locals(self, level: int, *limits: int) -> dict[str, list[object]]:
        frame = _stop().select(level)
        return _listing("locals", variables.locals_of(frame) if frame else {})

    def _debug_get_stack_level_members(self, level: int, *limits: int) -> dict[str, list[object]]:
        frame = _stop().select(level)
        return _listing("members", variables.members_of(frame) if frame else {})

    def _debug_get_globals(self, *limits: int) -> dict[str, list[object]]:
        stop = _stop()
        if not stop.selected:
            return {}
        listing = _listing("globals", variables.globals_of(stop.selected))
        listing["globals"].append(EVALUATOR_NAME)
        listing["values"].append(_evaluate)
        return listing

    def _debug_parse_stack_level_expression(self, level: int, text: str, *limits: int) -> str:
        """For `print` at the prompt of `godot -d`."""
        _stop().select(level)
        return str(_evaluate(text))

    def _profiling_start(self) -> None:
        self._profiling_stop()
        try:
            self._profiler = FunctionProfiler()
        except ValueError as error:  # From Python 3.12 on, there can be only one.
            print(
                f"Python cannot be profiled, as the game profiles itself: {error}", file=sys.stderr
            )

    def _profiling_stop(self) -> None:
        if self._profiler:
            self._profiler.stop()
        self._profiler = None

    def _profiling_get_frame_data(self, address: int, count_max: int) -> int:
        costs = self._profiler.since_last_asked() if self._profiler else []
        return _write_rows(costs, address, count_max)

    def _profiling_get_accumulated_data(self, address: int, count_max: int) -> int:
        costs = self._profiler.since_start() if self._profiler else []
        return _write_rows(costs, address, count_max)


def _evaluate(expression: str) -> object:
    return _stop().evaluate(expression)


class ScriptInDebugger(PythonScript):
    def load(self, from_file: bool = False, again: bool = False) -> int:
        if self.path:  # Not every script is imported: one may be reloaded, or have no module name.
            LanguageInDebugger.of(self.language).session.before_run(self.path)
        return super().load(from_file, again)
