"""The script editor under a real pointer and real keys."""

import subprocess

from editing import frames_until, part
from market import SOURCE, open_market

from godot import DisplayServer, EditorInterface, Vector2
from godot_bridge.editor import inference

FRAMES_TO_ANSWER = 3


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True, timeout=30)
    yield from [None] * FRAMES_TO_ANSWER


def with_ctrl(*actions):
    for action in (xdotool("keydown", "ctrl"), *actions, xdotool("keyup", "ctrl")):
        yield from action


def point_at(control, place):
    yield from xdotool("mousemove", *map(int, control.get_screen_position() + Vector2(place)))


def point_at_word(code, word):
    row = next(row for row in range(code.get_line_count()) if word in code.get_line(row))
    column = code.get_line(row).index(word) + 2
    yield from point_at(code, code.get_rect_at_line_column(row, column).get_center())


def start(name):
    _, code = open_market(name)
    EditorInterface.set_main_screen_editor("Script")
    inference.warm_up().join()
    yield from xdotool(
        "windowfocus", DisplayServer.window_get_native_handle(DisplayServer.WINDOW_HANDLE)
    )
    return code


def check_a_node_is_dragged_from_the_scene_dock():
    code = yield from start("dragged")
    tree = part("Tree", part("SceneTreeEditor", part("SceneTreeDock")))
    row = tree.get_item_area_rect(tree.get_root().get_child(0).get_child(2))
    yield from point_at(tree, row.get_center())
    yield from xdotool("mousedown", 1)
    yield from xdotool("mousemove_relative", 30, 0)
    yield from point_at_word(code, "pass")
    yield from with_ctrl(xdotool("mouseup", 1))
    yield from frames_until(lambda: 'position_2 = onready("Position", Timer)' in code.text)
    yield from xdotool("key", "ctrl+z")
    yield from frames_until(lambda: code.text == SOURCE)
    assert code.get_caret_count() == 1


def check_names_are_imported_by_enter_and_by_the_menu_and_ctrl_click_explains_them():
    code = yield from start("typed_in")
    yield from point_at_word(code, "pass")
    yield from xdotool("click", 1, "key", "End", "type", "; Timer, Sprite3")
    yield from frames_until(lambda: len(code.get_code_completion_options()) == 1)
    yield from xdotool("key", "Return")
    yield from frames_until(lambda: "Node3D, Sprite3D, exposed" in code.text)

    yield from point_at_word(code, "Timer")
    yield from xdotool("click", 3)
    menus = EditorInterface.get_script_editor().find_children("*", "PopupMenu", True, False)
    yield from frames_until(lambda: any(menu.visible for menu in menus))
    menu = next(menu for menu in menus if menu.visible)
    assert menu.get_item_text(menu.item_count - 1) == 'Add "from godot import Timer"'
    yield from xdotool("key", "Up", "key", "Return")
    yield from frames_until(lambda: "Sprite3D, Timer, exposed" in code.text)

    yield from with_ctrl(point_at_word(code, "Sprite3D"), xdotool("click", 1))
    pages = EditorInterface.get_script_editor().find_children
    yield from frames_until(lambda: pages("Sprite3D", "EditorHelp", True, False))
