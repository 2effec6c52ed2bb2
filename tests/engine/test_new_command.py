"""A project from `constrictor new` plays, opens and exports, with nothing of the game near it."""

import re
from pathlib import Path

import pytest

from support.builds import own_templates
from support.new_projects import (
    SETUP_TIMEOUT_S,
    free_port,
    launcher,
    make_project,
    shared_project,
)
from support.processes import ROOT, Game, run_game

HERE = Path(__file__).parent
USERS_PROJECT = {
    "project.godot": 'config_version=5\n\n[application]\nconfig/name="Mine"\n',
    "run.py": "print('mine')\n",
    "pyproject.toml": "[tool.black]\n",
    "python/notes.txt": "On snakes.\n",
    "check.gd": """extends SceneTree
func _initialize():
	var timer := FireTimer.new()
	print([true, true, true].map(func(held): return timer.step(0.5, held)))
	timer.free()
	quit()
""",
}
TUTORIAL_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://.tutorial/arena.SUFFIX" id="1"]
[ext_resource type="Script" path="res://addons/constrictor_kit/network_clock.py" id="2"]
[ext_resource type="Script" path="res://addons/constrictor_kit/shrinking_zone.py" id="3"]
[node name="Arena" type="Node3D"]
script = ExtResource("1")
[node name="NetworkClock" type="Node" parent="."]
script = ExtResource("2")
[node name="ShrinkingZone" type="Node3D" parent="." node_paths=PackedStringArray("clock")]
script = ExtResource("3")
clock = NodePath("../NetworkClock")
autostart = true
"""


@pytest.fixture
def project(tmp_path_factory):
    return shared_project(tmp_path_factory)


def headless(project, script, *flags):
    words = "godot", "--", "--headless", "--script", HERE / script, "--", *flags
    return Game(*words, program=launcher(project))


def test_two_players_drop_shoot_respawn_and_part(project):
    port = "--port", free_port()
    with headless(project, "starter_duel.gd", "--host", "127.0.0.1", *port) as host:
        host.wait_for_output("^started")
        with headless(project, "starter_duel.gd", "--join", "127.0.0.1", *port) as guest:
            assert (host.wait(), guest.wait()) == (0, 0)
    assert "aboard at 40 m" in host.output and "aboard at 40 m" in guest.output
    assert host.output.count("respawned with 100.0, away: true") == 2
    assert "hurt by the zone" in host.output
    assert "The guest wins; zone running: true\nThe host has left." in guest.output


def test_each_example_shows_its_idea(project):
    with headless(project, "kit_examples.gd") as examples:
        assert examples.wait() == 0
    said = examples.output
    assert "Naive: 2.0 shots a second.    By frame: 1, 1, 1, 1\n" in said
    assert "Accumulator: 5.0 shots a second.    By frame: 2, 3, 2, 3\n" in said
    assert "moving an enemy changes the verdicts: true\nOut of every enemy's sight" in said
    assert "by timestamp is nearer than streamed: true" in said


@pytest.mark.only_on("linux")
def test_its_export_hosts_a_game_and_joins_one(project, tmp_path):
    how = {"program": launcher(project), "timeout": SETUP_TIMEOUT_S, "env": own_templates()}
    export = run_game("export", "--out", tmp_path, **how)
    assert export.wait() == 0, export.output
    runtime = tmp_path / "game/runtime"
    kit = {runtime / "packages/constrictor_kit", runtime / "project/addons/constrictor_kit"}
    assert {path for path in tmp_path.rglob("constrictor*") if path.is_dir()} == kit
    port, built = ("--port", free_port()), [tmp_path / "game/island_duel"]
    with (
        Game("--headless", "--host", "127.0.0.1", *port, program=built),
        headless(project, "starter_duel.gd", "--join", "127.0.0.1", *port) as guest,
    ):
        guest.wait_for_output("^aboard at 40 m")
    port = "--port", free_port()
    with (
        headless(project, "starter_duel.gd", "--host", "127.0.0.1", *port) as host,
        Game("--headless", "--join", "127.0.0.1", *port, program=built),
    ):
        host.wait_for_output("^aboard at 40 m")


def test_the_kit_works_in_an_existing_project_whose_files_stay_as_they_were(tmp_path):
    for name, text in USERS_PROJECT.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert "run_kit.py editor" in make_project(tmp_path)
    words = "godot", "--", "--headless", "--script", "check.gd"
    assert "[1, 2, 3]" in run_game(*words, program=launcher(tmp_path, "run_kit.py")).output
    assert {name: (tmp_path / name).read_text() for name in USERS_PROJECT} == USERS_PROJECT


def test_the_tutorials_two_scripts_agree_on_the_circle(project):
    page, port = (ROOT / "docs/kit.md").read_text("utf-8"), str(free_port())
    for language, suffix in (("python", "py"), ("gdscript", "gd")):
        script = re.search(f"(?s)```{language}\n(.*?)```", page)[1].replace("27470", port)
        (project / ".tutorial").mkdir(exist_ok=True)  # Hidden, so that it causes no import.
        (project / f".tutorial/arena.{suffix}").write_text(script)
        (project / f".tutorial/{suffix}.tscn").write_text(TUTORIAL_SCENE.replace("SUFFIX", suffix))
    run, circle = ("godot", "--", "--headless"), r"^0 \w*\((-?\d+\.\d)\d*, (-?\d+\.\d)\d*, 60"
    with Game(*run, ".tutorial/gd.tscn", program=launcher(project)) as host:
        drawn = host.wait_for_output(circle).groups()
        with Game(*run, ".tutorial/py.tscn", "--join", program=launcher(project)) as guest:
            assert guest.wait_for_output(circle).groups() == drawn
