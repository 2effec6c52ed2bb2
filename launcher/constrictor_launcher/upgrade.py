"""What an older kit, or the unzipped add-on, has left in a project, and what names it there."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from . import changes
from .kit_files import BINDING, LAUNCHER, NODES, PLACES, Files

_WHOLLY_OURS = {*PLACES, *PLACES.values(), LAUNCHER, "addons/python_export"}
_FORMER_NODE_FOLDERS = ("scripts/kit", "scenes/kit")
"""Their names are common ones, so a file there is ours only if the kit has one of its name."""
_FORMER_PLUGINS = rb'"res://addons/(?:python_export|setup_notice)/plugin\.cfg"'
_TEXT_SUFFIXES = (".py", ".gd", ".cs", ".tscn", ".tres", ".gdshader", ".gdshaderinc", ".godot")


def has_a_kit(folder: Path) -> bool:
    return (folder / BINDING / "godot_bridge").is_dir()


def outgoing(folder: Path, files: Files) -> list[str]:
    """List what is of another kit than `files`. Some may be folders."""
    if not has_a_kit(folder):
        return []
    found = {name for place in _WHOLLY_OURS for name in _entries(folder, place, files)}
    names = [
        name for name in found if name not in files or changes.differs(folder / name, files[name])
    ]
    for place in _FORMER_NODE_FOLDERS:
        names += [
            name
            for name in _entries(folder, place, files)
            if name.replace(place, NODES, 1) in files or name.endswith("/__pycache__")
        ]
    if "python/constrictor_kit" in found and (folder / "python/.gdignore").is_file():
        names.append("python/.gdignore")  # It came with that kit, and hides the user's modules.
    return names


def users_files(folder: Path, leaving: list[str]) -> Iterator[str]:
    """Yield each script, scene and the like that is the project's own."""
    for here, subfolders, names in os.walk(folder):
        place = Path(here).relative_to(folder)
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and (place / name).as_posix() not in _WHOLLY_OURS
            if not any(Path(here, name, sign).exists() for sign in ("project.godot", "pyvenv.cfg"))
        ]
        for name in ((place / name).as_posix() for name in names):
            if name.endswith(_TEXT_SUFFIXES) and name not in leaving and (folder / name).is_file():
                yield name


def rewritten(folder: Path, leaving: list[str]) -> Files:
    """Return the user's files that name something which has moved or gone, put right."""
    moves = dict[bytes, bytes]()
    for place in _FORMER_NODE_FOLDERS:
        for old in (name for name in leaving if name.startswith(f"{place}/")):
            new = old.replace(place, NODES, 1)
            moves[f"res://{old}".encode()] = f"res://{new}".encode()
            if old.endswith(".py"):
                moves[_module(old)] = _module(new)
    staying = {f"scripts/kit/{path.name}" for path in folder.glob("scripts/kit/*.py")} - {*leaving}
    if moves and not staying:
        moves[b"from scripts.kit import"] = b"from %s import" % _module(NODES)
    moved = re.compile(rb"(?<![\w.])(?:%s)\b" % b"|".join(map(re.escape, moves)))
    mended = {}
    for name in users_files(folder, leaving):
        text = before = (folder / name).read_bytes()
        if moves:
            text = moved.sub(lambda match: moves[match[0]], text)
        if name == "project.godot":
            text = re.sub(rb"%s, |(, )?%s" % (_FORMER_PLUGINS, _FORMER_PLUGINS), b"", text)
        if text != before:
            mended[name] = text
    return mended


def _module(path: str) -> bytes:
    return path.removesuffix(".py").replace("/", ".").encode()


def _entries(folder: Path, place: str, files: Files) -> Iterator[str]:
    """Yield the files under `place`. A folder of ours that is to have none counts as one."""
    if not (folder / place).is_dir():
        return
    if place in _WHOLLY_OURS and not any(name.startswith(f"{place}/") for name in files):
        yield place
        return
    for path in (folder / place).iterdir():
        name = f"{place}/{path.name}"
        if name == f"{BINDING}/bin":  # Set-up's own products are made again when they are stale.
            yield from [name] if any(path.glob("*/runtime.cfg")) else []
        elif path.name == "__pycache__":
            yield from [name] if place.startswith(_FORMER_NODE_FOLDERS) else []
        elif path.is_dir() and not path.is_symlink():
            yield from _entries(folder, name, files)
        else:
            yield name
