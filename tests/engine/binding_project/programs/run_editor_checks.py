"""Opened as a scene in the editor, runs every `check_*` in a folder, a step a frame."""

import importlib
import json
import traceback

from godot import OS, DirAccess, EditorInterface, Node, exposed


def run_all():
    (folder,) = OS.get_cmdline_user_args()
    for file in DirAccess.get_files_at(f"res://{folder}"):
        module = importlib.import_module(f"{folder}.{file.removesuffix('.py')}")
        for name, check in list(vars(module).items()):
            if name.startswith("check_"):
                yield
                EditorInterface.close_scene()
                try:
                    yield from check() or ()
                    failure = ""
                except Exception:
                    failure = traceback.format_exc().partition("\n")[2]
                print("verdict", json.dumps([name, failure]))


@exposed(tool=True)
class RunEditorChecks(Node):
    def _ready(self):
        tree, steps = self.get_tree(), run_all()

        def step():
            # The editor's progress bars run frames of their own, from inside a step.
            if not steps.gi_running and next(steps, True):
                tree.quit()

        tree.process_frame.connect(step)
