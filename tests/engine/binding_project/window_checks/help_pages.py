"""Docstrings as the editor's help, and global classes in Add Node."""

from editing import frames_until, part
from editor_checks.global_classes import editor_of, inspect

from godot import EditorInterface


def check_the_string_under_an_export_is_its_tooltip():
    inspect("explained", "lighthouse")

    def tooltip():
        EditorInterface.get_script_editor().goto_help("class_property:Tower:reach_m")
        pages = EditorInterface.get_script_editor().find_children("*", "RichTextLabel", True, False)
        return "".join(page.get_parsed_text() for page in pages)

    yield from frames_until(lambda: "How far the light reaches, as in" in tooltip())
    assert editor_of("reach_m").tooltip_text == "property|Tower|reach_m"


def check_add_node_makes_a_global_class():
    root = inspect("adding", "beacon")
    dock = part("SceneTreeDock")
    buttons = dock.find_children("*", "Button", True, False)
    next(known for known in buttons if "Add/Create" in known.tooltip_text).pressed.emit()
    dialog = part("CreateDialog", dock)
    boxes = dialog.find_children("*", "LineEdit", True, False)
    search = next(box for box in boxes if box.is_visible_in_tree())
    search.text = "Tower"
    search.text_changed.emit("Tower")

    def is_chosen():
        rows = [tree.get_selected() for tree in dialog.find_children("*", "Tree", True, False)]
        return any(row and row.get_text(0).startswith("Tower") for row in rows)

    yield from frames_until(is_chosen)
    dialog.get_ok_button().pressed.emit()
    yield from frames_until(root.get_child_count)
    assert root.get_child(0).get_script().resource_path == "res://listed/lighthouse.py"
