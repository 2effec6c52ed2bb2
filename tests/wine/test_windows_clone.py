"""The README's commands work in a fresh clone on Windows."""

import subprocess

import pytest

from support.desk import Desk
from support.lent_compiler import lent_compiler
from support.processes import ROOT, run_game
from support.wine import SLOW_S, click_play


@pytest.fixture(scope="module")
def clone(windows):
    """Of the last commit."""
    folder = windows.drive / "my gämes/constrictor"
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


def test_the_logic_tests_pass(windows, clone):
    program = windows.command(windows.python, "run.py")
    tests = run_game("test", "tests/logic", "-n0", "-q", program=program, cwd=clone, timeout=SLOW_S)
    assert tests.wait() == 0, tests.output


def test_the_first_command_sets_up_and_plays(windows, clone, editor, screen):
    with lent_compiler(windows) as compiler:
        settings = [f"{name}={value}" for name, value in {**editor, "CC": compiler}.items()]
        program = ["env", *settings, *windows.command(windows.python, "run.py")]
        with Desk(display=screen, home=windows.app_data, program=program, cwd=clone) as desk:
            click_play(desk)
            desk.wait_for_output("Joined as player", SLOW_S)
            desk.wait_for_output("Match 1", SLOW_S)
