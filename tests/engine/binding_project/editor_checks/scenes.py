"""Scenes in the editor: the inspector, saving, broken scripts, and edits made outside."""

from editing import (
    TURRET,
    TURRET_SCENE,
    frames_until,
    open_scene,
    open_turret,
    save_scene,
    write,
)

from godot import EditorInterface, ResourceLoader

BROKEN = TURRET + "def (\n"
KEPT = [
    "speed = 4.5\n",
    "stance = 4\n",
    'home = NodePath("Mark")\n',
    'target = NodePath("Mark")\n',
    'friends = [NodePath("Mark"), NodePath("Spare")]\n',
    'paint = SubResource("paint")\n',
    '[connection signal="fired" from="Spare" to="." method="on_fired"]\n',
]
LAMP = """
from godot import Node3D, export, exposed
from {name}_units import WATTS

@exposed(tool={tool})
class Lamp(Node3D):
    watts = export(int, default=WATTS)
    speed = export(float)

    def _ready(self):
        self.renamed.connect(self.on_renamed)

    def on_renamed(self):
        self.heard = WATTS
"""
LAMP_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://actors/turret.py" id="1"]
[node name="Lamp" type="Node3D"]
script = ExtResource("1")
speed = 3
"""


def assert_nothing_lost(text):
    assert [line for line in KEPT if line not in text] == [], text
    assert "null" not in text and "label" not in text, text
    (declared,) = [line for line in text.splitlines() if "node_paths" in line]
    assert '"target"' in declared and '"friends"' in declared, text


def is_running(node):
    return type(node).__module__ != "godot"


def is_valid(node):
    return node.has_method("scaled")


def check_the_inspector_shows_exports_and_saves_them():
    turret = open_turret("inspected")
    assert not is_running(turret), "a script that is not a tool must not run"
    assert turret.speed == 4.5
    EditorInterface.inspect_object(turret)
    yield
    rows = EditorInterface.get_inspector().find_children("*", "EditorProperty", True, False)
    shown = {row.get_edited_property(): row for row in rows}
    assert shown["stance"].get_class() == "EditorPropertyEnum"
    (slider,) = shown["speed"].find_children("*", "EditorSpinSlider", True, False)
    assert (slider.min_value, slider.max_value, slider.step, slider.value) == (0, 10, 0.5, 4.5)
    assert turret.get("label") == "turret"
    assert_nothing_lost(save_scene())
    slider.value = 7
    assert "speed = 7.0\n" in save_scene()


def check_a_script_broken_from_the_start_loses_nothing():
    turret = open_turret("born_broken", BROKEN)
    assert not is_valid(turret)
    assert_nothing_lost(save_scene())
    write("born_broken.py", TURRET)
    yield from frames_until(lambda: is_valid(turret))
    assert turret.get("friends") == turret.get_children()
    assert_nothing_lost(save_scene())


def check_a_broken_script_loses_no_override_of_an_instance():
    open_turret("inner", BROKEN)
    EditorInterface.close_scene()
    kept = (
        'friends = [NodePath("Mark")]\n',
        '[connection signal="fired" from="T" to="." method="m"]',
    )
    write(
        "outer.tscn",
        '[gd_scene format=3]\n[ext_resource type="PackedScene" path="res://inner.tscn" id="1"]\n'
        '[node name="Outer" type="Node3D"]\n[node name="T" parent="." instance=ExtResource("1") '
        'node_paths=PackedStringArray("friends")]\n' + "".join(kept),
    )
    open_scene("outer.tscn")
    text = save_scene()
    assert all(line in text for line in kept) and "speed" not in text, text
    assert text.count("[connection") == 1, text


def check_a_script_that_breaks_while_open_loses_nothing():
    turret = open_turret("breaking")
    before = save_scene()
    write("breaking.py", "import sys\nsys.exit('def (')\n" + TURRET)
    yield from frames_until(lambda: not is_valid(turret))
    assert save_scene() == before
    # A scene opened meanwhile may use an export that only the broken version has.
    write("later.tscn", TURRET_SCENE.replace("actors/turret", "breaking").replace("rounds", "new"))
    open_scene("later.tscn")
    assert_nothing_lost(text := save_scene())
    assert "new = 50\n" in text
    EditorInterface.close_scene()


def check_an_edit_to_an_imported_module_reaches_a_running_tool():
    write("tool_units.py", "WATTS = 40\n")
    lamp = open_turret("tool", LAMP.format(name="tool", tool=True), LAMP_SCENE)
    lamp.name = "First"
    assert lamp.heard == 40
    write("tool_units.py", "WATTS = 60\n")
    script = lamp.get_script()
    yield from frames_until(lambda: script.get_property_default_value("watts") == 60)
    lamp.name = "Second"
    assert (lamp.heard, lamp.speed) == (60, 3)


def check_a_script_starts_and_stops_being_a_tool():
    lamp = open_turret("late", LAMP.format(name="late", tool=True), LAMP_SCENE)
    write("late_units.py", "WATTS = 25\n")  # It was missing until now.
    yield from frames_until(lambda: is_running(EditorInterface.get_edited_scene_root()))
    lamp = EditorInterface.get_edited_scene_root()
    lamp.name = "Running"
    assert (lamp.heard, lamp.speed) == (25, 3)
    write("late.py", LAMP.format(name="late", tool=False))
    yield from frames_until(lambda: not is_running(EditorInterface.get_edited_scene_root()))
    assert "speed = 3.0\n" in save_scene()


def check_pythons_caches_are_not_project_files():
    files = EditorInterface.get_resource_filesystem()
    assert ResourceLoader.exists("res://library/expect.py")
    files.scan()
    yield from frames_until(lambda: not files.is_scanning())
    assert files.get_filesystem_path("res://library")
    assert not files.get_filesystem_path("res://library/__pycache__")
