"""What the edited scene adds to completion, and where Ctrl-click leads."""

from editing import edit_script
from market import DOOR, SOURCE, offered, open_market, set_text

from godot import OK, EditorInterface, ScriptLanguageExtension
from godot_bridge.editor import completion, inference, lookup


def check_node_paths_complete():
    _, code = open_market("paths")
    yield
    paths = {"Sign", "Shop", DOOR, "Position", "..", "../HighTower", "%HighTower"}
    expected = {f'"{path}"'.replace("\\", "\\\\") for path in (*paths, "/root/Scoreboard")}
    for call in ("get_node", "get_node_or_null", "get_node_as", "has_node"):
        assert set(offered(code, f'self.{call}("|")')) == expected, call
    assert offered(code, "onready('%|')") == ["'%HighTower'"]
    assert offered(code, 'print("Sig|")') == []
    code.text = SOURCE


def check_a_nodes_members_complete():
    market, code = open_market("members")
    inference.warm_up().join()
    yield
    for typed, member in [
        ("self.sign.", "billboard"),
        ('self.get_node("Position").', "wait_time"),
        ('timer = self.get_node_or_null(\n"Position"); timer.timeout.', "connect"),
        ('self.get_node("%HighTower").', "reach_m"),
        ('self.get_node_as("../HighTower", Node3D).', "mesh"),
        ('self.get_node("Shop").', "sell"),
        ('self.get_node("Shop").', "STOCK_MAX"),
        ('self.get_node("Shop").sold.', "emit"),
        ('self.get_node("Shop").door.', "normalized"),
        (f"self.get_node({DOOR!r}).", "gizmo_extents"),
        ('self.get_node("/root/Scoreboard").', "points"),
        ('self.get_node("Absent").', "queue_free"),
        ('self.get_node("/root/Absent").', "queue_free"),
        ("from godot import Input; Input.", "is_action_pressed"),
    ]:
        assert member in offered(code, typed), typed
    calling = SOURCE.replace("pass", 'self.get_node("Shop").sell(\uffff')
    hint = completion.complete(calling, "res://members.py", market)["call_hint"]
    assert hint == "sell(\uffffitem: str\uffff, price: int, tax: int)", hint
    code.text = SOURCE


def check_ctrl_click_opens_a_definition():
    _, code = open_market("clicked")
    scripts = EditorInterface.get_script_editor()
    inference.warm_up().join()
    for typed, file, definition in [
        ("self.s|ign", "clicked.py", "sign = "),
        ("self.sign.show(); self._r|eady()", "clicked.py", "def _ready("),
        ('self.get_node("%HighTower").a|rea()', "listed/beacon.py", "def area("),
        ('self.get_node("Shop").g|old', "actors/shop.gd", "var gold "),
        ("from editing import r|ead", "library/editing.py", "def read("),
    ]:
        edit_script("clicked.py")
        set_text(code, SOURCE.replace("pass", f"{typed}\n        pass"))
        yield
        line, column = code.get_caret_line(), code.get_caret_column()
        code.symbol_lookup.emit(code.get_word_under_caret(), line, column)
        yield
        shown = scripts.get_current_editor().get_base_editor()
        assert scripts.get_current_script().resource_path == f"res://{file}", typed
        assert shown.get_line(shown.get_caret_line()).strip().startswith(definition), typed
    code.text = SOURCE


def check_ctrl_click_finds_the_class_reference():
    market, _ = open_market("referring")
    inference.warm_up().join()

    def page(source):
        marked = "from godot import *\n" + source.replace("|", "\uffff")
        found = lookup.look_up(marked, "name", "res://referring.py", market)
        return found["result"] == OK and (found["type"], found["class_name"], found["class_member"])

    for typed, kind, owner, member in [
        ("Ti|mer", "CLASS", "Timer", ""),
        ("In|put", "CLASS", "Input", ""),
        ("Input.get_a|xis", "CLASS_METHOD", "Input", "get_axis"),
        ('self.get_n|ode("Sign")', "CLASS_METHOD", "Node", "get_node"),
        ("self.sign.te|xt", "CLASS_PROPERTY", "Label3D", "text"),
        ("self.position.|x", "CLASS_PROPERTY", "Vector3", "x"),
        ("self.re|ady", "CLASS_SIGNAL", "Node", "ready"),
        ("Vector3.U|P", "CLASS_CONSTANT", "Vector3", "UP"),
        ("KEY|_W", "CLASS_CONSTANT", "@GlobalScope", "KEY_W"),
        ("le|rpf", "CLASS_METHOD", "@GlobalScope", "lerpf"),
        ("T|AU", "CLASS_CONSTANT", "@GDScript", "TAU"),
        ("pass\n    def _pro|cess(self, delta): ...", "CLASS_METHOD", "Node", "_process"),
    ]:
        expected = getattr(ScriptLanguageExtension, f"LOOKUP_RESULT_{kind}"), owner, member
        assert (found := page(SOURCE.replace("pass", typed))) == expected, (typed, found)
    for nowhere in ("unkn|own", "pri|nt", "onre|ady"):
        assert not page(SOURCE.replace("pass", nowhere)), nowhere
