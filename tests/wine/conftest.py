"""The Windows computer, engine and builds that these tests share. See docs/platforms.md."""

import os
import shutil
from pathlib import Path

import pytest

from support.processes import run_game
from support.wine import ENGINE, SLOW_S, TEMPLATE, Windows


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    computer = Windows(tmp_path_factory.mktemp("wine"))
    try:
        computer.boot()
        yield computer
    finally:
        computer.shut_down()


@pytest.fixture
def screen(windows, display):
    """Wine draws on the display of the first program that it runs, so it is started afresh."""
    windows.shut_down()
    return display


@pytest.fixture(scope="session")
def editor(windows):
    """Variables that name the engine. With none, set-up downloads the official one."""
    chosen = os.environ.get(ENGINE)
    return {"GODOT": windows.path(Path(chosen).absolute()) if chosen else ""}


@pytest.fixture(scope="session")
def builds(windows, tmp_path_factory):
    """Exported from Linux, zipped, and unpacked by a player into an awkward place."""
    out, template = tmp_path_factory.mktemp("export"), os.environ.get(TEMPLATE)
    flags = ["--template", Path(template).absolute()] if template else []
    own = {"XDG_DATA_HOME": os.environ.get("XDG_DATA_HOME")}
    command = ("export", "--platform", "windows", "--zip", "--out", out, *flags)
    export = run_game(*command, env=own, timeout=SLOW_S)
    assert export.wait() == 0, export.output
    folder = windows.drive / "Mes jeux vidéo (1) 遊"
    for archive in out.glob("*.zip"):
        shutil.unpack_archive(archive, folder)
    return {kind: next(folder.glob(f"*-{kind}-*/constrictor.exe")) for kind in ("game", "server")}
