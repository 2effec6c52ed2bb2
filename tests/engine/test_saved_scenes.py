"""A map and a server scene that version 0.1's editor saved open as they are."""

import shutil
import tomllib

from test_editor import copy_checkout
from test_inspector import answer

from benchmarks.processes import read_log
from support.binding import EDITOR_CHECKS, SOURCE, engine
from support.matches import LOOPBACK
from support.processes import ROOT

SAVED = ROOT / "tests/engine/saved_by_0.1"
"""Never save these again. They name the kit's scripts by their paths of that time."""
QUICK = """
server = { countdown_s = 0.5, results_s = 0.5 }
royale = { plane = false, loadout = ["rifle"], second_life_phases = 0 }
"""
IN_THE_EDITOR = """
from addons.constrictor_kit.stand_in_enemy import StandInEnemy
from addons.constrictor_kit.zone_phase import ZonePhase
from godot import EditorInterface

def check_both_open_and_save():
    for path, shares in (("server", [0.45, 0]), ("maps/court", [0.5, 0])):
        EditorInterface.open_scene_from_path(f"res://scenes/{path}.tscn")
        yield
        root = EditorInterface.get_edited_scene_root()
        phases = root.get_node("SafeZone").phases
        assert [phase.radius_share for phase in phases if isinstance(phase, ZonePhase)] == shares
        assert not root.get_node("SafeZone")._get_configuration_warnings()
        EditorInterface.save_scene_as(root.scene_file_path, False)
    assert isinstance(root.get_node("Respawner/StandInEnemy"), StandInEnemy)
    assert root.get_node("ZoneWall").zone == root.get_node("SafeZone")
"""


def test_scenes_saved_by_the_last_release_keep_their_settings(tmp_path, subtests):
    project = copy_checkout(tmp_path / "clone")
    for built in ("addons/python/bin", ".godot"):
        shutil.copytree(ROOT / built, project / built)
    shutil.copy(SAVED / "server.tscn", project / "scenes")
    shutil.copy(SAVED / "court.tscn", project / "scenes/maps")
    for check in (the_rules_are_theirs, a_match_plays, the_editor_saves_them, the_rules_are_theirs):
        with subtests.test(check.__name__):
            check(project)


def the_rules_are_theirs(project):
    server, court = (
        tomllib.loads(answer(project, "rules", *flags)[1]) for flags in ((), ("--map", "court"))
    )
    assert [phase["radius_share"] for phase in server["zone"]["phases"]] == [0.45, 0]
    assert [phase["damage_per_s"] for phase in court["zone"]["phases"]] == [5, 50]
    assert (court["zone"]["placement"], court["respawn"]["choices"]) == ("disc", 7)
    assert (court["server"]["sight_m"], court["weapons"]["rifle"]["interval_s"]) == (90, 0.3)


def a_match_plays(project):
    config, log = project.parent / "quick.toml", project.parent / "match.jsonl"
    config.write_text(QUICK)
    match = "--bots", 2, "--min-players", 0, "--matches", 1, "--fast", "--seed", 1
    flags = "--map", "court", "--config", config, "--log", log
    assert answer(project, "server", *LOOPBACK, *match, *flags)[0] == 0
    assert [zone["to"][2] for zone in read_log(log, "zone")] == [12.5, 0]


def the_editor_saves_them(project):
    (project / "programs").mkdir()
    for file in SOURCE.glob("programs/run_editor_checks.*"):
        shutil.copy(file, project / "programs")
    (project / "edits").mkdir()
    (project / "edits/saved.py").write_text(IN_THE_EDITOR)
    with engine(project, *EDITOR_CHECKS, "edits") as editor:
        assert editor.wait(250) == 0
    assert 'verdict ["check_both_open_and_save", ""]' in editor.output, editor.output
