"""Mends two leaks of Godot 4.6's, which would end the editor with errors in any language."""

import atexit
from functools import partial

import godot
from godot import Button, Node, Tree, TreeItem, instance_from_id

_INSPECTORS_STYLE = "EditorInspectorFlatButton"


def install() -> None:
    atexit.register(_free_stray_buttons)
    editor = godot.EditorInterface.get_base_control()
    for debugger in editor.find_children("*", "EditorDebuggerNode", True, False):
        debugger.connect("breakpoint_toggled", partial(_free_unlisted_rows, debugger, set()))


def _free_stray_buttons() -> None:
    """On unfolding an array, the inspector makes a page of buttons, and adds only those it shows.

    They are freed once the editor is gone: until then, an array that grows may need them.
    """
    for node in map(instance_from_id, Node.get_orphan_node_ids()):
        if isinstance(node, Button) and node.theme_type_variation == _INSPECTORS_STYLE:
            node.free()


def _free_unlisted_rows(debugger: Node, rows: set[TreeItem], *_: object) -> None:
    """The debugger takes a removed breakpoint's row out of its list, and forgets it."""
    for row in rows:
        if row and row.get_tree() is None:
            row.free()
    rows.clear()
    for tree in debugger.find_children("*", "Tree", True, False):
        if isinstance(tree, Tree) and (root := tree.get_root()):
            for file in root.get_children():
                if (first := file.get_first_child()) and first.has_meta("line"):
                    rows.update([file, *file.get_children()])
