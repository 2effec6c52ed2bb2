"""`constrictor addon`: the binding, a Python and the kit, as a zip to unpack into any project."""

import argparse
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from . import (
    archives,
    changes,
    environments,
    exporting,
    host,
    kit_files,
    project,
    runtimes,
    targets,
)
from .kit_files import BINDING
from .steps import Command, SetupError, run, say, step
from .targets import Target

TOOL_GROUPS = ("editor", "node-tests")
"""Our groups of packages that the add-on has besides the kit's. An export takes none of them."""
_FOR_BUILDING = tuple(f"{BINDING}/{folder}/" for folder in ("core", "godot_build", "tools"))
_FOR_GIT = {
    ".gitignore": (
        b"# Commit all of the add-on, whatever the project's own rules say of bin, lib or *.so.\n"
        b"!*\n__pycache__/\n"
    ),
    "bin/.gitattributes": b"* -text -diff linguist-vendored\n",
}
_ASSEMBLE = """
import sys
sys.path.insert(0, sys.argv.pop(1))
from godot_export import prebuilt
prebuilt.main()
"""


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "pack the kit and Python as an add-on, which installs by unzipping"
    add = commands.add_parser("addon", help=summary, description=summary).add_argument
    add("--out", type=host.user_path, required=True, metavar="FILE.zip")
    note = "can be repeated; default: this computer's"
    add("--platform", choices=targets.SYSTEMS, action="append", help=note)


def pack(root: Path, out: Path, systems: Sequence[str] | None) -> None:
    """`out` is replaced only by a whole archive."""
    chosen = [targets.named(system) for system in dict.fromkeys(systems or [host.system()])]
    if out.suffix.lower() != ".zip" or out.is_dir():
        raise SetupError(f"--out must name a .zip file, and {out} does not.")
    with exporting.scratch_in(out.parent) as scratch:
        godot, folder = project.prepare(root), Path(scratch, "project")
        _write_common_files(root, folder)
        packages, python = _packages(root), environments.ensure(root, "game")
        for target in chosen:
            described = runtimes.describe_with(root, godot, target, packages)
            with step(f"gathering Python for {target.system}", heading="Add-on"):
                (listing := Path(scratch, "runtime.json")).write_text(json.dumps(described))
                place = folder / BINDING / _folder_of(target)
                command: Command = [python, "-Ic", _ASSEMBLE, root / BINDING, listing]
                run([*command, target.system, place], "could not gather Python")
        with step("packing", heading="Add-on"):
            archives.write_zip(folder / "addons", draft := Path(scratch, "addons.zip"))
        draft.replace(out)
    say(f"{out.stat().st_size / 1e6:.0f} MB. Unzip it beside a project.godot.")
    print(out)


def _packages(root: Path) -> list[str]:
    lock = environments.ensure_lock(root)
    _, of_the_kit = kit_files.packages(lock)
    return [*of_the_kit, *lock.pins(TOOL_GROUPS)]


def _write_common_files(root: Path, folder: Path) -> None:
    """They are the same in every system's zip, so one can be unpacked over another."""
    everything = kit_files.gather(root)
    files = {name: data for name, data in everything.items() if not name.startswith(_FOR_BUILDING)}
    files |= {f"{BINDING}/{name}": data for name, data in _FOR_GIT.items()}
    files[f"{BINDING}/bin/.gdignore"] = b""
    extension = f"{BINDING}/python.gdextension"
    files[extension] = re.sub(rb"(?<=\[libraries\])[^[]*", _libraries(), files[extension])
    changes.apply(folder, files, outgoing=(), edits={})
    shutil.copytree(root / BINDING / "bin/stubs", folder / BINDING / "bin/stubs")


def _libraries() -> bytes:
    """A macOS export is universal, so its library is listed for no one processor."""
    lines = [
        f"{target.system}{'' if target.system == 'macos' else f'.{target.architecture}'} = "
        f'"{_folder_of(target)}/python_loader{target.library_suffix}"'
        for target in targets.TARGETS
    ]
    return "\n".join(["\n", *lines, "\n"]).encode()


def _folder_of(target: Target) -> str:
    """godot_export/runtime.py looks there."""
    return f"bin/{target.system}-{target.architecture}"
