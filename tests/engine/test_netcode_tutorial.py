"""The scripts of docs/netcode.md, as they are printed there, in the scenes that it describes."""

import re

import pytest

from support.binding import engine
from support.kit import project_with_checks
from support.new_projects import free_port
from support.processes import ROOT

KIT = [
    *("predicted_body", "network_smoother", "fire_timer", "lag_compensator"),
    *("rewind_hitbox", "network_replica", "sight_filter", "network_debugger"),
]
HEAD = "[gd_scene format=3]\n" + "".join(
    f'[ext_resource type="Script" path="res://addons/constrictor_kit/{name}.py" id="{name}"]\n'
    for name in KIT
)
PLAYER = """[ext_resource type="Script" path="res://player.SUFFIX" id="own"]
[sub_resource type="CapsuleShape3D" id="capsule"]
[node name="Player" type="CharacterBody3D"]
script = ExtResource("own")
[node name="CollisionShape3D" type="CollisionShape3D" parent="."]
shape = SubResource("capsule")
[node name="PredictedBody" type="Node" parent="."]
script = ExtResource("predicted_body")
inputs = Array[String](["walk", "look", "jump", "fire"])
[node name="NetworkSmoother" type="Node3D" parent="."]
script = ExtResource("network_smoother")
[node name="Camera3D" type="Camera3D" parent="NetworkSmoother"]
position = Vector3(0, 0.7, 0)
[node name="FireTimer" type="Node" parent="."]
script = ExtResource("fire_timer")
[node name="LagCompensator" type="Node3D" parent="."]
script = ExtResource("lag_compensator")
[node name="RewindHitbox" type="Node3D" parent="."]
script = ExtResource("rewind_hitbox")
shape = SubResource("capsule")
[node name="NetworkReplica" type="Node" parent="."]
script = ExtResource("network_replica")
state = Array[String](["health"])
[node name="SightFilter" type="Node" parent="."]
script = ExtResource("sight_filter")
"""
ARENA = """[ext_resource type="Script" path="res://arena.SUFFIX" id="own"]
[node name="Arena" type="Node3D"]
script = ExtResource("own")
[node name="CSGBox3D" type="CSGBox3D" parent="."]
use_collision = true
size = Vector3(60, 1, 60)
[node name="MultiplayerSpawner" type="MultiplayerSpawner" parent="."]
_spawnable_scenes = PackedStringArray("res://player.tscn")
spawn_path = NodePath("..")
[node name="NetworkDebugger" type="CanvasLayer" parent="."]
script = ExtResource("network_debugger")
lag_ms = 100.0
"""
FIRST_LINES = {
    "python": "        self.pull_trigger(delta, is_replay)\n",
    "gdscript": "\tpull_trigger(delta, is_replay)\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return project_with_checks(tmp_path_factory)


@pytest.mark.parametrize(("language", "suffix"), [("python", "py"), ("gdscript", "gd")])
def test_a_lagging_guest_shoots_a_running_host(project, language, suffix):
    page = (ROOT / "docs/netcode.md").read_text("utf-8").replace("27470", str(free_port()))
    player, arena, gun = re.findall(f"(?s)```{language}\n(.*?)```", page)
    gun = re.sub(r"^class .*\n", "", gun)
    player = re.sub(
        r"(?m)^.* _simulate\(.*\n", lambda line: line[0] + FIRST_LINES[language], player
    )
    for name, script, scene in (("player", f"{player}\n{gun}", PLAYER), ("arena", arena, ARENA)):
        (project / f"{name}.{suffix}").write_text(script, "utf-8")
        (project / f"{name}.tscn").write_text(HEAD + scene.replace("SUFFIX", suffix))
    run = "--script", ROOT / "tests/engine/netcode_tutorial.gd"
    with engine(project, *run) as host:
        host.wait_for_output("^started")
        with engine(project, *run, "--join") as guest:
            assert (guest.wait(), host.wait()) == (0, 0)
    assert "saw [100, 75, 50, 25] and a respawn, with 0 corrections" in guest.output
