"""What the window tests share."""

import shutil
import sys
from pathlib import Path

import pytest

from support.processes import ROOT


@pytest.fixture(scope="session")
def on_the_range(tmp_path_factory):
    """The command that runs this game with one map: an empty floor, where nothing can hide."""
    root = tmp_path_factory.mktemp("project")
    for name in ("addons", "python", "scripts", ".godot", "project.godot"):
        (root / name).symlink_to(ROOT / name)
    (root / "scenes/maps").mkdir(parents=True)
    for path in [*ROOT.glob("scenes/*"), *ROOT.glob("scenes/maps/*/")]:
        if path.name != "maps":
            (root / path.relative_to(ROOT)).symlink_to(path)
    shutil.copy(Path(__file__).with_name("range.tscn"), root / "scenes/maps")
    return [sys.executable, ROOT / "run.py", "godot", "--", "--path", root]
