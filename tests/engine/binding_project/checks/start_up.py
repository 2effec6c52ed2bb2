"""What a game loads of the binding."""

import sys


def check_a_game_does_not_import_the_editors_half(tree):
    assert "godot_bridge.language" in sys.modules
    assert "godot_bridge.editor" not in sys.modules


def check_a_game_with_no_debugger_does_not_import_one(tree):
    assert not {"godot_bridge.debugger", "cProfile"} & sys.modules.keys()
