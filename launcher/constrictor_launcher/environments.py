"""Private Python environments, each with exactly the packages that a lock file pins for it."""

import os
import site
import sys
from pathlib import Path
from typing import Literal

from . import cache, host, interpreter, lock_file
from .resolver import Resolver
from .steps import run, step

Purpose = Literal[
    "game", "checks", "compiler", "cython", "resolver", "downloads", "export", "links"
]
TOOLS = Path(__file__).with_name("tools")
"""Declares and locks what the launcher itself runs, whichever project it is setting up."""
PYTHON_PINNED_MAX = (3, 15)
PIP_OPTIONS = (
    *("--only-binary=:all:", "--no-user", "--no-input", "--no-warn-script-location"),
    *("--disable-pip-version-check", "--progress-bar=off"),
)
_PROJECT_PURPOSES = ("game", "checks")
_GAME_GROUPS = (lock_file.SHIPPED, "editor")
_TITLES = {"cython": "compiling the loops"}
_PEAK_MEGABYTES = {"checks": 700, "compiler": 600}
_USUAL_PEAK_MEGABYTES = 200


def _requirements(root: Path, purpose: Purpose) -> tuple[list[str], list[str] | None]:
    """Return the packages, and if they are exactly the lock's, the same with their hashes."""
    source = root if purpose in _PROJECT_PURPOSES else TOOLS
    declared, lock = lock_file.declared(source), lock_file.read(source)
    wanted = {"game": _GAME_GROUPS, "checks": tuple(declared)}.get(purpose, (purpose,))
    groups = {name: declared[name] for name in wanted if name in declared}
    if lock.covers(groups) and not _is_new():
        return lock.pins(groups), lock.with_hashes(lock.pins(groups))
    packages = sorted({package for group in groups.values() for package in group})
    return [name.replace("==", ">=", 1) for name in packages] if _is_new() else packages, None


def pins(root: Path, purpose: Purpose) -> list[str]:
    return _requirements(root, purpose)[0]


def _is_new() -> bool:
    """The pinned versions have no wheels for a later Python, so there they are only the least."""
    return sys.version_info[:2] > PYTHON_PINNED_MAX


def _cure() -> str:
    if not _is_new():
        return "If a package has no build for this Python yet, start run.py with an older one."
    own, known = ("{}.{}".format(*version) for version in (sys.version_info, PYTHON_PINNED_MAX))
    return f"Python {own} is newer than these packages know. Start run.py with 3.11 to {known}."


def entry(root: Path, purpose: Purpose) -> cache.CacheEntry:
    (packages, hashed), base = _requirements(root, purpose), interpreter.executable()

    def make(folder: Path) -> None:
        # pip runs straight from its wheel, which is all that Debian's missing ensurepip would add.
        pip = [host.environment_python(folder), "-I", f"{interpreter.ensure_parts().pip_wheel}/pip"]
        run(
            [base, "-I", "-m", "venv", "--without-pip", folder],
            "could not make a Python environment",
            cure=host.python_cure(),
        )
        listing = folder / "requirements.txt"
        listing.write_text("\n".join(hashed or packages), "utf-8")
        exactly = ["--no-deps", "--require-hashes"] if hashed else []
        if packages:
            run(
                [*map(str, pip), "install", *PIP_OPTIONS, *exactly, "--requirement", listing],
                "could not install Python packages",
                cure=_cure(),
            )

    return cache.CacheEntry(
        f"python-{purpose}",
        (str(base), sys.version, packages),
        f"installing Python packages for {_TITLES.get(purpose, f'the {purpose}')}",
        _PEAK_MEGABYTES.get(purpose, _USUAL_PEAK_MEGABYTES),
        make,
    )


def ensure(root: Path, purpose: Purpose) -> Path:
    """Return the environment's Python."""
    interpreter.ensure_parts()  # A step of its own, so first and not in the middle of ours.
    if purpose in _PROJECT_PURPOSES:
        ensure_lock(root)
    return host.environment_python(entry(root, purpose).ensure())


def make_importable(purpose: Purpose) -> None:
    """Let the launcher itself import one of its tools."""
    folder = ensure(TOOLS, purpose).parents[1]
    for packages in site.getsitepackages([str(folder)]):
        site.addsitedir(packages)


def resolver() -> Resolver:
    return Resolver(ensure(TOOLS, "resolver"))


def ensure_lock(root: Path, *, upgrade: bool = False) -> lock_file.Lock:
    """Return the project's lock, resolved again if pyproject.toml has changed since."""
    declared, lock = lock_file.declared(root), lock_file.Lock() if upgrade else lock_file.read(root)
    if lock.declared != declared:
        tool = resolver()
        with step(f"resolving the packages into {lock_file.FILE_NAME}"):
            lock = tool.lock(declared, lock)
        draft = root / f".{lock_file.FILE_NAME}.{os.getpid()}"
        draft.write_text(lock.as_text(), "utf-8", newline="\n")
        draft.replace(root / lock_file.FILE_NAME)
    return lock
