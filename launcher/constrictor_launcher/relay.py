"""`constrictor relay`: starts scripts/relay, which needs Python's packages and nothing else."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from . import environments, host, installed, project

SUMMARY = "run a relay, which hands out join codes; needs no engine"
_START = """
import runpy, sys
sys.path[:0] = sys.argv.pop(1), sys.argv.pop(1)
runpy.run_module("scripts.relay", run_name="__main__")
"""


def start(arguments: Sequence[str]) -> NoReturn:
    """From a wheel it writes nothing, and runs on the Python that pip gave the packages to."""
    root = installed.BUNDLE if installed.is_wheel() else project.locate()
    is_ready = installed.is_wheel() or {"-h", "--help"} & set(arguments)
    python = Path(sys.executable) if is_ready else environments.ensure(root, "game")
    isolation = "-P" if installed.is_wheel() else "-I"  # pip may have used the user's own folder.
    host.become([python, isolation, "-c", _START, root, root / "python", *arguments], {})
