"""The mechanics' nodes in real matches: each signal and each method agrees with the match log."""

import json
import re
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.on_map import engine_command, result_in
from benchmarks.processes import read_log
from support.binding import engine
from support.matches import LOOPBACK
from support.processes import ROOT, TIMEOUT_S, Game, run_game

RULES = ROOT / "tests/engine/mechanics/rules.toml"


def listen(*arguments):
    return engine(ROOT, "--script", "res://tests/engine/mechanics/listener.py", "--", *arguments)


class Side:
    def __init__(self, output, log):
        self._heard = [json.loads(line) for line in re.findall(r"^heard (.*)", output, re.M)]
        self.log = log

    def heard(self, source, what):
        return [values for who, name, *values in self._heard if (who, name) == (source, what)]

    def logged(self, event):
        return read_log(self.log, event)

    def story(self, source):
        """List the phases that a zone announced, and its stops."""
        return [
            values[0] if name == "phase_announced" else name
            for who, name, *values in self._heard
            if who == source and name in ("phase_announced", "stopped")
        ]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Two matches. In the second, a script on the server stops the zone and starts it again."""
    folder = tmp_path_factory.mktemp("mechanics")
    served, seen = folder / "server.jsonl", folder / "client.jsonl"
    (folder / "kept").mkdir()
    game = "--map", "arena", "--config", RULES, "--bots", 9, "--min-players", 1, "--matches", 2
    with listen("server", *LOOPBACK, *game, "--log", served, "--record", folder / "kept") as server:
        address = server.wait_for_output(r"^Listening on (\S+)\n")[1]
        with listen("join", address, "--headless", "--log", seen) as client:
            assert server.wait() == 0
            client.wait()
    recordings = sorted((folder / "kept").iterdir(), key=lambda path: path.stat().st_mtime)
    return SimpleNamespace(
        server=Side(server.output, served), client=Side(client.output, seen), recordings=recordings
    )


@pytest.fixture(params=["server", "client"])
def side(played, request):
    return getattr(played, request.param)


@pytest.mark.parametrize("source", ["zone", "map's zone"])
def test_each_phase_is_announced_once_and_each_zone_stops(played, side, source):
    logged, heard = played.server.logged("zone"), side.heard(source, "phase_announced")
    assert [phase for phase, _ in heard] == [line["phase"] for line in logged]
    assert np.allclose([circle for _, circle in heard], [line["to"] for line in logged], atol=1e-3)
    assert side.story(source) == [0, 1, 2, "stopped", 0, "stopped", 0, 1, 2, "stopped"]
    assert side.heard(source, "stopped") == [[False]] * 3, "it is not running at the signal"
    assert len(side.logged("zone_stopped")) == 1


def test_the_zone_plays_by_the_rules_that_its_exports_stand_for(played):
    firsts = [line for line in played.server.logged("zone") if line["phase"] == 0]
    assert [line["from"][2] for line in firsts] == [45] * 3
    assert firsts[0]["to"] == firsts[1]["to"], "a seed repeats the circles"
    assert {damage for _, damage, *_ in played.server.heard("zone", "hurt")} <= {15, 20, 50}


def test_the_zone_answers_as_the_log_has_it(played, side):
    logged, asked = played.server.logged("zone"), side.heard("zone", "asked")
    assert len(asked) > 10
    for (answer,) in asked:
        time_s = answer["t"]
        # A client's clock may be a little behind the announcement.
        line = [x for x in logged if x["phase"] == answer["phase"] and x["t"] <= time_s + 0.5][-1]
        start_s, end_s = line["start"], line["start"] + line["duration"]
        share = np.clip((time_s - start_s) / line["duration"], 0, 1)
        circle = np.multiply(line["from"], 1 - share) + np.multiply(line["to"], share)
        assert answer["circle"] == pytest.approx(circle, abs=1e-3)
        assert answer["next"] == pytest.approx(line["to"], abs=1e-3)
        assert answer["contains"] == [circle[2] > 0.01, False]
        assert not answer["is_starting"]
        if min(abs(time_s - start_s), abs(time_s - end_s)) > 1e-6:
            assert answer["is_shrinking"] == (start_s < time_s < end_s)
            due_s = start_s if time_s < start_s else end_s
            assert answer["time_left"] == pytest.approx(max(due_s - time_s, 0), abs=1e-5)


@pytest.mark.parametrize("source", ["zone", "map's zone"])
def test_hurt_comes_for_each_player_that_the_zone_damages(played, source):
    logged = [line for line in played.server.logged("damage") if line["cause"] == "zone"]
    heard = played.server.heard(source, "hurt")
    assert len(logged) > 20
    assert [(player, damage, inside) for player, damage, inside, _ in heard] == [
        (line["player"], line["amount"], False) for line in logged
    ]
    assert played.client.heard(source, "hurt") == []


def test_a_stopped_zone_hurts_nobody(played):
    (stop,), restart = played.server.logged("zone_stopped"), played.server.logged("zone")[4]
    times_s = [line["t"] for line in played.server.logged("damage") if line["cause"] == "zone"]
    assert restart["t"] - stop["t"] == pytest.approx(1.5, abs=0.1)
    assert [time_s for time_s in times_s if stop["t"] <= time_s < restart["t"]] == []


@pytest.mark.parametrize("source", ["respawner", "map's respawner"])
def test_picked_comes_once_for_each_spawn(played, source):
    logged, heard = played.server.logged("spawn"), played.server.heard(source, "picked")
    assert len(logged) > 20, "ten players start each match, and some must return"
    assert [seen for _, seen in heard] == [line["seen"] for line in logged]
    assert np.allclose([place for place, _ in heard], [x["position"] for x in logged], atol=1e-3)


def test_a_script_can_judge_and_pick_during_a_match(side):
    ((verdicts, inside, taken, picked),) = side.heard("respawner", "asked")
    assert verdicts[taken] == "ruled_out", "the enemy stands on it"
    assert {"hidden", "seen"} <= set(verdicts) and verdicts[picked] == "hidden"
    assert {verdict for verdict, is_in in zip(verdicts, inside, strict=True) if not is_in} == {
        "ruled_out"
    }
    assert len(side.heard("respawner", "own pick")) == 1


def test_fired_says_who_fired_each_shot(played):
    """Within one tick the log groups shots by kind of weapon, so there the order can differ."""
    shots = [line for line in played.server.logged("shot") if line["item"] != "fists"]
    heard = played.server.heard("shooting", "fired")
    shooters, times = [who for who, count in heard for _ in range(count)], [s["t"] for s in shots]
    assert len(shots) > 20
    logged = sorted((line["t"], line["player"]) for line in shots)
    assert sorted(zip(times, shooters, strict=True)) == logged
    own = played.client.logged("joined")[0]["player"]
    assert {player for player, _ in played.client.heard("shooting", "fired")} == {own}


def test_the_clock_syncs_and_is_the_zones_time(played):
    client = played.client
    assert client.heard("clock", "synced") == [[True]]
    assert len(client.heard("clock", "jumped")) >= len(client.logged("clock_set")) > 0
    for now_s, zones_s, round_trip_s in client.heard("clock", "asked"):
        assert zones_s <= now_s < zones_s + 1 and 0 <= round_trip_s < 1


def test_a_stamp_that_a_script_feeds_reaches_the_estimate_that_the_session_reads(played):
    ((fed_us, stamp_us, is_the_sessions),) = played.client.heard("clock", "fed")
    assert fed_us == [stamp_us] and is_the_sessions


def test_a_carried_zone_opens_no_rpc(played):
    assert played.server.heard("zone", "rpcs") == [[{}]]


def test_the_match_verifies_on_the_nodes_although_a_script_picked(played):
    assert "Verified: all" in run_game("replay", played.recordings[0], "--verify").output


def assert_all_draw_the_clients_zone(*arguments):
    script = "res://tests/engine/mechanics/readers.py"
    with engine(ROOT, "--script", script, "--", *arguments) as game:
        drawn = json.loads(game.wait_for_output(r"^drawn (.*)\n")[1])
        assert game.wait() == 0
    assert drawn["reads_it"] == [True] * 4, "the wall, the minimap, the tint and the timer"
    assert drawn["wall"] == pytest.approx(drawn["circle"], abs=1e-3)
    assert drawn["minimap"] == pytest.approx(drawn["circle"], abs=1e-3)


def test_a_replay_is_drawn_from_the_clients_zone_node(played):
    assert_all_draw_the_clients_zone("replay", played.recordings[0])


def test_a_live_match_is_drawn_from_the_clients_zone_node():
    game = "--map", "arena", "--config", RULES, "--bots", 3, "--min-players", 1
    with Game("server", *LOOPBACK, *game) as server:
        assert_all_draw_the_clients_zone(
            "join", server.wait_for_output(r"^Listening on (\S+)\n")[1]
        )


@pytest.fixture(scope="module")
def afterwards(played):
    paths = dict(zip(("first", "second"), map(str, played.recordings), strict=True))
    target = "tests.engine.mechanics.afterwards:look_back"
    command = engine_command("on_map.tscn", "arena", target, json.dumps(paths))
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
    return result_in(done.stdout + done.stderr)


def test_the_pure_mechanics_play_the_same_match(afterwards):
    assert afterwards["verified"]


def test_a_recording_names_the_kit_code_that_its_match_ran_on(afterwards):
    assert afterwards["unhashed"] == []


def test_the_zone_follows_a_replay_back_and_forth(afterwards):
    assert afterwards["sought"] == [[1, 1, 16], [1, 15], ["stopped", 0, 0, 34], [1, 2, 2, 9]]
    assert afterwards["stopped"] == [[0, 0, 45], ["stopped", -1, 45], [0, 0, 45]]


def test_a_spawn_point_with_no_marker_in_the_map_gets_one(afterwards):
    assert afterwards["markers"] == {"kinds": ["SpawnPoint", "Marker3D"], "picked": [1, 1]}


def test_no_node_of_the_game_hides_an_export_of_the_kit(afterwards):
    names = "SafeZone", "Respawner", "ClockSync", "DropPlane", "MapView"
    assert {name: [] for name in names}.items() <= afterwards["hidden"].items()
    assert not any(afterwards["hidden"].values())


@pytest.mark.parametrize("node", ["SafeZone", "Respawner", "Shooting"])
def test_a_server_that_lacks_a_mechanic_does_not_start(node):
    with engine(ROOT, "--script", "res://tests/engine/mechanics/lacking.py", "--", node) as server:
        assert server.wait() == 2
    assert f"scenes/server.tscn has no {node}" in server.output
