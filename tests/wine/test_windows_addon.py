"""The add-on on a Windows computer that has only the editor, in a team that also uses Linux."""

import os
import shutil
from pathlib import Path

import pytest

from constrictor_launcher import engine, exporting, targets, templates
from support.addons import EARLY_AUTOLOAD, PRINTED, PYTEST, shared_addon, teammates_checkout
from support.processes import run_game
from support.wine import ENGINE, SLOW_S, TEMPLATE

OF_A_SMALL_EDITOR = ["Some locales are not", "Occlusion culling is disabled"]
"""The one that tools/windows builds has few modules."""


def test_a_checkout_opens_runs_and_exports_with_only_the_editor(windows, tmp_path_factory):
    if not os.environ.get(ENGINE):
        pytest.fail(f"Set {ENGINE} to a Windows editor: nothing here may fetch one.")
    chosen = os.environ.get(TEMPLATE) or templates.ensure(engine.find(), targets.named("windows"))
    addons = [shared_addon(tmp_path_factory, system) for system in ("linux", "windows")]
    project = teammates_checkout(windows.drive / "team", *addons, autocrlf=True)
    env = {exporting.TEMPLATE_VARIABLE: windows.path(Path(chosen).absolute())}

    def run(program, *arguments, expected_errors=()):
        command = windows.command(program, "--headless", *arguments)
        expected = [*expected_errors, *OF_A_SMALL_EDITOR]
        done = run_game(program=command, env=env, timeout=SLOW_S, expected_errors=expected)
        assert done.wait() == 0, done.output
        return done.output

    editor = Path(os.environ[ENGINE]).absolute(), "--path", windows.path(project)
    run(*editor, "--import", expected_errors=EARLY_AUTOLOAD)
    assert PRINTED in run(*editor)
    assert "1 passed" in run(*editor, *PYTEST, "checks/online.py")
    game = windows.drive / "Mon jeu exporté/game.exe"
    run(*editor, "--export-release", "Windows", windows.path(game))
    shutil.rmtree(windows.drive / "team")
    assert PRINTED in run(game)
