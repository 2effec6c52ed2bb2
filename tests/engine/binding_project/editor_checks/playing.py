"""Playing from the editor."""

from editing import frames_until, part, write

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


def check_prints_and_tracebacks_reach_the_output_panel():
    write("played.py", SCRIPT)
    write("played.tscn", SCENE)
    panel = part("RichTextLabel", part("EditorLog"))
    EditorInterface.play_custom_scene("res://played.tscn")
    try:
        yield from frames_until(lambda: "LookupError: played" in panel.get_parsed_text())
    finally:
        EditorInterface.stop_playing_scene()
    text = panel.get_parsed_text()
    assert "GDScript has 8\nPython has 8\n" in text and "line 9, in _ready" in text, text
    assert "breakpoint() at res://played.py:8 did not stop" in text and "BdbQuit" not in text
