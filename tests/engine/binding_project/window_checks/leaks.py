"""What would leak. The test fails on any such error as the editor quits."""

from editing import part
from editor_checks.global_classes import editor_of, inspect


def check_an_array_is_unfolded_in_the_inspector():
    inspect("unfolded", "beacon")
    yield
    buttons = editor_of("levels").find_children("*", "Button", True, False)
    unfold = next(button for button in buttons if button.text.startswith("Array"))
    unfold.button_pressed = True
    unfold.pressed.emit()
    assert part("EditorSpinSlider", editor_of("levels")).value == 1
