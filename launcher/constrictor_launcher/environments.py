"""Private Python environments, each with exactly the packages that pyproject.toml pins for it."""

import sys
import tomllib
from pathlib import Path
from typing import Literal

from . import cache, host, interpreter
from .steps import run

Purpose = Literal["game", "checks", "compiler"]
PYTHON_PINNED_MAX = (3, 15)
_PEAK_MEGABYTES = {"game": 150, "checks": 400, "compiler": 600}
_PIP_OPTIONS = (
    *("--no-deps", "--only-binary=:all:", "--no-user", "--no-input", "--no-warn-script-location"),
    *("--disable-pip-version-check", "--progress-bar=off"),
)


def pins(root: Path, purpose: Purpose) -> list[str]:
    settings = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    game, groups = settings["project"]["dependencies"], settings["dependency-groups"]
    checks = game + settings["project"]["optional-dependencies"]["test"] + groups["checks"]
    packages = sorted({"game": game, "checks": checks, "compiler": groups["compiler"]}[purpose])
    return [package.replace("==", ">=", 1) for package in packages] if _is_new() else packages


def _is_new() -> bool:
    """The pinned versions have no wheels for a later Python, so there they are only the least."""
    return sys.version_info[:2] > PYTHON_PINNED_MAX


def _cure() -> str:
    if not _is_new():
        return "If a package has no build for this Python yet, start run.py with an older one."
    own, known = ("{}.{}".format(*version) for version in (sys.version_info, PYTHON_PINNED_MAX))
    return f"Python {own} is newer than these packages know. Start run.py with 3.11 to {known}."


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
            cure=_cure(),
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
