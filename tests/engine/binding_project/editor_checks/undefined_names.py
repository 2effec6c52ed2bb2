"""A name that is not defined is marked, and the editor offers to import it."""

from editing import choose, edit_script, frames_until, read, write
from market import SOURCE, offered, open_market

from godot import KEY_ENTER, CodeEdit, EditorInterface, InputEventKey
from godot_bridge.editor import diagnostics, importable, inference
from godot_bridge.editor.import_offers import add_import


def marked(source):
    errors = diagnostics.validate(source, "", wants_errors=True)["errors"]
    return [(error["line"], error["column"], error["message"]) for error in errors]


def check_an_undefined_name_is_marked_and_its_script_still_works_in_the_editor():
    source = SOURCE.replace("pass", "Labl(Node3D)")
    write("misspelt.py", source)
    code, scripts = edit_script("misspelt.py"), EditorInterface.get_script_editor()
    yield
    assert code.get_line_background_color(8).a
    colours = code.syntax_highlighter.get_line_syntax_highlighting
    setting = EditorInterface.get_editor_settings().get_setting
    assert colours(8)[8]["color"] == setting("text_editor/theme/highlighting/brace_mismatch_color")
    assert colours(8)[13]["color"] == setting("text_editor/theme/highlighting/engine_type_color")
    lists = scripts.find_children("*", "ItemList", True, False)
    assert ["_ready"] in [[*map(rows.get_item_text, range(rows.item_count))] for rows in lists]
    code.insert_text("# Kept.\n", 0, 0)
    choose("Save", scripts)
    assert read("misspelt.py") == f"# Kept.\n{source}"
    code.insert_text("Labl = print\n", 0, 0)
    yield from frames_until(lambda: not code.get_line_background_color(10).a)
    assert colours(10)[8]["color"] == setting("text_editor/theme/highlighting/user_type_color")
    choose("Save", scripts)


def check_which_names_are_undefined():
    offer = '"Timer" is not defined. Right-click it to import it.'
    assert marked('"é", Timer') == [(1, 6, offer)]
    starred = "from godot import *\nTimer, KEY_W, lerpf, onready, Input, PI\n"
    assert marked(f"{starred}Timr") == [(3, 1, '"Timr" is not defined.')]
    assert marked(f"from math import *\n{starred}tau") == []
    assert marked("from godot import Timr, batch") == [(1, 19, '"Timr" is not in godot.')]
    assert marked("import os\ninjected()  # noqa: F821") == []
    shadowing = "hits = 0\ndef hit():\n    hits += 1"
    assert marked(shadowing) == [(3, 5, '"hits" is read before it is set.')]


def check_where_an_import_is_added():
    names = [
        "AudioStreamPlayer3D",
        "CharacterBody3D",
        "CollisionShape3D",
        "MultiplayerSpawner",
        "Node3D",
    ]
    wrapped = "".join(f"    {name},\n" for name in [*names, "Timer"])
    code = CodeEdit()
    for name, before, after in [
        ("Timer", "from godot import Node, rpc", "from godot import Node, Timer, rpc"),
        ("KEY_W", "from godot import Area3D  # é", "from godot import KEY_W, Area3D  # é"),
        ("rpc", "from godot import Node\nif (", "from godot import Node, rpc\nif ("),
        (
            "rpc",
            "from godot import (\n  Node,  # A\n)",
            "from godot import (\n  Node,  # A\n  rpc,\n)",
        ),
        (
            "Timer",
            f"from godot import {', '.join(names)}  # A",
            f"from godot import (  # A\n{wrapped})",
        ),
        ("Timer", "from godot import *", "from godot import *"),
        ("Timer", '"""Doc."""\nx = 1', '"""Doc."""\n\nfrom godot import Timer\nx = 1'),
        ("Timer", "", "from godot import Timer\n"),
        ("Stats", "import os\nx = 1", "import os\nfrom listed.stats import Stats\nx = 1"),
        ("Tower", "x = 1", "from listed.lighthouse import Lighthouse as Tower\nx = 1"),
        ("math", "from godot import Node", "import math\nfrom godot import Node"),
    ]:
        code.text = before
        for _ in range(2):
            add_import(code, importable.find(name))
            assert code.text == after, code.text
    code.free()


def check_accepting_a_completion_imports_it_in_one_step():
    _, code = open_market("importing")
    inference.warm_up().join()
    yield
    assert "Beacon (import)" in offered(code, "Bea")
    assert offered(code, "Node3")[0] == "Node3D"
    for needs_none in ("self.Spri", "# Spri", '"Spri|"', "def Spri", "spri"):
        assert not [text for text in offered(code, needs_none) if "import" in text], needs_none
    assert offered(code, "Sprite3") == ["Sprite3D (import)"]
    typed, enter = code.text, InputEventKey()
    enter.keycode, enter.pressed = KEY_ENTER, True
    code.gui_input.emit(enter)
    assert code.text == SOURCE.replace("pass", "Sprite3D").replace("Node3D,", "Node3D, Sprite3D,")
    code.undo()
    assert code.text == typed
    code.text = SOURCE
