"""In the editor: a click on a Python function in the Profiler opens it.

The engine keeps each row's file and line, but only shows them in a tooltip.
"""

import godot
from godot import Node, ResourceLoader, Script, Tree

_PATH_COLUMN, _LINE_COLUMN = 1, 2  # Where the engine keeps them, as metadata.


def install() -> None:
    editor = godot.EditorInterface.get_base_control()
    for session in editor.find_children("*", "ScriptEditorDebugger", True, False)[:1]:
        _link_rows(session)
        session.get_parent().child_entered_tree.connect(_link_rows)  # One for each running game.


def _link_rows(session: Node) -> None:
    for profiler in session.find_children("*", "EditorProfiler", True, False):
        for table in profiler.find_children("*", "Tree", True, False):
            if isinstance(table, Tree):
                table.item_selected.connect(lambda table=table: _open_selected(table))


def _open_selected(table: Tree) -> None:
    row = table.get_selected()
    path = str(row.get_metadata(_PATH_COLUMN))
    if path.startswith("res://") and path.endswith(".py"):
        script = ResourceLoader.load(path)
        if isinstance(script, Script):
            godot.EditorInterface.edit_script(script, row.get_metadata(_LINE_COLUMN))
            godot.EditorInterface.set_main_screen_editor("Script")
