"""`constrictor test`: run every check, and say at the end which failed."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from constrictor.config.command_line import MOD_ENVIRONMENT

from . import environments, project
from .steps import Command, say

PYTEST = (
    *(
        "pytest",
        "--numprocesses=3",
        "--dist=worksteal",
        "-o",
        "testpaths=tests examples/mods examples/bots",
    ),
    *("--timeout=300", "-o", "timeout_func_only=true"),
)
"""More workers than a small computer has cores, because engine tests mostly wait on real time.

Fixtures have no time limit, since a first set-up takes as long as the network does.
"""
NO_SKIPS = "CONSTRICTOR_NO_SKIPS"
"""tests/conftest.py reads this variable."""
CHECKS = {
    "ruff check": ("ruff", "check"),
    "ruff format": ("ruff", "format", "--check"),
    # A cache for each, or every run would throw away the one before's.
    **{
        f"mypy --strict, for {name}": (
            "mypy",
            f"--platform={name}",
            f"--cache-dir=.mypy_cache/{name}",
        )
        for name in ("linux", "win32", "darwin")
    },
    "pytest": (*PYTEST, "-m", "not alone", "--loops=source"),
    "pytest, for the logic on the compiled loops": (*PYTEST, "--loops=compiled", "tests/logic"),
    "pytest, for tests that need the computer to themselves": (*PYTEST, "-m", "alone", "-n", "0"),
}


def run_all(root: Path) -> int:
    """Run every check even after one fails, so that a single run shows all there is to fix."""
    project.prepare(root, with_maps=True)  # It compiles the binding with warnings as errors.
    python = environments.ensure(root, "checks")
    failed = []
    for name, command in CHECKS.items():
        say(f"== {name}")
        started = time.monotonic()
        if _call([python, "-m", *command], root):
            failed.append(name)
        verdict = "FAILED" if name in failed else "ok"
        say(f"== {name}: {verdict}, {time.monotonic() - started:.0f} s")
    say(f"Failed: {', '.join(failed)}." if failed else "Every check passed.")
    return 1 if failed else 0


def run_pytest(root: Path, arguments: Sequence[str]) -> int:
    """Run pytest alone. Its fixtures set the engine up if the chosen tests need it."""
    paths = [path for word in arguments if (path := Path(word.partition("::")[0])).exists()]
    # A mod's tests lie outside the project, where pytest does not find its settings.
    outside = any(not path.resolve().is_relative_to(root.resolve()) for path in paths)
    variables = {"PYTHONPATH": str(root / "python"), **MOD_ENVIRONMENT} if outside else {}
    python = environments.ensure(root, "checks")
    return _call([python, "-m", *PYTEST, *arguments], Path.cwd() if paths else root, **variables)


def _call(command: Command, folder: Path, **variables: str) -> int:
    environment = {**os.environ, **variables, NO_SKIPS: "1"}
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.wait()  # It got the Ctrl-C too, and has engines of its own to stop.
            raise
