"""`constrictor new`: make a project on the kit, add the kit to one, or upgrade the kit that it has.

If a file or a class of the user's is in the way, it writes nothing.
"""

import argparse
import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from . import changes, class_names, host, kit_files, lock_file, project, upgrade
from .kit_files import LAUNCHER, Files
from .steps import SetupError, say

STARTER = "templates/starter"
EXAMPLES = "examples/kit"
_FOR_THE_GAME_ALONE = {
    *("addon.py", "changes.py", "checks.py", "class_names.py", "commands.py", "game_start.py"),
    *("kit_files.py", "new_project.py", "upgrade.py"),
}
_MAIN_SCENE_MD5 = hashlib.md5(b"res://game/game.tscn", usedforsecurity=False).hexdigest()
EDITOR_STATE = f".godot/editor/game.tscn-editstate-{_MAIN_SCENE_MD5}.cfg"
"""Where the editor keeps its camera for that scene. Without it, that is inside the lighthouse."""
_VIEW_OF_THE_ISLAND = b"""[editor_states]

3D={
"viewports": [{
"position": Vector3(0, 6, 0),
"distance": 105.0,
"x_rotation": 0.5,
"y_rotation": -0.6
}]
}
"""
_OPTIONAL = {"README.md", ".gitignore", EDITOR_STATE, lock_file.DECLARATIONS, lock_file.FILE_NAME}
"""Where the folder has its own, that one serves."""

_GROUPS = {"editor": "editor", "test": "node-tests"}
"""A new project's groups of packages, and ours that they copy."""
_SIGN_OF_OUR_SCRIPT = b"from constrictor_launcher.project_commands import main"


@dataclass(frozen=True)
class ProjectPlan:
    files: Files
    outgoing: list[str]
    """What is replaced or removed."""
    mended: Files
    """The user's own files that must change along with the kit, as they are to be."""
    script: str
    """The one that starts the launcher."""


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "make a small game on the kit, or add the kit to a Godot project, or upgrade it"
    parser = commands.add_parser("new", help=summary, description=summary)
    parser.add_argument("folder", type=host.user_path, metavar="DIR")


def create(root: Path, folder: Path) -> None:
    folder = folder.resolve()
    planned, is_existing = plan(root, folder), (folder / "project.godot").exists()
    aside = changes.apply(folder, planned.files, planned.outgoing, planned.mended)
    say(f"{'Python and the kit are in' if is_existing else 'Made a game in'} {folder}")
    if planned.mended:
        mended = ", ".join(sorted(planned.mended))
        say(f"These were updated to suit this kit: {mended}")
    if aside:
        say(f"All that was replaced is in {aside}. Unless you had edited it, delete that.")
    project.prepare(folder)
    run = f"{host.python_command()} {planned.script}"
    steps = {f"{run} editor": "opens it in Godot"}
    if not is_existing:
        steps |= {f"{run} --host": "plays", f"{run} --join 127.0.0.1": "joins, as another player"}
        steps |= {f"{run} --headless --host": "runs a dedicated server"}
    say("It is set up. In that folder:")
    say("\n".join(f"  {command:<36}{effect}" for command, effect in steps.items()))


def plan(root: Path, folder: Path) -> ProjectPlan:
    if (folder / "launcher/constrictor_launcher").is_dir():  # This clone, or another.
        raise SetupError(f"{folder} is Constrictor itself. Name another folder.")
    kit, starter = kit_files.gather(root) | _launcher(root), kit_files.read(root / STARTER, ".")
    outgoing = upgrade.outgoing(folder, kit)
    if taken := class_names.collisions(folder, upgrade.users_files(folder, outgoing), kit):
        changes.refuse("the kit has classes of these names too", taken, "Rename yours")
    wanted, _ = kit_files.packages(lock_file.read(root))
    mended = upgrade.rewritten(folder, outgoing)
    if outgoing:
        mended |= upgrade.declarations_with(folder, wanted)

    start_script = starter.pop("run.py")
    script = "run_kit.py" if _is_the_users(folder / "run.py") else "run.py"
    if changes.differs(folder / script, start_script) and not _is_the_users(folder / script):
        outgoing.append(script)
    files = kit | {script: start_script, ".gitignore": starter[".gitignore"]}
    if not (folder / lock_file.DECLARATIONS).exists():
        files |= _packages(root, starter[lock_file.DECLARATIONS])
    if not (folder / "project.godot").exists():
        files = starter | kit_files.read(root / EXAMPLES, EXAMPLES) | files
        files[EDITOR_STATE] = _VIEW_OF_THE_ISLAND
    for name in _OPTIONAL:
        if os.path.lexists(folder / name):
            files.pop(name, None)
    return ProjectPlan(files, outgoing, mended, script)


def _launcher(root: Path) -> Files:
    files = kit_files.read(root / "launcher/constrictor_launcher", LAUNCHER)
    for name in _FOR_THE_GAME_ALONE:
        del files[f"{LAUNCHER}/{name}"]
    licence = (root / "LICENSE").read_bytes()
    more = {".gdignore": b"", ".gitignore": b"__pycache__/\n", "LICENSE": licence}
    return files | {f"{LAUNCHER}/{name}": data for name, data in more.items()}


def _is_the_users(script: Path) -> bool:
    is_ours = script.is_file() and _SIGN_OF_OUR_SCRIPT in script.read_bytes()
    return os.path.lexists(script) and not is_ours


def _packages(root: Path, declarations: bytes) -> Files:
    """Pin the kit's packages and the editor's tools as we do, and lock them with no resolver."""
    ours = lock_file.read(root)
    wanted, pinned = kit_files.packages(ours)
    declared = {lock_file.SHIPPED: wanted, **{to: ours.declared[at] for to, at in _GROUPS.items()}}
    resolved = {lock_file.SHIPPED: pinned, **{to: ours.resolved[at] for to, at in _GROUPS.items()}}
    used = {pin.partition(";")[0].strip() for pins in resolved.values() for pin in pins}
    lock = lock_file.Lock(declared, resolved, {pin: ours.hashes[pin] for pin in sorted(used)})
    for group, pins in declared.items():
        filled = f"{group} = {json.dumps(pins, indent=4)}"
        declarations = declarations.replace(f"{group} = []".encode(), filled.encode())
    return {lock_file.DECLARATIONS: declarations, lock_file.FILE_NAME: lock.as_text().encode()}
