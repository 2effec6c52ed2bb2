"""One project from `constrictor new`, for all the tests that only run it."""

import socket
import sys
from pathlib import Path

import pytest

from support.builds import shared_folder
from support.processes import run_game

SETUP_TIMEOUT_S = 280


def make_project(folder: Path) -> str:
    """Return what the command said."""
    made = run_game("new", folder.name, cwd=folder.parent, timeout=SETUP_TIMEOUT_S)
    assert made.wait() == 0, made.output
    return made.output


def shared_project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The first worker to ask makes it."""
    with shared_folder(tmp_path_factory, "my gäme") as folder:
        if not (folder / ".godot/imported.stamp").exists():
            make_project(folder)
    return folder


def launcher(folder: Path, script: str = "run.py") -> list[object]:
    return [sys.executable, folder / script]


def free_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
