"""`constrictor new`: make a project on the kit, or add the binding and the kit to one.

It only ever adds files. If one that it needs is there already and differs, it writes nothing.
"""

import argparse
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from . import host, lock_file, project
from .steps import SetupError, say

STARTER = "templates/starter"
LAUNCHER = "addons/constrictor_launcher"
KIT = (
    *("addons/python", "addons/setup_notice"),
    *("python/constrictor_kit", "addons/constrictor_kit"),
)
OLD_KIT = ("scripts/kit/shrinking_zone.py", "scenes/kit/zone_wall.tscn")
"""Signs of version 0.1's kit. Its scenes have our UIDs, so the engine would load them for ours."""
EXAMPLES = "examples/kit"
CLASHES_SHOWN = 10
_BUILD_PRODUCTS = {"__pycache__", ".godot", "bin"}
_FOR_THE_GAME_ALONE = {"checks.py", "commands.py", "game_start.py", "new_project.py"}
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

Files = dict[str, bytes]


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "make a small game on the kit, or add Python and the kit to a Godot project"
    parser = commands.add_parser("new", help=summary, description=summary)
    parser.add_argument("folder", type=host.user_path, metavar="DIR")


def create(root: Path, folder: Path) -> None:
    folder = folder.resolve()
    files, script = plan(root, folder)
    is_existing = "project.godot" not in files
    write(folder, files)
    say(f"{'Added Python and the kit to' if is_existing else 'Made a game in'} {folder}")
    project.prepare(folder)
    run = f"{host.python_command()} {script}"
    steps = {f"{run} editor": "opens it in Godot"}
    if not is_existing:
        steps |= {f"{run} --host": "plays", f"{run} --join 127.0.0.1": "joins, as another player"}
        steps |= {f"{run} --headless --host": "runs a dedicated server"}
    say("It is set up. In that folder:")
    say("\n".join(f"  {command:<36}{effect}" for command, effect in steps.items()))


def plan(root: Path, folder: Path) -> tuple[Files, str]:
    """Return the files to add, and the name of the one that starts the launcher."""
    if root.resolve() == folder:
        raise SetupError(f"{folder} is Constrictor itself. Name another folder.")
    files = {name: data for part in KIT for name, data in _read(root / part, part)}
    for name, data in _read(root / "launcher/constrictor_launcher", LAUNCHER):
        if name.removeprefix(f"{LAUNCHER}/") not in _FOR_THE_GAME_ALONE:
            files[name] = data
    files |= {f"{LAUNCHER}/.gdignore": b"", f"{LAUNCHER}/LICENSE": (root / "LICENSE").read_bytes()}
    if not (folder / "python").exists():  # In the user's own, it would hide their files.
        files["python/.gdignore"] = b""
    starter = dict(_read(root / STARTER, "."))
    start_script = starter.pop("run.py")
    script = "run_kit.py" if _differs(folder / "run.py", start_script) else "run.py"
    files[script] = start_script
    if not (folder / lock_file.DECLARATIONS).exists():
        files |= _packages(root, starter[lock_file.DECLARATIONS])
    if not (folder / "project.godot").exists():
        files = starter | dict(_read(root / EXAMPLES, EXAMPLES)) | files
        files[EDITOR_STATE] = _VIEW_OF_THE_ISLAND
    return {
        name: data
        for name, data in files.items()
        if not (name in _OPTIONAL and os.path.lexists(folder / name))
    }, script


def write(folder: Path, files: Files) -> None:
    """Add every file or none."""
    clashes = [name for name, data in files.items() if _differs(folder / name, data)]
    clashes += [os.path.dirname(name) for name in OLD_KIT if (folder / name).exists()]
    places = {parent for name in files for parent in (folder / name).parents}
    clashes += [str(place) for place in places if os.path.lexists(place) and not place.is_dir()]
    if clashes:
        listed = [f"  {name}" for name in sorted(clashes)[:CLASHES_SHOWN]]
        listed += [f"  and {len(clashes) - len(listed)} more"] * (len(clashes) > len(listed))
        cure = "Move or delete them, and run this again. Nothing was changed."
        raise SetupError("\n".join([f"these are in the way in {folder}:", *listed, cure]))
    made: list[Path] = []
    try:
        for place in sorted(places):
            if not place.exists():
                place.mkdir()
                made.append(place)
        for name, data in files.items():
            if not (path := folder / name).exists():
                with path.open("xb") as file:
                    made.append(path)
                    file.write(data)
    except BaseException as error:
        for path in reversed(made):
            path.rmdir() if path.is_dir() else path.unlink()
        if isinstance(error, OSError):
            raise SetupError(f"cannot write to {folder}: {error.strerror}.") from error
        raise


def _differs(path: Path, data: bytes) -> bool:
    """Git on Windows may have changed the line endings, which is no difference."""
    if not path.is_file():
        return os.path.lexists(path)
    return path.read_bytes().splitlines() != data.splitlines()


def _read(source: Path, place: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted(source.rglob("*")):
        relative = path.relative_to(source)
        if path.is_file() and _BUILD_PRODUCTS.isdisjoint(relative.parts):
            yield Path(place, relative).as_posix(), path.read_bytes()


def _packages(root: Path, declarations: bytes) -> Files:
    """Pin numpy and the editor's tools as we do, and lock them with no need of a resolver."""
    ours = lock_file.read(root)
    numpy = [pin for pin in ours.declared[lock_file.SHIPPED] if lock_file.name_of(pin) == "numpy"]
    declared = {lock_file.SHIPPED: numpy, **{to: ours.declared[at] for to, at in _GROUPS.items()}}
    resolved = {lock_file.SHIPPED: numpy, **{to: ours.resolved[at] for to, at in _GROUPS.items()}}
    used = {pin.partition(";")[0].strip() for pins in resolved.values() for pin in pins}
    lock = lock_file.Lock(declared, resolved, {pin: ours.hashes[pin] for pin in sorted(used)})
    for group, pins in declared.items():
        filled = f"{group} = {json.dumps(pins, indent=4)}"
        declarations = declarations.replace(f"{group} = []".encode(), filled.encode())
    return {lock_file.DECLARATIONS: declarations, lock_file.FILE_NAME: lock.as_text().encode()}
