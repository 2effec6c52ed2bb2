"""Prints what the debugger's states cost a frame, as ratios. docs/debugging.md has the command.

The states take turns within one run. The whole game is imported, so that there is much to scan.
"""

import importlib
import pkgutil
import statistics
import sys
import time

import constrictor
from godot import EngineDebugger, Node3D, SceneTree, Vector3, exposed
from godot_bridge.debugger import tracing
from godot_bridge.debugger.language import LanguageInDebugger
from godot_bridge.debugger.session import DebuggerSession
from godot_bridge.language.script_resource import PythonScript

NODES, FRAMES, ROUNDS = 1000, 60, 15
HERE, ELSEWHERE = "res://tests/engine/debugger_costs.py", "res://python/constrictor/__init__.py"


def clamped(value, limit):
    return max(-limit, min(limit, value))


class Drifter(Node3D):
    speed = 0.0

    def _process(self, delta):
        self.speed = clamped(self.speed + delta, 5.0)
        self.position += Vector3(self.speed, 0, clamped(self.speed, 1.0)) * delta


@exposed
class DebuggerCosts(SceneTree):
    async def _initialize(self):
        for module in pkgutil.walk_packages(constrictor.__path__, "constrictor."):
            importlib.import_module(module.name)
        for _ in range(NODES):
            self.root.add_child(Drifter())
        rounds = [await self.take_turns() for _ in range(ROUNDS)]
        for state in rounds[0]:
            ratio = statistics.median(costs[state] / costs["no hooks"] for costs in rounds)
            print(f"Python {sys.version.split()[0]}, {state}: {ratio:.2f}")
        self.quit()

    async def take_turns(self):
        language = LanguageInDebugger.of(PythonScript.language)
        language.session.close()
        costs = {"no hooks": await self.time_frames()}
        language.session = DebuggerSession()
        costs["no breakpoint"] = await self.time_frames()
        for state, path in (("a breakpoint elsewhere", ELSEWHERE), ("one in the file", HERE)):
            EngineDebugger.insert_breakpoint(1, path)
            tracing.breakpoints.watch(path)
            costs[state] = await self.time_frames()
            EngineDebugger.clear_breakpoints()
            tracing.breakpoints.watch(path)
        EngineDebugger.profiler_enable("servers", True)
        costs["profiling"] = await self.time_frames()
        EngineDebugger.profiler_enable("servers", False)
        return costs

    async def time_frames(self):
        for _ in range(FRAMES // 2):  # The scan spends the time that it has saved up.
            await self.process_frame
        start_s = time.thread_time()
        for _ in range(FRAMES):
            await self.process_frame
        return time.thread_time() - start_s
