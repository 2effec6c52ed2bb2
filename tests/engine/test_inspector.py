"""What a maker changes in the inspector is what the next match plays, and what `rules` prints."""

import re
import shutil
import tomllib
from itertools import pairwise

import pytest
from test_editor import copy_checkout
from test_hosting import scrape

from benchmarks.processes import read_log
from constrictor_launcher import inspector
from support.binding import EDITOR_CHECKS, SOURCE, engine
from support.matches import LOOPBACK, client, wait_for_event
from support.processes import ROOT

CONFIG = """
server = { countdown_s = 0.5, results_s = 0.5 }
royale = { plane = false, loadout = ["rifle"], second_life_phases = 0 }
respawn = { enemy_distance_m = 8, protection_s = 0 }
"""
GROWTH = "zone.phases[2].radius_share: 0.9 does not shrink the circle; use less than"


def edited_copy(folder):
    project = copy_checkout(folder)
    for built in ("addons/python/bin", ".godot"):
        shutil.copytree(ROOT / built, project / built)
    for place, files in {
        "programs": SOURCE.glob("programs/run_editor_checks.*"),
        "edits": [ROOT / "tests/engine/inspector_edits.py"],
    }.items():
        (project / place).mkdir()
        for file in files:
            shutil.copy(file, project / place)
    with engine(project, *EDITOR_CHECKS, "edits") as editor:
        assert editor.wait(250) == 0
    assert 'verdict ["check_edits", ""]' in editor.output, editor.output
    assert GROWTH in re.search("^warning (.*)", editor.output, re.MULTILINE)[1]
    return project


def command(project, *arguments):
    return engine(project, "--no-header", "--", *arguments)


def answer(project, *arguments):
    with command(project, *arguments) as game:
        return game.wait(), game.output


def test_the_inspector_sets_the_rules(tmp_path, subtests):
    """One test, so that the editor runs once."""
    project = edited_copy(tmp_path / "clone")
    (tmp_path / "mine.toml").write_text(CONFIG)
    checks = rules_shows_each_layer, a_match_plays_them, bots_fire_at_the_rate
    for check in (*checks, a_bad_value_is_refused):
        with subtests.test(check.__name__):
            check(project, tmp_path)


def rules_shows_each_layer(project, folder):
    assert inspector.is_untouched(ROOT) and not inspector.is_untouched(project)
    assert "radius_share" not in (project / "scenes/maps/arena.tscn").read_text()
    layers = (), ("--map", "arena"), ("--map", "arena", "--config", folder / "mine.toml")
    printed = [tomllib.loads(answer(project, "rules", *flags)[1]) for flags in layers]
    assert [rules["respawn"]["choices"] for rules in printed] == [2, 7, 7]
    assert [rules["respawn"]["enemy_distance_m"] for rules in printed] == [5, 6, 8]
    for rules in printed:
        assert rules["server"]["reconnect_s"] == 77, "as saved in the Rules panel"
        assert (rules["server"]["sight_m"], rules["zone"]["placement"]) == (90, "disc")
        assert [phase["radius_share"] for phase in rules["zone"]["phases"]] == [0.5, 0]
        assert rules["weapons"]["rifle"]["interval_s"] == 0.3


def a_match_plays_them(project, folder):
    served, seen = folder / "server.jsonl", folder / "client.jsonl"
    flags = "--map", "arena", "--config", folder / "mine.toml", "--bots", 8, "--log", served
    with command(project, "server", *LOOPBACK, *flags, "--metrics-port", 0) as host:
        port = int(host.wait_for_output(r"Metrics at http://127.0.0.1:(\d+)")[1])
        address = host.wait_for_output(r"^Listening on (\S+)\n")[1]
        with client(address, "--log", seen):  # From the unedited project, so it has to be told.
            zones = wait_for_event(seen, "zone", 2)[:2]
            wait_for_event(served, "match_end")
        counts = scrape(port)
    assert [(zone["to"][2], zone["duration"]) for zone in zones] == [(27.5, 4), (0, 2)]
    assert counts["constrictor_shots_total"] > 0 and counts["constrictor_spawns_total"] > 0
    assert counts["constrictor_zone_phases_total"] > 0
    assert read_log(seen, "clock_set")


def bots_fire_at_the_rate(project, folder):
    """On simulated time, where the log's times are the ticks' own."""
    log, match = folder / "fast.jsonl", ("--min-players", 0, "--matches", 1, "--fast")
    flags = "--map", "arena", "--config", folder / "mine.toml", "--bots", 12, "--log", log
    assert answer(project, "server", *LOOPBACK, *flags, *match, "--seed", 1)[0] == 0
    shots = sorted((x["player"], x["t"]) for x in read_log(log, "shot") if x["item"] == "rifle")
    gaps_s = [b[1] - a[1] for a, b in pairwise(shots) if a[0] == b[0]]
    assert min(gaps_s) == pytest.approx(0.3, abs=0.02)


def a_bad_value_is_refused(project, folder):
    for arguments in (("rules",), ("server", *LOOPBACK)):
        code, said = answer(project, *arguments, "--map", "growing")
        assert code == 2 and f"node SafeZone: {GROWTH}" in said, said
