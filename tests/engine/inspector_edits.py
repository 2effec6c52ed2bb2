"""Runs in the editor, for test_inspector.py: edits the server and a map as a maker would."""

import re

from godot import EditorInterface
from scripts.mechanics.respawner import Respawner
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting


def open_scene(path):
    EditorInterface.open_scene_from_path(f"res://{path}")
    return EditorInterface.get_edited_scene_root()


def node_of(root, kind):
    if not root.has_node(kind.__name__):
        root.add_child(node := kind())
        node.name, node.owner = kind.__name__, root
    return root.get_node(kind.__name__)


def save(path):
    EditorInterface.save_scene_as(f"res://{path}", False)


def edit_the_rules():
    panel = EditorInterface.get_base_control().find_child("RulesPanel", True, False)
    code, status, button = map(panel.get_node, ("Code", "Bar/Status", "Bar/Save"))
    sound = code.text
    for value, answer in (("'soon'", "Not saved: server.reconnect_s"), ("77.0", "Saved.")):
        code.text = re.sub(r"(?m)^reconnect_s = \S+", f"reconnect_s = {value}", sound)
        assert bool(panel.problem()) == answer.startswith("Not")
        button.pressed.emit()
        assert status.text.startswith(answer), status.text


def check_edits():
    edit_the_rules()
    server = open_scene("scenes/server.tscn")
    zone, respawner, shooting = (node_of(server, k) for k in (SafeZone, Respawner, Shooting))
    zone.set("phases", [zone.phases[0], zone.phases[-1]])
    for phase, values in zip(zone.phases, ((0.5, 1, 4), (0, 1, 2)), strict=True):
        for name, value in zip(("radius_share", "wait_s", "shrink_s"), values, strict=True):
            phase.set(name, value)
    zone.set("placement", "disc")
    zone.set("small_match_pace", 1.0)
    respawner.set("visibility_m", 90)
    respawner.set("choices", 2)
    respawner.set("enemy_distance_m", 5)
    shooting.set("rifle_interval_s", 0.1 + 0.2)
    save("scenes/server.tscn")
    yield
    arena = open_scene("scenes/maps/arena.tscn")
    zone, respawner = node_of(arena, SafeZone), node_of(arena, Respawner)
    respawner.set("choices", 7)
    respawner.set("enemy_distance_m", 6)
    assert zone.first_circle().radius_m == 55 and len(respawner.get_points()) > 20
    assert not zone._get_configuration_warnings()
    save("scenes/maps/arena.tscn")
    zone.phases[1].set("radius_share", 0.9)
    print("warning", *zone._get_configuration_warnings())
    save("scenes/maps/growing.tscn")
