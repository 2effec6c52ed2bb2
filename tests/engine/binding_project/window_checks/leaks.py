"""What would leak. The test fails on any such error as the editor quits."""

from editing import part
from editor_checks.global_classes import editor_of, inspect

from godot import EditorInterface, load


def check_an_array_is_unfolded_in_the_inspector():
    inspect("unfolded", "beacon")
    yield
    buttons = editor_of("levels").find_children("*", "Button", True, False)
    unfold = next(button for button in buttons if button.text.startswith("Array"))
    unfold.button_pressed = True
    unfold.pressed.emit()
    assert part("EditorSpinSlider", editor_of("levels")).value == 1


def check_a_breakpoint_is_set_and_removed():
    EditorInterface.edit_script(load("res://actors/turret.py"))
    yield
    code = EditorInterface.get_script_editor().get_current_editor().get_base_editor()
    for is_set in (True, False):
        code.set_line_as_breakpoint(0, is_set)
        yield
        assert bool(EditorInterface.get_script_editor().get_breakpoints()) == is_set
