"""`--mod`, as a host uses it."""

import shutil

from support.processes import ROOT, Game, run_game

GUN_GAME = ROOT / "examples/mods/gun_game.py"
LISTEN = ("--bind", "127.0.0.1", "--port", 0)
RULES = """
server = { countdown_s = 0.0, results_s = 0.0 }
modes.gun_game = { ladder = ["rifle"], kills_per_weapon = 1, time_limit_s = 20, overtime_s = 0 }
"""


def test_a_stock_client_plays_a_mod_whose_recording_verifies_with_it(tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    match = ("--config", "rules.toml", "--bots", 7, "--matches", 1, "--record", "m.replay")
    with Game("server", "--mod", GUN_GAME, *LISTEN, *match, cwd=tmp_path) as server:
        address = server.wait_for_output(r"Listening on (\S+)")[1]
        client = run_game("join", address, "--headless", "--fps", 10, "--log", tmp_path / "log")
        assert (server.wait(), client.wait()) == (0, 0), server.output + client.output
    log = (tmp_path / "log").read_text()
    assert "gun_game" in log and "match_end" in log
    checked = run_game("replay", "m.replay", "--verify", "--mod", GUN_GAME, cwd=tmp_path)
    assert checked.wait() == 0 and "Verified" in checked.output, checked.output


def test_a_mod_s_tests_run_outside_the_project(tmp_path):
    for file in (GUN_GAME, GUN_GAME.with_name("test_gun_game.py")):
        shutil.copy(file, tmp_path)
    tests = run_game("test", "test_gun_game.py", "-n", 0, "-k", "earns", cwd=tmp_path)
    assert tests.wait() == 0 and "1 passed" in tests.output, tests.output


def test_a_mod_that_does_not_load_stops_the_server_with_its_line(tmp_path):
    (tmp_path / "broken.py").write_text("\n\nundefined")
    server = run_game("server", "--mod", "broken.py", *LISTEN, cwd=tmp_path)
    assert server.wait() == 2 and "broken.py, line 3: NameError" in server.output
