"""`constrictor doctor`: explain the state of the set-up, and change nothing."""

import platform
from collections.abc import Callable
from pathlib import Path

from . import cache, compiler, engine, environments, host, interpreter, loops, node_tests, project
from .steps import SetupError

SETUP_MEGABYTES = 1200
_LATER = "the next start"


def report(root: Path) -> int:
    """Print a line for each part. Return 1 if set-up cannot put one right by itself."""
    print(f"{'Project':<12}{root}")
    findings: dict[str, Callable[[], str]] = {
        "Cache": lambda: _cache(root),
        "Python": _python,
        "Packages": lambda: _environment(root, "game", _LATER),
        "Test tools": lambda: _test_tools(root),
        "Engine": _engine,
        "Compiler": _compiler,
        "Binding": lambda: _product(root, project.binding),
        "Import": lambda: _product(root, project.imported_assets),
        **({"Loops": lambda: _loops(root)} if loops.are_in(root) else {}),
        "Display": lambda: "found" if host.has_display() else "none; servers and bots still run",
    }
    problems = 0
    for name, examine in findings.items():
        try:
            finding = examine()
        except (SetupError, OSError) as error:
            finding = f"PROBLEM: {error}"
            problems += 1
        print(f"{name:<12}{finding}".replace("\n", "\n" + " " * 12))
    return 1 if problems else 0


def _cache(root: Path) -> str:
    needed = 0 if environments.entry(root, "game").is_complete() else SETUP_MEGABYTES
    return f"{cache.folder()}, {cache.require_room(needed, 'set-up')} MB free"


def _python() -> str:
    found = f"{platform.python_version()} at {interpreter.executable()}"
    interpreter.require_obtainable(parts := interpreter.installed_parts())
    if missing := ", ".join(parts.missing()):
        return f"{found}\nset-up takes these from Debian's packages: {missing}"
    return f"{found}, with pip, headers and libpython"


def _environment(root: Path, purpose: environments.Purpose, when: str) -> str:
    entry = environments.entry(root, purpose)
    return str(entry.path) if entry.is_complete() else f"not installed; {when} does that"


def _test_tools(root: Path) -> str:
    return node_tests.missing_packages(root) or _environment(root, "checks", "`test`")


def _engine() -> str:
    if godot := engine.find():
        found = f"Godot {godot.version} at {godot.executable}, from {godot.origin}"
        return f"{found}\n{godot.caveat()}".rstrip()
    return f"none found of the tested version; {_LATER} fetches one"


def _compiler() -> str:
    command = compiler.find()
    return host.join_words(command) if command else "none here; set-up uses the ziglang package"


def _product(root: Path, describe: Callable[[Path, engine.Engine], project.Product]) -> str:
    try:
        godot = engine.find()
    except SetupError:
        godot = None  # Already reported, on the engine's own line.
    if godot is None:
        return "waits for an engine"
    return "up to date" if describe(root, godot).is_current() else f"due; {_LATER} does that"


def _loops(root: Path) -> str:
    if not (root / "python" / loops.PLACE / loops.RECORD).exists():
        return "not compiled, so they run as Python; `setup` compiles them"
    return _product(root, project.compiled_loops)
