"""Playing from the editor."""

from editing import choose, edit_script, frames_until, part, write

from godot import EditorInterface

SCRIPT = """
from godot import Node, exposed

@exposed
class Played(Node):
    def _ready(self):
        print("Python has", self.get_node("/root/Scoreboard").points)
        breakpoint()
        raise LookupError("played")
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://played.py" id="1"]
[sub_resource type="GDScript" id="2"]
script/source = "extends Node
func _ready():
    Scoreboard.points += 1
    print('GDScript has ', Scoreboard.points)
"
[node name="Played" type="Node"]
script = ExtResource("1")
[node name="First" type="Node" parent="."]
script = SubResource("2")
"""
TICKING = """
from godot import Node, exposed

@exposed
class Ticking(Node):
    said = ()

    def _process(self, delta):
        word = "first"
        if word not in self.said:
            self.said += (word,)
            print("Said", *self.said, isinstance(self, Ticking))
"""
TICKING_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://ticking.py" id="1"]
[node name="Ticking" type="Node"]
script = ExtResource("1")
"""


def caret():
    scripts = EditorInterface.get_script_editor()
    script, tab = scripts.get_current_script(), scripts.get_current_editor()
    return script and (script.resource_path, tab.get_base_editor().get_caret_line() + 1)


def press(within, **fields):
    [button] = (
        button
        for button in within.find_children("*", "Button", True, False)
        if all(getattr(button, name) == value for name, value in fields.items())
    )
    button.button_pressed = button.toggle_mode
    button.pressed.emit()


def check_a_game_prints_to_the_output_panel_and_stops_in_the_script_editor():
    write("played.py", SCRIPT)
    write("played.tscn", SCENE)
    panel = part("RichTextLabel", part("EditorLog"))
    EditorInterface.play_custom_scene("res://played.tscn")
    try:
        yield from frames_until(lambda: caret() == ("res://played.py", 8))
        press(part("ScriptEditorDebugger"), tooltip_text="Continue")
        yield from frames_until(lambda: caret() == ("res://played.py", 9))
        yield from frames_until(lambda: "LookupError: played" in panel.get_parsed_text())
    finally:
        EditorInterface.stop_playing_scene()
    text = panel.get_parsed_text()
    assert "GDScript has 8\nPython has 8\n" in text and "line 9, in _ready" in text, text
    assert "did not stop" not in text and "BdbQuit" not in text


def check_a_row_of_the_profiler_opens_its_function():
    write("profiled.py", TICKING.replace("Ticking", "Profiled").replace("Said", "Profiled"))
    write("profiled.tscn", TICKING_SCENE.replace("ticking", "profiled"))
    panel, profiler = part("RichTextLabel", part("EditorLog")), part("EditorProfiler")
    table = part("Tree", profiler)

    def row():
        item = table.get_root()
        while item and item.get_text(0) != "Profiled._process":
            item = item.get_next_in_tree()
        return item

    EditorInterface.play_custom_scene("res://profiled.tscn")
    try:
        yield from frames_until(lambda: "Profiled first" in panel.get_parsed_text())
        press(profiler, text="Start")
        yield from frames_until(row)
        row().select(0)
    finally:
        EditorInterface.stop_playing_scene()
    yield from frames_until(lambda: caret() == ("res://profiled.py", 8))


def check_a_saved_script_reaches_the_running_game():
    write("ticking.py", TICKING)
    write("ticking.tscn", TICKING_SCENE)
    panel, box = part("RichTextLabel", part("EditorLog")), edit_script("ticking.py")
    EditorInterface.play_custom_scene("res://ticking.tscn")
    try:
        yield from frames_until(lambda: "Said first True" in panel.get_parsed_text())
        box.text = TICKING.replace("first", "second")
        choose("Save", EditorInterface.get_script_editor())
        yield from frames_until(lambda: "Said first second True" in panel.get_parsed_text())
    finally:
        EditorInterface.stop_playing_scene()
