"""`constrictor export`: has the editor export a system's presets, then moves the builds in."""

import argparse
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from . import archives, cache, editor_output, host, presets, project, runtimes, targets, templates
from .engine import Engine
from .steps import Command, SetupError, run, say, step

MARKER = "runtime/.python-export"
"""addons/python/godot_export leaves this in every build, with the name of its system in it."""
TEMPLATE_VARIABLE = "PYTHON_EXPORT_TEMPLATE"
"""addons/python/godot_export reads this."""
ERRORS_SHOWN = 20
_KINDS = ("game", "server")


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "build the game and the dedicated server"
    add = commands.add_parser("export", help=summary, description=summary).add_argument
    add("--out", type=host.user_path, required=True, metavar="DIR", help="gets game/ and server/")
    add("--platform", choices=targets.SYSTEMS, help="default: this computer's")
    add("--template", type=host.user_path, metavar="FILE", help="an export template of the engine")
    add("--zip", action="store_true", help="also pack each build, for players to download")


def export(root: Path, out: Path, system: str | None, template: Path | None, zipped: bool) -> None:
    """Nothing in `out` changes unless every build is sound."""
    target = targets.named(system := system or host.system())
    if template and not template.is_file():
        raise SetupError(f"the template {template} is not a file.")
    wanted = presets.for_target(root, target)
    _require_replaceable(out, system)
    godot = project.prepare(root)
    chosen = {
        kind: template or (None if preset.has_template else templates.ensure(godot, target))
        for kind, preset in wanted.items()
    }
    runtimes.describe(root, godot, target)  # Now, where its progress shows.
    scratch = scratch_in(out)
    with scratch, cache.locked(root / ".godot/export.lock"):
        # The editor reuses a converted scene even after the id of a file that it uses has changed.
        shutil.rmtree(root / ".godot/exported", ignore_errors=True)
        results = [out / kind / preset.file_name for kind, preset in wanted.items()]
        for kind, preset in wanted.items():
            build = Path(scratch.name, kind)
            with step(f"building the {kind} for {system}", heading="Export"):
                _run_editor(root, godot, chosen[kind], preset.name, build / preset.file_name)
                if zipped:
                    name = f"{Path(preset.file_name).stem}-{kind}-{system}-{target.architecture}"
                    archives.write_zip(build, build.with_name(f"{name}.zip"))
        _require_replaceable(out, system)
        for kind in wanted:
            _move_into_place(Path(scratch.name, kind), out / kind)
        results += [path.replace(out / path.name) for path in Path(scratch.name).glob("*.zip")]
    print(*results, sep="\n")


def scratch_in(out: Path) -> "TemporaryDirectory[str]":
    """What is made there is on the same disk as `out`, so it can be moved into place whole."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(prefix=".export-", dir=out)
    except OSError as error:
        raise SetupError(f"cannot write to {out}: {error.strerror}.") from error


def _marker_in(folder: Path) -> Path | None:
    markers = [folder / MARKER, *folder.glob(f"*.app/Contents/Resources/{MARKER}")]
    return next(filter(Path.exists, markers), None)


def _require_replaceable(out: Path, system: str) -> None:
    for folder in (out / kind for kind in _KINDS):
        if not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir())):
            continue
        if not (marker := _marker_in(folder)):
            raise SetupError(f"{folder} is not an earlier export. Move it, or use another --out.")
        if (earlier := marker.read_text("utf-8") or "linux") != system:
            raise SetupError(f"{folder} is a build for {earlier}. Move it, or use another --out.")


def _run_editor(
    root: Path, godot: Engine, template: Path | None, preset: str, executable: Path
) -> None:
    failure, said = f"the {preset} preset was not exported", list[str]()
    command: Command = [godot.executable, "--path", root, "--headless", "--export-release", preset]
    variables = project.tool_variables(godot) | {TEMPLATE_VARIABLE: str(template or "")}
    try:
        run([*command, executable], failure, variables=variables, heard=said.append)
        ending = None
    except SetupError as error:
        ending = error
    messages = editor_output.messages(said)
    # The editor can report a fault, such as a scene that it cannot read, and still exit with 0.
    if ending or any(message.is_a_fault_of(root) for message in messages):
        errors = [line for kind, text in messages if "ERROR" in kind for line in text.splitlines()]
        quoted = [f"  | {line[:300]}" for line in errors[:ERRORS_SHOWN]]
        raise ending if ending and not errors else SetupError("\n".join([f"{failure}:", *quoted]))
    if not _marker_in(executable.parent):
        raise SetupError(f"{failure}: the editor did not load Python. Try `doctor`.")
    for message in messages:
        say(f"  {message.text}")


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
