"""A project from `constrictor new` plays, opens and exports, with nothing of the game near it."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from support.addons import commit_all, git
from support.builds import own_templates
from support.new_projects import (
    SETUP_TIMEOUT_S,
    free_port,
    launcher,
    make_project,
    shared_project,
)
from support.processes import ROOT, Game, run_game
from support.starter import Puppet

HERE = Path(__file__).parent
ANNS_SHOTS = "players()['Ann'].gun.shots"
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


@pytest.fixture
def port():
    return free_port()


def guest(project, port, name, *flags):
    return Puppet(project, "--join", "127.0.0.1", "--port", port, "--name", name, *flags)


@contextmanager
def playing_host(project, port):
    with Puppet(project, "--port", port, "--name", "Host") as host:
        host.ask("menu.host('127.0.0.1')")
        yield host


@contextmanager
def dedicated(project, port):
    flags = "--headless", "--host", "127.0.0.1", "--port", port
    with Game(*flags, program=launcher(project)) as server:
        server.wait_for_output("^Listening on")
        yield server


def headless(project, script, *flags):
    words = "godot", "--", "--headless", "--script", HERE / script, "--", *flags
    return Game(*words, program=launcher(project))


def test_guests_come_and_go_through_a_round_on_a_dedicated_server(project, port):
    with dedicated(project, port) as server, guest(project, port, "Ann") as ann:
        ann.until("me() and me().is_aboard and game.airship.is_flying()")
        assert ann.ask("[*players()]") == ["Ann"], "the server has no player"
        ann.until("tree.root.get_camera_3d() == game.get_node('Airship/Pivot/Camera')")
        ann.ask("Input.action_press('jump')")
        ann.until("me().is_in_play() and 20 < me().position.y < 39")
        ann.ask("Input.action_release('jump')")
        ann.until("me().is_on_floor() and hud.hint.text == 'Waiting for another player'")
        with guest(project, port, "ann\x1b\n") as namesake:
            ann.until("me().is_aboard and [*scores()] == ['Ann', 'ann 2']")
            with guest(project, port, "[b]Cat") as cat:
                cat.until("me() and me().is_aboard and len(players()) == len(scores()) == 3")
                assert cat.ask("game.multiplayer.get_peers().tolist()") == [1], (
                    "guests can reach each other"
                )
                namesake.ask("hud.leave_pressed.emit()")
                namesake.until("menu.visible and not players() and not game.zone.is_running()")
                cat.until("[*players()] == [*scores()] == ['Ann', '[b]Cat']")
                namesake.ask("menu.join()")
                namesake.until("not menu.visible and len(players()) == 3 and me().body.is_shown()")
                cat.ask("tree.quit()")
                server.wait_for_output(r"^\[b\]Cat left. Players: 2.", timeout=4)
    assert f"Listening on 127.0.0.1, UDP port {port}.\nAnn joined. Players: 1.\n" in server.output


def test_kills_win_a_round_and_the_next_begins_and_then_the_host_leaves(project, port):
    with playing_host(project, port) as host, guest(project, port, "Ann") as ann:
        host.until("len(players()) == 2")
        host.ask("setattr(rules, 'KILLS_TO_WIN', 2), count_shots('Ann')")
        ann.until("me() and me().is_aboard")
        host.ask("place('Host', 7, -2), place('Ann', 7, 2)")
        ann.ask("each_tick(lambda: len(players()) == 2 and aim_at('Host'))")
        ann.ask("Input.action_press('fire')")
        host.until("not me().is_alive")
        assert host.ask("len(notes)") >= 4
        ann.until("scores() == {'Ann': [1, 0], 'Host': [0, 1]} and me().gun.hits == 4")
        host.until("me().is_alive and me().health == 100")
        verdicts = host.ask("game.spawns.judge([players()['Ann']])")
        gaps = host.ask("[p.position.distance_to(me().position) for p in game.spawns.get_points()]")
        assert verdicts[gaps.index(min(gaps))] == "hidden"
        host.ask("place('Host', 7, -2)")
        ann.until("hud.scoreboard.visible and hud.scoreboard.title.text == 'Ann wins'")
        ann.until("me().is_aboard and not hud.scoreboard.visible and scores()['Ann'] == [0, 0]")
        host.ask("place('Ann', 500, 0)")
        ann.until("me().health < 100")
        host.ask("hud.leave_pressed.emit()")
        ann.until("menu.visible and not (hud.visible or players() or game.zone.is_running())")
        assert ann.ask("menu.notice.text") == "The host has left."
        assert host.ask("len(players())") == 0


def test_a_closed_zone_ends_the_round_and_a_latecomer_starts_on_the_ground(project, port):
    with playing_host(project, port) as host:
        host.ask("setattr(game.airship, 'speed_m_per_s', 200)")
        with guest(project, port, "Ann"), guest(project, port, "Bob") as bob:
            host.until("len(players()) == 3 and not any(p.is_aboard for p in players().values())")
            bob.until("me()")
            bob.ask("hud.leave_pressed.emit()")
            host.until("len(players()) == 2")
            bob.ask("menu.join()")
            host.until("len(players()) == 3")
            assert host.ask("players()['Bob'].position.y") < 1
            host.ask("setattr(game.spawns, 'position', Vector3(500, 0, 0))")
            assert host.ask("game.respawn(me()) or game.zone.contains(me().position)")
            host.ask("setattr(game.zone, 'pace', 0.01), game.zone.start()")
            bob.until("hud.scoreboard.visible and hud.scoreboard.title.text == 'Nobody wins'")


def test_a_hidden_player_is_withheld_but_keeps_a_score(project, port):
    with playing_host(project, port) as host, guest(project, port, "Ann") as ann:
        ann.until("me() and me().is_aboard")
        host.ask("place('Host', 7, -2), place('Ann', 7, 2)")
        ann.until("players()['Host'].position.distance_to(Vector3(7, 0, -2)) < 0.1")
        ann.ask("count_shots('Host')")
        host.ask("Input.action_press('fire')")
        ann.until("len(notes) >= 3")
        host.ask("place('Host', 0, -20), place('Ann', 0, -10)")  # A cottage is between them.
        ann.until("not players()['Host'].visible")
        host.ask("Input.action_release('fire'), me().hurt(500, players()['Ann'].peer)")
        ann.until("scores() == {'Ann': [1, 0], 'Host': [0, 1]}")
        ann.ask("notes.clear()")
        host.ask("place('Host', 7, -2), place('Ann', 7, 2)")
        ann.until("players()['Host'].visible and players()['Host'].is_alive")
        assert ann.ask("notes") == [], "shots fired in hiding were shown late"


@pytest.mark.alone
def test_a_seventeenth_player_is_told_that_the_game_is_full(project, port):
    with dedicated(project, port) as server, guest(project, port, "Crowd") as crowd:
        for count in range(1, 16):
            server.wait_for_output(rf"joined. Players: {count}\.")
            crowd.ask("add_guest()")
        server.wait_for_output(r"^Crowd 16 joined. Players: 16\.")
        with guest(project, port, "Late") as late:
            late.until("menu.notice.text != 'Connecting...'", timeout=30)
            late.ask("menu.join()")
            late.until("menu.notice.text == 'The game is full: 16 players.'", timeout=2)
            crowd.ask("hud.leave_pressed.emit()")
            server.wait_for_output(r"^Crowd left. Players: 15\.")
            late.ask("menu.join()")
            late.until("len(scores()) == 16 and 'Late' in players()")


def test_a_wrong_address_and_a_busy_port_are_reported(project, port):
    with guest(project, port, "Ann") as ann:
        ann.until("menu.notice.text == 'Connecting...'")
        ann.until("menu.visible and menu.notice.text.startswith('No server answered')", timeout=10)
    with dedicated(project, port):
        flags = "--headless", "--host", "127.0.0.1", "--port", port
        second = run_game(*flags, program=launcher(project), expected_errors=["ENet host"])
    assert second.wait() == 1 and "Is another game hosting?" in second.output


def test_hosting_while_a_join_is_under_way_ends_the_join(project, port):
    with guest(project, port, "Ann") as ann:
        ann.until("menu.notice.text == 'Connecting...'")
        ann.ask("menu.host('127.0.0.1')")
        assert ann.ask("[len(players()), connection.peer.get_unique_id()]") == [1, 1]
        ann.ask("notes.append(tree.create_timer(9))")  # Longer than a join may take.
        ann.until("notes[0].time_left <= 0")
        assert ann.ask("[len(players()), menu.visible]") == [1, False]


def test_wild_inputs_gain_nothing(project, port):
    with playing_host(project, port) as host, guest(project, port, "Ann") as ann:
        ann.until("me() and me().is_aboard")
        host.ask("place('Ann', 100, 100), game.zone.stop()")
        record = "notes.append([ann.velocity.length(), ann.eyes.rotation.x, ann.scale.length()])"
        host.ask(f"each_tick(lambda ann=players()['Ann']: {record})")
        for value in ("1e9", "-3e38", "inf", "nan", "40"):
            ann.ask(f"cheat(*['{value}'] * 4)")
            host.until(f"players()['Ann'].gun.shots > {host.ask(ANNS_SHOTS) + 4}")
        speeds, pitches, sizes = np.array(host.ask("notes")).T
    assert speeds.max() == pytest.approx(8, abs=0.01)
    assert (pitches.min(), pitches.max()) == pytest.approx((-1.5, 1.5))
    assert np.allclose(sizes, 3**0.5)


@pytest.mark.alone
def test_shots_at_the_drawn_head_of_a_runner_hit_only_if_they_are_rewound(project, port):
    def share_that_hit():
        before = np.array(host.ask(tally))
        host.until(f"{ANNS_SHOTS} >= {before[1] + 30}")
        hits, shots = np.array(host.ask(tally)) - before
        return hits / shots

    tally = f"players()['Ann'].gun.hits, {ANNS_SHOTS}"
    with playing_host(project, port) as host, guest(project, port, "Ann", "--lag", 200) as ann:
        ann.until("me() and me().is_aboard")
        host.ask("place('Host', 100, 0), place('Ann', 100, 15), game.zone.stop()")
        host.ask("setattr(players()['Ann'].gun, 'damage', 0), each_tick(lambda: zigzag(60))")
        ann.until("players()['Host'].velocity.length() > 7 and debugger.get_ping() > 0.19")
        ann.ask("each_tick(lambda: aim_at('Host')), Input.action_press('fire')")
        assert share_that_hit() >= 0.9
        host.ask("setattr(players()['Ann'].gun.compensator, 'rewind_max_s', 0)")
        assert share_that_hit() <= 0.3


@pytest.mark.alone
def test_running_jumping_firing_and_being_hurt_take_no_correction(project, port):
    with playing_host(project, port) as host, guest(project, port, "Ann", "--lag", 200) as ann:
        ann.until("me() and me().is_aboard")
        host.ask("place('Ann', 7, 2)")
        ann.ask("Input.action_press('fire')")
        ann.until("me().gun.shots > 8")  # Until its first input arrives, the server makes some up.
        before = ann.ask("debugger.get_corrections()")
        ann.ask("Input.action_press('forward'), Input.action_press('jump')")
        ann.ask("each_tick(lambda: (zigzag(45), setattr(me(), 'yaw', (me().yaw + 3.02) % 6 - 3)))")
        host.ask("each_tick(lambda: players()['Ann'].hurt(0.02))")
        ann.until("me().gun.shots > 60 and me().health < 95")
        assert ann.ask("debugger.get_corrections()") == before
        host.ask("setattr(players()['Ann'], 'speed_m_per_s', 4)")
        ann.until(f"debugger.get_corrections() > {before}")


def test_each_example_shows_its_idea(project):
    with headless(project, "kit_examples.gd") as examples:
        assert examples.wait() == 0
    said = examples.output
    assert "Naive: 2.0 shots a second.    By frame: 1, 1, 1, 1\n" in said
    assert "Accumulator: 5.0 shots a second.    By frame: 2, 3, 2, 3\n" in said
    assert "moving an enemy changes the verdicts: true\nOut of every enemy's sight" in said
    assert "by timestamp is nearer than streamed: true" in said


@pytest.mark.only_on("linux")
def test_its_export_hosts_a_game_and_joins_one(project, port, tmp_path):
    how = {"program": launcher(project), "timeout": SETUP_TIMEOUT_S, "env": own_templates()}
    export = run_game("export", "--out", tmp_path, **how)
    assert export.wait() == 0, export.output
    runtime = tmp_path / "game/runtime"
    kit = {runtime / "packages/constrictor_kit", runtime / "project/addons/constrictor_kit"}
    assert {path for path in tmp_path.rglob("constrictor*") if path.is_dir()} == kit
    assert not list(tmp_path.rglob("test_rules*"))
    assert not [*tmp_path.rglob("godot_testing"), *tmp_path.rglob("pytest_plugin*")]
    built, flags = [tmp_path / "game/island_brawl"], ("127.0.0.1", "--port", port)
    with Game("--headless", "--host", *flags, program=built) as server:
        server.wait_for_output("^Listening on")
        with (
            Game("--headless", "--join", *flags, "--name", "Built", program=built),
            guest(project, port, "Ann") as ann,
        ):
            ann.until("sorted(scores()) == ['Ann', 'Built'] and me().is_aboard")
            ann.ask("Input.action_press('jump')")
            ann.until("me().is_on_floor()")


def test_the_kit_works_in_an_existing_project_and_a_teammate_is_told_what_to_run(tmp_path):
    for name, text in USERS_PROJECT.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert "run_kit.py editor" in make_project(tmp_path)
    words = "godot", "--", "--headless", "--script", "check.gd"
    assert "[1, 2, 3]" in run_game(*words, program=launcher(tmp_path, "run_kit.py")).output
    assert {name: (tmp_path / name).read_text() for name in USERS_PROJECT} == USERS_PROJECT
    commit_all(tmp_path)
    assert (
        re.findall(r".*(?:/bin/|__pycache__|\.godot/|libraries/).*", git(tmp_path, "ls-files"))
        == []
    )

    git(tmp_path, "clone", ".", checkout := tmp_path / "teammate")
    words = "godot", "--", "--headless", "--path", checkout, "--import"
    said = run_game(*words, expected_errors=["^(SCRIPT )?ERROR"]).output
    assert f"Run this in {checkout}/\n\n    python3 run_kit.py setup" in said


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
