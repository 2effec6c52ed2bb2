"""Writing Python in the editor: Attach Script, colours, errors, saving, and the Signals dock."""

import re

from editing import (
    PROJECT,
    TURRET,
    choose,
    edit_script,
    frames_until,
    open_scene,
    open_turret,
    part,
    read,
    write,
)

from godot import EditorInterface, ProjectSettings, ScriptCreateDialog, load
from godot_bridge.editor import completion, inference


def check_attach_script_offers_python_with_a_template():
    write("bare.tscn", '[gd_scene format=3]\n[node name="Bare" type="Node3D"]\n')
    node, dialog = open_scene("bare.tscn"), ScriptCreateDialog()
    EditorInterface.get_base_control().add_child(dialog)
    dialog.script_created.connect(node.set_script)
    languages = part("OptionButton", dialog)
    index = [languages.get_item_text(row) for row in range(languages.item_count)].index("Python")
    dialog.config("Node3D", "res://sliding_door")
    languages.select(index)
    languages.item_selected.emit(index)
    yield
    dialog.get_ok_button().pressed.emit()
    yield
    assert "class SlidingDoor(Node3D):\n    def _ready(self)" in read("sliding_door.py")
    assert node.has_method("_process")
    dialog.queue_free()


def check_find_in_files_searches_python_without_a_saved_setting():
    assert "py" in ProjectSettings.get_setting("editor/script/search_in_file_extensions")
    ProjectSettings.save()
    assert "search_in_file_extensions" not in read("project.godot")


def check_python_is_coloured():
    lines = ['if x: "a # b"  # c', "'''", "if", "'''; Node(1.5e-3)", "@exposed", r'"\"" if']
    write("coloured.py", "")
    code = edit_script("coloured.py")
    code.text = "\n".join(lines)
    yield
    settings = EditorInterface.get_editor_settings()
    for line, column, role in [
        (0, 0, "control_flow_keyword"),
        (0, 6, "string"),
        (0, 15, "comment"),
        (2, 0, "string"),
        (3, 5, "engine_type"),
        (3, 10, "number"),
        (4, 0, "gdscript/annotation"),
        (5, 5, "control_flow_keyword"),
    ]:
        colour = code.syntax_highlighter.get_line_syntax_highlighting(line)[column]["color"]
        assert colour == settings.get_setting(f"text_editor/theme/highlighting/{role}_color"), role
    setting = "text_editor/theme/highlighting/comment_color"
    chosen = settings.get_setting(setting).inverted()
    settings.set_setting(setting, chosen)
    colours = code.syntax_highlighter.get_line_syntax_highlighting
    yield from frames_until(lambda: colours(0)[15]["color"] == chosen)
    code.text = ""


def check_a_syntax_error_is_marked_on_its_line():
    write("mistyped.py", "a = 1\nb = 2\nc = 3\n")
    code = edit_script("mistyped.py")
    code.insert_text(")", 1, 5)
    yield from frames_until(lambda: code.get_line_background_color(1).a)
    assert [line for line in range(3) if code.get_line_background_color(line).a] == [1]
    code.undo()


def check_jedi_completes_members_and_hints_at_arguments():
    write("completed.py", TURRET)
    code = edit_script("completed.py")

    def offered_after(typed):
        code.text = f"{TURRET}        {typed}"
        code.set_caret_line(code.get_line_count() - 1)
        code.set_caret_column(len(typed) + 8)
        code.request_code_completion(True)
        return [option["insert_text"] for option in code.get_code_completion_options()]

    inference.warm_up().join()
    yield
    assert "global_position" in offered_after("self.glo")
    assert "normalized" in offered_after("self.position.no")
    assert "scaled" in offered_after("self.sca")
    assert "BLUE" in offered_after("Color.BL")
    hint = completion.complete(f"{TURRET}        self.get_child(0, \uffff", "", None)["call_hint"]
    assert re.fullmatch("get_child.idx: .*, \uffffinclude_internal: .*False\uffff.", hint), hint
    code.text = TURRET


def check_a_saved_edit_applies_and_keeps_its_spaces():
    turret, code = open_turret("typed"), edit_script("typed.py")
    yield
    edited = TURRET.replace("    heat: float", "    heat = export(float, default=0.25)")
    code.text = edited
    choose("Save", EditorInterface.get_script_editor())
    assert read("typed.py") == edited
    assert (turret.get("heat"), turret.get("speed")) == (0.25, 4.5)


def check_a_script_opened_by_its_old_path_stays_the_module_that_it_moved_to():
    source = "from godot import Resource, exposed\n@exposed(tool=True)\nclass Moved(Resource):\n"
    write("moved.py", f"{source}    VALUE = 1\n")
    write("before.py.remap", '[remap]\npath="res://moved.py"\n')
    script, code = load("res://before.py"), edit_script("before.py")
    resource = script.new()
    yield
    code.text = edited = f"{source}    VALUE = 2\n"
    choose("Save", EditorInterface.get_script_editor())
    assert read("moved.py") == edited and not (PROJECT / "before.py").exists()
    script.reload(True)
    assert (type(resource).__module__, resource.VALUE) == ("moved", 2)


def check_connecting_a_signal_adds_a_method_to_the_class():
    ending = "\n\ndef after_the_class():\n    pass\n"
    turret = open_turret("connected", TURRET + ending)
    edit_script("connected.py")
    yield
    editor = EditorInterface.get_base_control().get_parent()
    editor.emit_signal("script_add_function_request", turret, "_on_hit", ["from: int", "at: Node"])
    yield from frames_until(lambda: turret.has_method("_on_hit"))
    method = "\n    def _on_hit(self, from_: int, at) -> None:\n        pass\n"
    assert read("connected.py") == TURRET + method + ending
