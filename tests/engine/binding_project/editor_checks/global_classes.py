"""Global classes and what the inspector shows of them."""

from editing import frames_until, open_scene, part, save_scene, write

from godot import EditorInterface, ProjectSettings, Resource, ResourceLoader

SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://listed/{script}.py" id="1"]
[node name="Light" type="Node3D"]
script = ExtResource("1")
"""


def inspect(name, script):
    write(f"{name}.tscn", SCENE.format(script=script))
    node = open_scene(f"{name}.tscn")
    EditorInterface.inspect_object(node)
    return node


def inspector_parts(kind):
    return EditorInterface.get_inspector().find_children("*", kind, True, False)


def editor_of(name):
    return next(p for p in inspector_parts("EditorProperty") if p.get_edited_property() == name)


def check_global_classes_are_listed_with_their_bases_and_icons():
    listed = {known["class"]: known for known in ProjectSettings.get_global_class_list()}
    bases = {name: known["base"] for name, known in listed.items()}
    assert bases == {"Stats": "Resource", "Beacon": "Node3D", "Tower": "Beacon"}, bases
    assert listed["Beacon"]["icon"] == "res://addons/python/icon.tres"


def check_a_resource_export_offers_its_class_and_lists_are_saved_typed():
    tower = inspect("offering", "lighthouse")
    yield
    picker = part("EditorResourcePicker", editor_of("stats"))
    assert list(picker.get_allowed_types()) == ["Stats"], picker.get_allowed_types()
    tower.get("levels")[0].set("health", 3)
    text = save_scene()
    assert "levels = Array[ExtResource(" in text and "health = 3" in text, text
    assert inspect("untouched", "lighthouse").get("levels")[0].get("health") == 10


def check_exports_are_grouped_and_a_button_calls_its_method():
    beacon = inspect("grouped", "beacon")
    yield
    names = [info["name"] for info in beacon.get_script().get_script_property_list()]
    assert names == ["stats", "Light", "reach_m", "pattern", "levels", "double"], names
    (button,) = [button for button in inspector_parts("Button") if button.text == "Double"]
    button.pressed.emit()
    assert beacon.reach_m == 8


def check_a_configuration_warning_shows_in_the_scene_dock():
    inspect("warned", "beacon")

    def warnings():
        row = part("Tree", part("SceneTreeEditor", part("SceneTreeDock"))).get_root()
        buttons = range(row.get_button_count(0) if row else 0)
        return "".join(row.get_button_tooltip_text(0, index) for index in buttons)

    yield from frames_until(lambda: "Give it stats." in warnings())


def check_a_tool_script_holds_a_resource_whose_script_is_not_one():
    beacon = inspect("holding", "beacon")
    stats = Resource()
    stats.set_script(ResourceLoader.load("res://listed/stats.py"))
    beacon.set("stats", stats)
    assert beacon.stats == stats


def check_the_project_settings_are_shown():
    shown = {info["name"] for info in ProjectSettings.get_property_list()}
    assert "python/exit_on_error_when_headless" in shown
