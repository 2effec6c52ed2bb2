"""Runs every `check_*` function in checks/, and prints a verdict for each.

A check takes the tree. One that yields is resumed in the next frame.
"""

import importlib
import json
import traceback

from godot import DirAccess, SceneTree, exposed


@exposed
class RunChecks(SceneTree):
    def __init__(self):
        self._steps = self._run_all()

    def _process(self, delta):
        return next(self._steps, True)

    def _run_all(self):
        for file in DirAccess.get_files_at("res://checks"):
            module = importlib.import_module(f"checks.{file.removesuffix('.py')}")
            for name, check in list(vars(module).items()):
                if name.startswith("check_"):
                    try:
                        yield from check(self) or ()
                        failure = ""
                    except Exception:
                        failure = traceback.format_exc().partition("\n")[2]
                    print("verdict", json.dumps([name, failure]))
