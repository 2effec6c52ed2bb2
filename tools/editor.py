"""Runs a tool inside the headless editor, which alone saves scenes with their ids."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).resolve().parents[1]
DRIVER = "res://tools/editor_job.tscn"
TIMEOUT_S = 900


def run(module: str, *arguments: str) -> int:
    """Await the module's `main(*arguments)` there. Return 1 if it fails or lists any fault."""
    command = [sys.executable, str(PROJECT / "run.py"), "editor", "--headless", DRIVER]
    with TemporaryDirectory() as settings:  # The result must not depend on the user's own.
        return subprocess.call(
            [*command, "--", module, *arguments],
            env=os.environ | {"XDG_CONFIG_HOME": settings},
            stdout=subprocess.DEVNULL,
            timeout=TIMEOUT_S,
        )
