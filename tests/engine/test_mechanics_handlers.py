"""Scripts that act on the mechanics' nodes in real matches, and across a change of map."""

import pytest
from test_mechanics_nodes import RULES, Side

from support.binding import engine
from support.matches import LOOPBACK
from support.processes import ROOT, Game, run_game

ENDLESS = """
server = { countdown_s = 0.5, results_s = 0.5 }
royale = { plane = false, second_life_phases = 1, extra_lives = 1000 }
zone.placement = "disc"
zone.phases = [{ radius_share = 0, wait_s = 600, shrink_s = 1, damage_per_s = 1 }]
"""


def meddle(folder, habit, rotation, *more, **options):
    log, rules, matches = folder / "server.jsonl", folder / "rules.toml", len(rotation.split(","))
    rules.write_text(f"{RULES.read_text()}[deathmatch]\ntime_limit_s = 6.0\novertime_s = 0.0\n")
    game = "--rotation", rotation, "--matches", matches, "--config", rules, "--seed", 1
    arguments = *LOOPBACK, *game, "--bots", 9, "--min-players", 0, "--fast", "--log", log, *more
    script = "res://tests/engine/mechanics/meddler.py"
    with engine(ROOT, "--script", script, "--", habit, "server", *arguments, **options) as server:
        assert server.wait() == 0, server.output[-2000:]
    return Side(server.output, log), server.output


def test_handlers_that_raise_or_pick_or_free_a_marker_leave_the_match_as_it_was(tmp_path):
    kept, errors = tmp_path / "kept", ["^SCRIPT ERROR: Traceback"]
    _, output = meddle(
        tmp_path, "blunder", "royale:arena", "--record", kept, expected_errors=errors
    )
    assert output.count("RuntimeError: a handler's mistake") == output.count("Traceback") > 20
    assert "Verified: all" in run_game("replay", kept, "--verify").output


def test_a_handler_that_stops_the_zone_stops_it_for_the_match_and_the_map_too(tmp_path):
    server, output = meddle(tmp_path, "overrule", "royale:arena")
    assert len(server.logged("zone_stopped")) == 2
    assert server.heard("script", "disagreed") == []
    assert output.count("The zone has stopped") == 2 and "Zone 256" not in output


def test_a_zone_that_a_script_keeps_starting_begins_afresh_in_the_next_match(tmp_path):
    server, _ = meddle(tmp_path, "loop", "royale:arena,deathmatch:arena")
    assert [line["phase"] for line in server.logged("zone")] == [0, 1, 2] * 2
    assert server.logged("zone_stopped") == []


def test_a_script_can_restart_the_zone_with_more_phases_than_the_rules_have(tmp_path):
    server, _ = meddle(tmp_path, "lengthen", "royale:arena")
    assert [line["phase"] for line in server.logged("zone")] == [0, 0, 1, 2, 3]


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    return meddle(tmp_path_factory.mktemp("furnished"), "furnish", "royale:arena,royale:island")[0]


def test_after_a_change_of_map_the_nodes_answer_for_the_new_one(furnished):
    assert furnished.heard("script", "loaded")[-2:] == [[55, True], [550, True]]


def test_a_zone_that_joins_a_map_late_catches_up_and_hurts_its_own_group(furnished):
    assert furnished.heard("script", "added") == [[0]]
    assert {damage for (damage,) in furnished.heard("script", "crate")} >= {20, 50}
    assert furnished.heard("script", "far")[0] == [[7]]


def test_a_zone_that_nobody_listens_to_marks_no_player(furnished):
    assert [line for line in furnished.logged("damage") if line["cause"] == "zone"]
    assert furnished.heard("script", "markers") == [[0], [0]]


def test_a_clients_zones_hold_the_servers_circle_after_a_rejoin_and_on_the_next_map(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(ENDLESS)
    log, script = tmp_path / "server.jsonl", "res://tests/engine/mechanics/traveller.py"
    game = "--rotation", "royale:arena,royale:island", "--bots", 3, "--min-players", 1
    with Game("server", *LOOPBACK, *game, "--config", rules, "--log", log) as server:
        address = server.wait_for_output(r"^Listening on (\S+)\n")[1]
        with engine(ROOT, "--script", script, "--", "join", address, "--headless") as client:
            client.wait_for_output("^rejoined")
            print("end", file=server.process.stdin, flush=True)
            assert client.wait() == 0
        server.process.terminate()
        server.wait()
    side = Side(client.output, log)
    story = [what for (what,) in side.heard("script", "story")]
    assert story == [55, 0, "stopped", 0, "stopped", 550, 0, "stopped"]
    first, second = (pytest.approx(line["to"], abs=1e-3) for line in side.logged("zone")[:2])
    assert side.heard("script", "next") == [[first, ""], [first, ""], [second, ""]], "no secret"
