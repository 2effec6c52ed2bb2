"""Private Python environments, each with exactly the packages that pyproject.toml pins for it."""

import sys
import tomllib
from pathlib import Path
from typing import Literal

from . import cache, host, interpreter
from .steps import run

Purpose = Literal["game", "checks", "compiler"]
_PEAK_MEGABYTES = {"game": 150, "checks": 400, "compiler": 600}
_PIP_OPTIONS = (
    *("--no-deps", "--only-binary=:all:", "--no-user", "--no-input", "--no-warn-script-location"),
    *("--disable-pip-version-check", "--progress-bar=off"),
)


def pins(root: Path, purpose: Purpose) -> list[str]:
    settings = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    game, groups = settings["project"]["dependencies"], settings["dependency-groups"]
    lists = {"game": game, "checks": game + groups["checks"], "compiler": groups["compiler"]}
    return sorted(lists[purpose])


def entry(root: Path, purpose: Purpose) -> cache.Entry:
    packages, base = pins(root, purpose), interpreter.executable()

    def make(folder: Path) -> None:
        # pip runs straight from its wheel, which is all that Debian's missing ensurepip would add.
        pip = f"{interpreter.ensure_parts().pip_wheel}/pip"
        run(
            [base, "-I", "-m", "venv", "--without-pip", folder],
            "could not make a Python environment",
            cure=host.python_cure(),
        )
        run(
            [host.environment_python(folder), "-I", pip, "install", *_PIP_OPTIONS, *packages],
            "could not install Python packages",
            cure="If a package has no build for this Python yet, start run.py with an older one.",
        )

    return cache.Entry(
        f"python-{purpose}",
        (str(base), sys.version, packages),
        f"installing Python packages for the {purpose}",
        _PEAK_MEGABYTES[purpose],
        make,
    )


def ensure(root: Path, purpose: Purpose) -> Path:
    """Return the environment's Python."""
    interpreter.ensure_parts()  # A step of its own, so first and not in the middle of ours.
    return host.environment_python(entry(root, purpose).ensure())
