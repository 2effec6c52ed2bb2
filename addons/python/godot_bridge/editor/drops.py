"""Takes what is dragged into a Python script, since the editor's own handler writes GDScript.

The keys are the editor's: Ctrl gives an `onready` or a `preload`, and Alt an export.
"""

from functools import partial
from typing import Any

import godot
from godot import (
    KEY_ALT,
    KEY_CTRL,
    KEY_META,
    OS,
    Callable,
    ClassDB,
    CodeEdit,
    EditorToaster,
    Input,
    Node,
    Object,
    ResourceLoader,
    Script,
    Vector2,
    Vector2i,
)
from godot_bridge.editor import attributes, snippets
from godot_bridge.editor.import_offers import add_import
from godot_bridge.editor.snippets import Snippet
from godot_bridge.language.script_resource import PythonScript

_DRAGGED_TYPES = ("nodes", "files", "files_and_dirs", "resource", "obj_property")


def take_over(code: CodeEdit, script: Script) -> None:
    code.set_drag_forwarding(Callable(), _can_drop, partial(drop, code, script))


def _can_drop(point: Vector2, data: object) -> bool:
    return isinstance(data, dict) and data.get("type") in _DRAGGED_TYPES


def drop(code: CodeEdit, script: Script, point: Vector2, data: Any) -> None:
    if not _can_drop(point, data):
        return  # Dragged text comes here too, and then the box moves it.
    caret = Vector2i(code.get_caret_column(), code.get_caret_line())
    place = code.get_line_column_at_pos(Vector2i(point)) if point.is_finite() else caret
    if data["type"] == "nodes":
        dropped = _for_nodes([code.get_node(path) for path in data["nodes"]], script)
    elif data["type"] == "obj_property":
        dropped = [snippets.quoted(data["property"])]
    else:
        paths = data["files"] if "files" in data else [data["resource"].resource_path]
        is_blank = not code.get_line(place.y).strip()
        dropped = [_for_file(path, script, is_blank) for path in paths if path]
    dropped = [snippet.fitted_to(code.text) for snippet in dropped]
    code.remove_secondary_carets()  # First, or undoing would bring back the drag's own caret.
    code.begin_complex_operation()
    if declared := [snippet for snippet in dropped if snippet.title]:
        _declare(code, script, place.y, declared)
    elif dropped:
        _insert(code, place, ", ".join(snippet.expression for snippet in dropped))
    for wanted in (wanted for snippet in dropped for wanted in snippet.imports):
        add_import(code, wanted)
    code.end_complex_operation()
    code.grab_focus()


def _is_command_held() -> bool:
    return Input.is_key_pressed(KEY_META if OS.has_feature("macos") else KEY_CTRL)


def _for_nodes(nodes: list[Node], script: Script) -> list[Snippet]:
    if not ClassDB.is_parent_class(script.get_instance_base_type() or "Node", "Node"):
        warning = f"Nodes cannot be dropped here: {script.resource_path} does not inherit Node."
        toaster = godot.EditorInterface.get_editor_toaster()
        toaster.push_toast(warning, EditorToaster.SEVERITY_WARNING)
        return []
    start = _node_with(script) or godot.EditorInterface.get_edited_scene_root()
    if _is_command_held():
        return [snippets.onready(node, start, script) for node in nodes]
    if Input.is_key_pressed(KEY_ALT):
        return [snippets.export(node, script) for node in nodes]
    return [snippets.get_node(node, start) for node in nodes]


def _for_file(path: str, script: Script, is_on_blank_line: bool) -> Snippet:
    if ResourceLoader.exists(path) and "::" not in path:
        if _is_command_held():
            return snippets.preload(path, is_declared=is_on_blank_line)
        if Input.is_key_pressed(KEY_ALT) and (resource := ResourceLoader.load(path)):
            return snippets.export(resource, script)
    return snippets.quoted(path)


def _node_with(script: Script) -> Node | None:
    root = godot.EditorInterface.get_edited_scene_root()
    nodes = (root, *root.find_children("*")) if root else ()
    return next((node for node in nodes if node.get_script() == script), None)


def _insert(code: CodeEdit, place: Vector2i, text: str) -> None:
    """A drop on the selection replaces it."""
    if code.get_selection_at_line_column(place.y, place.x) < 0:
        code.deselect()
        code.set_caret_line(place.y)
        code.set_caret_column(place.x)
    code.insert_text_at_caret(text)


def _declare(code: CodeEdit, script: Script, row: int, declared: list[Snippet]) -> None:
    taken = attributes.names_in_use(code.text)
    if description := PythonScript.of(script).description:
        taken |= {name for base in description.cls.__bases__ for name in dir(base)}
    (row, indent), lines = attributes.place_for_attribute(code.text, row), []
    for snippet in declared:
        name = attributes.attribute_name(snippet.title, taken, snippet.is_constant)
        taken.add(name)
        lines.append(f"{indent}{name} = {snippet.expression}")
        if snippet.exported and (owner := _node_with(script)):
            _assign_once_saved(owner, name, snippet.exported)
    above = max(row - 1, 0)
    code.deselect()
    code.set_caret_line(above)
    code.set_caret_column(len(code.get_line(above)))
    code.insert_text_at_caret("\n" + "\n".join(lines))


def _assign_once_saved(owner: Node, name: str, value: Object) -> None:
    """The node has the new export only when the script has been saved, and has run again."""

    def assign() -> None:
        is_declared = owner and any(info["name"] == name for info in owner.get_property_list())
        if is_declared and owner.property_list_changed.is_connected(assign):
            owner.property_list_changed.disconnect(assign)
            if value and owner.get(name) is None:
                owner.set(name, value)
                godot.EditorInterface.mark_scene_as_unsaved()

    owner.property_list_changed.connect(assign, Object.CONNECT_DEFERRED)
