"""`constrictor export`: has the editor export both presets, then moves the builds into place."""

import argparse
import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from . import cache, host, project
from .engine import Engine
from .steps import SetupError, run, say, step

PRESETS = {"game": "Game", "server": "Server"}
"""Each build's folder, and its name in export_presets.cfg."""
EXECUTABLE = "constrictor"
MARKER = "runtime/.python-export"
"""addons/python_export leaves this in every build."""
ERRORS_SHOWN = 20
_TEMPLATE_CURE = "Templates are installed in the editor, with Editor > Manage Export Templates."


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "build the game and the dedicated server"
    add = commands.add_parser("export", help=summary, description=summary).add_argument
    add("--out", type=host.user_path, required=True, metavar="DIR", help="gets game/ and server/")


def run_command(root: Path, options: argparse.Namespace) -> int:
    export(root, options.out)
    return 0


def export(root: Path, out: Path) -> None:
    """Nothing in `out` changes unless both builds are sound."""
    if not host.can_export():
        raise SetupError("builds can be exported only on Linux, and for Linux.")
    _require_replaceable(out)
    godot = project.prepare(root)
    try:
        out.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix=".export-", dir=out)
    except OSError as error:
        raise SetupError(f"cannot write to {out}: {error.strerror}.") from error
    with scratch, cache.locked(root / ".godot/export.lock"):
        # The editor reuses a converted scene even after the id of a file that it uses has changed.
        shutil.rmtree(root / ".godot/exported", ignore_errors=True)
        for name, preset in PRESETS.items():
            with step(f"building the {name}", heading="Export"):
                _run_editor(root, godot, preset, Path(scratch.name, name, EXECUTABLE))
        _require_replaceable(out)
        for name in PRESETS:
            _move_into_place(Path(scratch.name, name), out / name)
    for name in PRESETS:
        print(out / name / EXECUTABLE)


def _require_replaceable(out: Path) -> None:
    for folder in (out / name for name in PRESETS):
        is_empty = folder.is_dir() and not any(folder.iterdir())
        if os.path.lexists(folder) and not is_empty and not (folder / MARKER).exists():
            raise SetupError(f"{folder} is not an earlier export. Move it, or use another --out.")


def _run_editor(root: Path, godot: Engine, preset: str, executable: Path) -> None:
    variables = project.tool_variables(godot)
    variables.pop("XDG_DATA_HOME")  # Official templates are installed in the user's own.
    failure, said = f"the {preset} preset was not exported", list[str]()
    command = [str(godot.executable), "--path", str(root), "--headless"]
    try:
        run(
            [*command, "--export-release", preset, executable],
            failure,
            variables=variables,
            heard=said.append,
        )
        ending = None
    except SetupError as error:
        ending = error
    # The editor can report an error, such as a scene that it cannot read, and still exit with 0.
    errors = _messages(said, r"(?:SCRIPT )?ERROR")
    if errors:
        cure = [_TEMPLATE_CURE] if any("export template" in line for line in errors) else []
        quoted = [f"  | {line[:300]}" for line in errors[:ERRORS_SHOWN]]
        raise SetupError("\n".join([f"{failure}:", *quoted, *cure]))
    if ending:
        raise ending
    if not (executable.parent / MARKER).exists():
        raise SetupError(f"{failure}: enable Python export in Project Settings > Plugins.")
    for line in _messages(said, "WARNING"):
        say(f"  {line}")


def _messages(lines: list[str], kind: str) -> list[str]:
    """Return each message once. One runs from its `kind` to the line that says where it arose."""
    found = re.findall(rf"^{kind}: (.*?)(?=\n\s+at: |\Z)", "\n".join(lines), re.M | re.S)
    return [line for message in dict.fromkeys(found) for line in message.splitlines()]


def _move_into_place(build: Path, folder: Path) -> None:
    """Replace only what a build consists of: a host may keep rules and logs beside it."""
    folder.mkdir(exist_ok=True)
    for new in sorted(build.iterdir(), key=lambda path: not MARKER.startswith(f"{path.name}/")):
        old = folder / new.name
        if old.is_dir() and not old.is_symlink():
            shutil.rmtree(old)
        else:
            old.unlink(missing_ok=True)
        shutil.move(new, old)
