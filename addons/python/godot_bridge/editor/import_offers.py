"""The two ways to have a name imported: accept its completion, or right-click it once marked."""

from functools import partial

import godot
from godot import (
    MOUSE_BUTTON_LEFT,
    CodeEdit,
    EditorContextMenuPlugin,
    EditorPlugin,
    InputEvent,
    InputEventMouseButton,
    exposed,
)
from godot_bridge.editor import diagnostics, importable
from godot_bridge.editor.highlighter import PythonHighlighter
from godot_bridge.editor.imports import NewImport, splice_for

OFFER = " (import)"  # It follows the name in the list of completions.


def add_import(code: CodeEdit, wanted: NewImport) -> None:
    if splice := splice_for(wanted, code.text):
        code.begin_complex_operation()
        code.remove_text(splice.row, splice.column, splice.row, splice.column + splice.removed)
        code.insert_text(splice.text, splice.row, splice.column)
        code.end_complex_operation()


def watch_completions(code: CodeEdit) -> None:
    """No signal says that a completion was accepted, but this one comes before the box acts."""
    code.gui_input.connect(partial(_accept_offer, code))


def _accept_offer(code: CodeEdit, event: InputEvent) -> None:
    option = code.get_code_completion_option(code.get_code_completion_selected_index())
    if not option.get("display_text", "").endswith(OFFER):
        return
    replaces = event.is_action_pressed("ui_text_completion_replace", exact_match=True)
    if isinstance(event, InputEventMouseButton):
        accepts = event.double_click and event.button_index == MOUSE_BUTTON_LEFT
    else:
        accepts = event.is_action_pressed("ui_text_completion_accept", exact_match=True)
    if (accepts or replaces) and (wanted := importable.find(option["insert_text"])):
        code.begin_complex_operation()
        code.confirm_code_completion(replaces)
        add_import(code, wanted)
        code.end_complex_operation()
        code.accept_event()


def add_to_context_menu() -> None:
    plugin = EditorPlugin()
    slot = EditorContextMenuPlugin.CONTEXT_SLOT_SCRIPT_EDITOR_CODE
    plugin.add_context_menu_plugin(slot, ImportMenu())
    plugin.free()


@exposed(tool=True)
class ImportMenu(EditorContextMenuPlugin):
    """Has an entry for each undefined name on the caret's line that can be imported."""

    def _popup_menu(self, paths: list[str]) -> None:
        code = godot.EditorInterface.get_base_control().get_node(paths[0])
        if not (
            isinstance(code, CodeEdit) and isinstance(code.syntax_highlighter, PythonHighlighter)
        ):
            return
        line, undefined = code.get_caret_line() + 1, diagnostics.examine(code.text).undefined
        names = sorted({found.name for found in undefined if found.line == line})
        for wanted in filter(None, map(importable.find, names)):
            self.add_context_menu_item(f'Add "{wanted}"', partial(add_import, wanted=wanted))
