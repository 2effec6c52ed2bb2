"""Whole matches in real Godot processes."""

import json
from contextlib import ExitStack

import pytest

from benchmarks.processes import read_log
from support.matches import LOOPBACK, QUICK, client, server
from support.processes import run_game

FAST = ("server", *LOOPBACK, "--min-players", 0, "--matches", 1, "--fast")


def test_bots_play_the_island_to_a_result(tmp_path):
    game = run_game(*FAST, "--bots", 15, "--seed", 1, "--log", "m.jsonl", cwd=tmp_path, timeout=280)
    log = tmp_path / "m.jsonl"
    assert game.wait() == 0
    (end,) = read_log(log, "match_end")
    assert len(end["winners"]) == 1
    assert (
        read_log(log, "match_start")[0] | {"mode": "royale", "map": "island"}
        == read_log(log, "match_start")[0]
    )
    zones, deaths, spawns = (read_log(log, event) for event in ("zone", "death", "spawn"))
    assert [zone["from"] for zone in zones[1:]] == [zone["to"] for zone in zones[:-1]] != []
    assert len(deaths) == 14 + len(spawns) > 14
    assert all(read_log(log, event) for event in ("plane", "shot", "damage", "pickup", "drop"))


def test_one_seed_logs_one_match(tmp_path):
    def play(seed):
        log = tmp_path / "log.jsonl"
        run_game(
            *FAST, "--map", "arena", "--config", QUICK, "--bots", 8, "--seed", seed, "--log", log
        )
        lines = map(json.loads, log.read_text().splitlines()[1:])
        return [line | {"mono": 0, "time": ""} for line in lines]

    first = play(5)
    assert {"zone", "shot", "death", "spawn", "match_end"} <= {line["event"] for line in first}
    assert first == play(5) != play(6)


@pytest.mark.parametrize("mode", ["royale", "hill", "deathmatch"])
def test_two_clients_finish_a_match_and_agree(tmp_path, mode):
    rules = tmp_path / "rules.toml"
    contests = "[hill]\nscore_limit = 2\nteams = true\n[deathmatch]\nscore_limit = 2\n"
    rules.write_text(QUICK.read_text() + contests)
    logs = [tmp_path / f"{side}.jsonl" for side in ("server", "near", "far")]
    flags = ("--mode", mode, "--config", rules, "--bots", 4, "--min-players", 2, "--matches", 1)
    with server(*flags, "--log", logs[0]) as host, ExitStack() as stack:
        links = (), ("--lag", 200, "--jitter", 20, "--loss", 5)
        clients = [
            stack.enter_context(
                client(host.address, "--autopilot", "--fps", 30, "--log", log, *link)
            )
            for log, link in zip(logs[1:], links, strict=True)
        ]
        assert [game.wait(240) for game in (host, *clients)] == [0, 0, 0]
    winners = [[end["winners"] for end in read_log(log, "match_end")] for log in logs]
    assert winners[0] == winners[1] == winners[2] != []
    zones = [[zone["to"] for zone in read_log(log, "zone")] for log in logs]
    assert zones[0] == zones[1] == zones[2]
    assert bool(zones[0]) == (mode == "royale")
    for log in logs[1:]:
        assert len({tuple(line["position"]) for line in read_log(log, "sample")}) > 10
        assert read_log(log, "match_end")[0]["zones_fair"] is (mode == "royale" or None)
