"""The editor's side of editor.py: once its scene opens, it runs the job and quits."""

import importlib
import sys

from godot import OS, EditorInterface, Node, SceneTree, exposed, start_coroutine


async def run(tree: SceneTree, module: str, *arguments: str) -> None:
    exit_code = 1
    try:
        await tree.process_frame
        EditorInterface.close_scene()
        faults = await importlib.import_module(module).main(*arguments)
        sys.stderr.writelines(f"{fault}\n" for fault in faults)
        exit_code = 1 if faults else 0
    finally:
        tree.quit(exit_code)


@exposed(tool=True)
class EditorJob(Node):
    def _ready(self) -> None:
        if job := OS.get_cmdline_user_args():
            start_coroutine(run(self.get_tree(), *job))  # It outlives this node.
