"""`run.py test` in a project from `new`: pytest, inside the engine."""

import site
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from . import environments, host, lock_file, project
from .steps import SetupError

SUMMARY = "run pytest inside the engine, on simulated time: test [ARGS]"
PROGRAM = "res://addons/python/godot_testing/main.py"
PACKAGES_VARIABLE = "GODOT_TEST_PACKAGES"
FOLDER_VARIABLE = "GODOT_TEST_FOLDER"
"""That program reads these two."""
FRAMES_PER_S = 60
_NEEDED = ("pytest", "greenlet")


def run(root: Path, arguments: Sequence[str]) -> NoReturn:
    if cure := missing_packages(root):
        raise SetupError(cure)
    godot = project.prepare(root)
    environment = environments.ensure(root, "checks").parents[1]
    packages = next(path for path in site.getsitepackages([str(environment)]) if _has_pytest(path))
    command = [str(godot.executable), "--path", str(root), "--headless", "--no-header"]
    command += [
        "--fixed-fps",
        str(FRAMES_PER_S),
        *host.words_of_variable("CONSTRICTOR_GODOT_FLAGS"),
    ]
    command += ["--script", PROGRAM, "--", *arguments]
    folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
    variables = {PACKAGES_VARIABLE: packages, FOLDER_VARIABLE: str(folder)}
    host.become(command, godot.variables() | variables)


def missing_packages(root: Path) -> str:
    """Say how to declare what the tests need, unless the project has."""
    groups = lock_file.declared(root).values()
    declared = {lock_file.name_of(requirement) for group in groups for requirement in group}
    if not (missing := [name for name in _NEEDED if name not in declared]):
        return ""
    add = f"{host.python_command()} {Path(sys.argv[0]).name} add {' '.join(missing)} --group test"
    return f"{lock_file.DECLARATIONS} does not declare {' or '.join(missing)}. Run: {add}"


def _has_pytest(folder: str) -> bool:
    """A system may list several folders, and use only one."""
    return Path(folder, "pytest").is_dir()
