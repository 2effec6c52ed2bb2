"""The launcher's commands, from a fresh copy of the project and from a ready one."""

import shutil
import sys
import tomllib

import pytest
from PIL import Image

from support.processes import ROOT, Game, run_game

HAS_NO_DISPLAY = pytest.mark.only_on("linux")
REPORT = """
extends SceneTree

func _init():
	print("pid=", OS.get_process_id())
	print("folder=", OS.get_environment("CONSTRICTOR_CWD"))
	print("arguments=", "|".join(OS.get_cmdline_user_args()))
	print("python=", "py" in ResourceLoader.get_recognized_extensions_for_type("Script"))
	if FileAccess.file_exists("res://added.png"):
		print("width=", load("res://added.png").get_width())
	quit(7)
"""


@pytest.fixture
def report(tmp_path):
    """Arguments that have the engine say how it was started, and exit with 7."""
    script = tmp_path / "report.gd"
    script.write_text(REPORT)
    return ("godot", "--", "--headless", "--script", script)


@pytest.mark.only_on("linux", "darwin")
def test_the_launcher_becomes_the_engine(report, tmp_path):
    game = run_game(*report, "--", "two words", "--help-me", cwd=tmp_path)
    assert game.wait() == 7
    expected = {f"pid={game.process.pid}", f"folder={tmp_path}", "arguments=two words|--help-me"}
    assert expected <= set(game.output.splitlines())
    assert not game.signal_group(0)


def test_a_fresh_copy_is_set_up_once_however_many_start_it(report, tmp_path):
    copy = tmp_path / "my gämes" / "constrictor"
    left_overs = shutil.ignore_patterns(".git", ".godot", ".*_cache", "bin", "__pycache__")
    shutil.copytree(ROOT, copy, ignore=left_overs)
    Image.new("RGB", (12, 12)).save(copy / "added.png")
    program = (sys.executable, copy / "run.py")

    with Game(*report, program=program) as first, Game(*report, program=program) as second:
        assert (first.wait(240), second.wait()) == (7, 7)
    for game in (first, second):
        assert {"python=true", "width=12"} <= set(game.output.splitlines())
    both = first.output + second.output
    assert both.count("Set-up: building") == both.count("Set-up: importing") == 1

    (copy / "scripts/added.py").write_text("SPEED = 2\n")
    assert "Set-up" not in run_game(*report, program=program).output
    doctor = run_game("doctor", program=program)
    assert doctor.wait() == 0
    assert doctor.output.count("up to date") == 3


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--help"], 0, "doctor"),
        (["srever"], 2, "invalid choice: 'srever'"),
        (["doctor", "--bogus"], 2, "unrecognized arguments: --bogus"),
        (["server", "--port", "65536"], 2, "'65536' is not a whole number from 0 to 65535"),
        (["server", "--fast"], 2, "needs --min-players 0"),
        pytest.param(["join", "127.0.0.1"], 1, "the game on. Add --headless", marks=HAS_NO_DISPLAY),
        pytest.param(["editor"], 1, "needs a display", marks=HAS_NO_DISPLAY),
    ],
)
def test_a_command_that_cannot_run_is_answered_before_any_setup(tmp_path, arguments, code, message):
    game = run_game(*arguments, env={"CONSTRICTOR_CACHE": tmp_path / "cache"})
    assert game.wait() == code
    assert message in game.output
    assert not (tmp_path / "cache").exists()


def test_rules_needs_no_engine_and_reads_from_where_the_user_stands(tmp_path):
    options = {"env": {"GODOT": tmp_path / "absent"}, "cwd": tmp_path}
    printed = run_game("rules", **options).output
    assert tomllib.loads(printed)
    refused = run_game("rules", "--config", "mine.toml", **options)
    assert refused.wait() == 2
    assert str(tmp_path / "mine.toml") in refused.output
    (tmp_path / "mine.toml").write_text(printed)
    assert run_game("rules", "--config", "mine.toml", **options).output == printed


def test_an_engine_error_fails_the_test_that_caused_it(tmp_path):
    script = tmp_path / "complain.gd"
    script.write_text('extends SceneTree\nfunc _init():\n\tpush_error("on purpose")\n\tquit()\n')
    arguments = ("godot", "--", "--headless", "--script", script)
    with pytest.raises(AssertionError, match="reported errors:\nERROR: on purpose"):
        run_game(*arguments)
    assert run_game(*arguments, expected_errors=["on purpose"]).wait() == 0


def test_complete_means_playable_with_nothing_more_to_bake():
    assert "Set-up is complete" in run_game("setup").output
    with Game("server", "--bind", "127.0.0.1", "--port", 0) as server:
        server.wait_for_output("^Listening")
    assert "Baking" not in server.output
