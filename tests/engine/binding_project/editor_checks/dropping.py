"""What is dragged into a script arrives as Python."""

from editing import choose, frames_until
from market import DOOR, SOURCE, open_market, set_text

from godot import (
    KEY_ALT,
    KEY_CTRL,
    KEY_META,
    OS,
    EditorInterface,
    Input,
    InputEventKey,
    Vector2,
    load,
)
from godot_bridge.editor import drops

COMMAND = KEY_META if OS.has_feature("macos") else KEY_CTRL


def hold(key, is_held):
    event = InputEventKey()
    event.keycode, event.pressed = key, is_held
    Input.parse_input_event(event)
    Input.flush_buffered_events()


def drop(code, marked, data, key=0):
    """Drop at the bar, and return the text."""
    set_text(code, marked)
    hold(key, True)
    drops.drop(code, EditorInterface.get_script_editor().get_current_script(), Vector2.INF, data)
    hold(key, False)
    return code.text


def nodes(start, *paths):
    return {"type": "nodes", "nodes": [start.get_node(path).get_path() for path in paths]}


def check_dropped_nodes_files_and_properties_are_expressions():
    market, code = open_market("dropped")
    icon = "res://addons/python/icon.tres"
    for data, expected in [
        (
            nodes(market, "Sign", "../HighTower"),
            'self.get_node("Sign"), self.get_node("%HighTower")',
        ),
        (nodes(market, DOOR), 'self.get_node("Shop/2nd café\'s \\\\door")'),
        ({"type": "files", "files": [icon, 'res://a"b']}, f'"{icon}", "res://a\\"b"'),
        ({"type": "resource", "resource": load(icon)}, f'"{icon}"'),
        ({"type": "obj_property", "property": "position"}, '"position"'),
        ("Dragged text is the box's own affair.", ""),
    ]:
        text = drop(code, SOURCE.replace("pass", "print(|)"), data)
        assert text == SOURCE.replace("pass", f"print({expected})"), text
    files, imported = (
        {"type": "files", "files": [icon]},
        SOURCE.replace("onready\n", "onready, preload\n"),
    )
    text = drop(code, SOURCE.replace("pass", "print(|)"), files, COMMAND)
    assert text == imported.replace("pass", f'print(preload("{icon}"))'), text
    text = drop(code, SOURCE.replace('")\n', '")\n|'), files, COMMAND)
    assert text == imported.replace('")\n', f'")\n    ICON = preload("{icon}")\n'), text
    code.text = SOURCE


def check_ctrl_declares_onready_attributes_in_one_step():
    market, code = open_market("declared")
    dragged = nodes(market, "Sign", "Shop", DOOR, "Position", "%HighTower")
    assert (text := drop(code, SOURCE.replace("pass", "pa|ss"), dragged, COMMAND)) == (
        r"""from godot import Label3D, Marker3D, Node3D, Timer, exposed, onready
from listed.lighthouse import Lighthouse as Tower


@exposed
class Market(Node3D):
    sign = onready("Sign")
    sign_2 = onready("Sign", Label3D)
    shop = onready("Shop")
    _2nd_café_s_door = onready("Shop/2nd café's \\door", Marker3D)
    position_2 = onready("Position", Timer)
    high_tower = onready("%HighTower", Tower)

    def _ready(self) -> None:
        pass
"""
    ), text
    code.undo()
    assert code.text == SOURCE


def check_an_attribute_lands_in_the_class_wherever_it_is_dropped():
    market, code = open_market("placed")
    head, line = "from godot import onready\nclass A:\n", '    shop = onready("Shop")\n'
    for before, after in [
        ('    """Doc."""\n\ndef f():\n|\n    pass\n', '    """Doc."""\n+\ndef f():\n\n    pass\n'),
        (
            "    @rpc\n    def f(self):\n|\n        pass\n",
            "+    @rpc\n    def f(self):\n\n        pass\n",
        ),
        ("    a = 1\n\n|\n    b = 2\n", "    a = 1\n\n+\n    b = 2\n"),
        ("|", "+"),
        ("    def f(self):\n        self.x = |\n", "+    def f(self):\n        self.x = \n"),
        (
            "    def f(self):\n        x = \n    def g(self):\n        a\n|\n        b\n",
            "+    def f(self):\n        x = \n    def g(self):\n        a\n\n        b\n",
        ),
        (
            "    a = 1\n|\n@exposed\nclass B:\n    b = 2\n",
            "    a = 1\n\n@exposed\nclass B:\n    b = 2\n+",
        ),
        ("  a = |1\n", '  a = 1\n  shop = onready("Shop")\n'),
    ]:
        text = drop(code, head + before, nodes(market, "Shop"), COMMAND)
        assert text == head + after.replace("+", line), text
    code.text = SOURCE


def check_a_drop_suits_a_plain_module_and_hides_no_name_of_the_users():
    market, code = open_market("fitted")
    icon, head = "res://addons/python/icon.tres", "from godot import preload\n"
    text = drop(code, head + "|", {"type": "files", "files": [icon]}, COMMAND)
    assert text == f'{head}ICON = preload("{icon}")\n', text
    text = drop(code, "from threading import Timer\n|" + SOURCE, nodes(market, "Position"), COMMAND)
    assert "\nimport godot\n" in text and 'onready("Position", godot.Timer)' in text, text
    assert text.count("Timer") == 2
    code.text = SOURCE


def check_alt_declares_an_export_that_is_assigned_on_saving():
    market, code = open_market("exported")
    yield
    text = drop(code, SOURCE.replace("pass", "|pass"), nodes(market, "%HighTower"), KEY_ALT)
    assert '("Sign")\n    high_tower = export(Tower)\n' in text, text
    choose("Save", EditorInterface.get_script_editor())
    yield from frames_until(lambda: market.get("high_tower") == market.get_node("%HighTower"))
