"""The add-on as its users get it: unzipped into engine/addon_project, and passed on through git."""

import shutil
import subprocess
import zipfile
from pathlib import Path

from support.builds import EXPORT_TIMEOUT_S, shared_folder
from support.processes import ROOT, run_game

MEGABYTES_MAX = 45
PRINTED = "shots [1, 2, 3]\nzone [true, false]\nwalked true\npython (3, 13) 9\nencrypted hello\n"
"""By that project's main scene."""
EARLY_AUTOLOAD = ['"FireTimer" not declared', 'type of "timer"', "res://armoury.gd"]
"""On a first opening, the editor parses the autoloads before it lets any extension name a class."""
PYTEST = ("--fixed-fps", 60, "--script", "addons/python/godot_testing/main.py", "--")
USUAL_IGNORES = ".godot/\n*.so\n*.py[cod]\n[Bb]in/\nlib/\nLib/\n*.dll\n*.exe\n"
"""As in the templates for Godot, Python and C#."""


def shared_addon(tmp_path_factory, system: str) -> Path:
    with shared_folder(tmp_path_factory, f"the add-on for {system}.zip") as path:
        if not path.exists():
            made = run_game("addon", "--platform", system, "--out", path, timeout=EXPORT_TIMEOUT_S)
            assert made.wait() == 0, made.output
    return path


def unzip(archive: Path, project: Path) -> None:
    """Like Windows, this drops the run bits."""
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(project)


def git(folder: Path, *words: object) -> str:
    command = "git", "-c", "user.name=Test", "-c", "user.email=test@localhost", *words
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit_all(folder: Path) -> None:
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=All")


def teammates_checkout(folder: Path, *archives: Path, autocrlf: bool = False) -> Path:
    first = shutil.copytree(ROOT / "tests/engine/addon_project", folder / "first")
    (first / ".gitignore").write_text(USUAL_IGNORES)
    for archive in archives:
        unzip(archive, first)
    commit_all(first)
    checkout = folder / "Mon jeu vidéo (2)"
    git(folder, "clone", f"--config=core.autocrlf={autocrlf}", first, checkout)
    return checkout
