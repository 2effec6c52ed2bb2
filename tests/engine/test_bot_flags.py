"""`server --bot` and `join --bot`."""

import pytest

from benchmarks.processes import read_log
from support.matches import LOOPBACK, client, server, wait_for_event
from support.processes import run_game

FAULTY = "from constrictor.modding import Bot\nclass Faulty(Bot):\n    def act(self, view): 1 / 0\n"
RULES = """
server = { countdown_s = 0, results_s = 0 }
hill = { time_limit_s = 3, overtime_s = 0 }
deathmatch = { time_limit_s = 3, overtime_s = 0 }
"""
FAULT = "faulty.py, line 3: ZeroDivisionError"


def test_own_bots_play_every_match_alone_and_are_named_in_each_when_they_raise(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    (tmp_path / "rules.toml").write_text(RULES)
    games = "--rotation", "hill:arena,deathmatch:island", "--matches", 2, "--config", "rules.toml"
    bots = "--bot", "faulty.py", "--bot", "faulty.py", "--fast", "--min-players", 0
    run = run_game("server", *LOOPBACK, *games, *bots, "--log", "log", cwd=tmp_path)
    assert (run.wait(), run.output.count(FAULT)) == (0, 4), run.output
    errors = read_log(tmp_path / "log", "bot_error")
    assert sorted(line["name"] for line in errors) == ["Faulty"] * 2 + ["Faulty 2"] * 2
    assert all(FAULT in line["error"] for line in errors)


def test_a_client_is_named_after_its_bot_and_told_of_its_fault(tmp_path):
    (bot := tmp_path / "faulty.py").write_text(FAULTY)
    (rules := tmp_path / "rules.toml").write_text("server.countdown_s = 0")
    with (
        server("--mode", "deathmatch", "--config", rules, "--bots", 1) as host,
        client(host.address, "--bot", bot, "--log", tmp_path / "log") as guest,
    ):
        host.wait_for_output("Faulty joined")
        guest.wait_for_output(f"The bot Faulty stands still.*{FAULT}")
        (line,) = wait_for_event(tmp_path / "log", "bot_error")
    assert (line["player"], line["name"]) == (1, "Faulty")


@pytest.mark.parametrize("command", [("server", *LOOPBACK), ("join", "127.0.0.1:1", "--headless")])
def test_a_file_that_does_not_load_stops_the_command_before_it_starts(tmp_path, command):
    (tmp_path / "broken.py").write_text("\n\nundefined")
    run = run_game(*command, "--bot", "broken.py", "--log", "log", cwd=tmp_path)
    assert run.wait() == 2 and "broken.py, line 3: NameError" in run.output
    assert not (tmp_path / "log").exists()
