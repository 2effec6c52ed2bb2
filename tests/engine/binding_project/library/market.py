"""A scene with a node of each kind that a script's paths can lead to, and that script."""

from editing import edit_script, open_scene, write

SOURCE = """from godot import Node3D, exposed, onready


@exposed
class Market(Node3D):
    sign = onready("Sign")

    def _ready(self) -> None:
        pass
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://NAME.py" id="market"]
[ext_resource type="Script" path="res://actors/shop.gd" id="shop"]
[ext_resource type="Script" path="res://listed/lighthouse.py" id="tower"]
[node name="Town" type="Node3D"]
[node name="Market" type="Node3D" parent="."]
script = ExtResource("market")
[node name="Sign" type="Label3D" parent="Market"]
[node name="Shop" type="Node3D" parent="Market"]
script = ExtResource("shop")
[node name="2nd café's \\\\door" type="Marker3D" parent="Market/Shop"]
[node name="Position" type="Timer" parent="Market"]
[node name="HighTower" type="MeshInstance3D" parent="."]
unique_name_in_owner = true
script = ExtResource("tower")
"""
DOOR = "Shop/2nd café's \\door"


def open_market(name):
    """Return the market's node, and its script's text box."""
    write(f"{name}.py", SOURCE)
    write(f"{name}.tscn", SCENE.replace("NAME", name))
    return open_scene(f"{name}.tscn").get_node("Market"), edit_script(f"{name}.py")


def set_text(code, marked):
    """Put the caret where the text has a bar."""
    before, _, after = marked.partition("|")
    code.text = before + after
    code.set_caret_line(before.count("\n"))
    code.set_caret_column(len(before.rpartition("\n")[2]))


def offered(code, typed):
    """Return the completions for what is typed in `_ready`."""
    code.cancel_code_completion()
    set_text(code, SOURCE.replace("pass", typed if "|" in typed else f"{typed}|"))
    code.request_code_completion(True)
    return [option["display_text"] for option in code.get_code_completion_options()]
