"""What an older kit, or the unzipped add-on, has left in a project, and what names it there."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from . import changes, lock_file
from .kit_files import BINDING, LAUNCHER, NODES, PLACES, Files

_WHOLLY_OURS = {*PLACES, *PLACES.values(), LAUNCHER, "addons/python_export"}
_FORMER_NODES = {
    "scripts/kit": (
        *("announcer", "compass_strip", "drop_route", "editing", "fire_timer", "icons", "network"),
        *("network_clock", "rays", "shrinking_zone", "sketch", "spawn_picker", "spawn_preview"),
        *("stand_in_enemy", "zone_look", "zone_phase", "zone_preview", "zone_ring", "zone_tint"),
        "zone_wall",
    ),
    "scenes/kit": ("compass", "sketch", "zone_ring", "zone_tint", "zone_wall"),
}
"""Where version 0.1 had the nodes, and the stems of its files. Users may have their own there."""
_FORMER_PLUGINS = rb'"res://addons/(?:python_export|setup_notice)/plugin\.cfg"'
_DEPENDENCIES = re.compile(rb"(?m)^[ \t]*dependencies *= *\[(?: *#[^\r\n]*)?")
_TEXT_SUFFIXES = (".py", ".gd", ".cs", ".tscn", ".tres", ".gdshader", ".gdshaderinc", ".godot")


def outgoing(folder: Path, kit: Files) -> list[str]:
    """List what is of another kit than this one, or refuse. Some may be folders."""
    found = [name for place in _WHOLLY_OURS for name in _entries(folder, place, kit)]
    if found and not (folder / BINDING / "godot_bridge").is_dir():
        changes.refuse_clashes(folder, found)
    names = [name for name in found if name not in kit or changes.differs(folder / name, kit[name])]
    if "python/constrictor_kit" in found:
        names += _former_nodes(folder, kit)
        if (folder / "python/.gdignore").is_file():
            names.append("python/.gdignore")  # It came with that kit, and hides the user's modules.
    return names


def users_files(folder: Path, leaving: list[str]) -> Iterator[str]:
    """Yield each script, scene and the like that is the project's own."""
    for here, subfolders, names in os.walk(folder, followlinks=True):  # As the engine does.
        place = Path(here).relative_to(folder)
        above = {path.resolve() for path in (Path(here), *Path(here).parents)}
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and (place / name).as_posix() not in _WHOLLY_OURS
            if not any(Path(here, name, sign).exists() for sign in ("project.godot", "pyvenv.cfg"))
            if Path(here, name).resolve() not in above
        ]
        for name in ((place / name).as_posix() for name in names):
            if name.endswith(_TEXT_SUFFIXES) and name not in leaving and (folder / name).is_file():
                yield name


def rewritten(folder: Path, leaving: list[str]) -> Files:
    """Return the user's files that name something which has moved or gone, put right."""
    moves = dict[bytes, bytes]()
    for place in _FORMER_NODES:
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


def declarations_with(folder: Path, pins: list[str]) -> Files:
    """Return the project's pyproject.toml, with the pins of each package that it does not list.

    One with no plain list is left alone. Set-up installs the kit's packages all the same.
    """
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        text = (folder / lock_file.DECLARATIONS).read_bytes()
        expected = tomllib.loads(text.decode("utf-8-sig"))
        listed = expected["project"][lock_file.SHIPPED]
        names = set(map(lock_file.name_of, listed))
        listed[:0] = added = [pin for pin in pins if lock_file.name_of(pin) not in names]
        ending = b"\r\n" if b"\r\n" in text else b"\n"
        lines = b"".join(b"%s    %s," % (ending, json.dumps(pin).encode()) for pin in added)
        for start in _DEPENDENCIES.finditer(text) if added else ():  # Other tables may have one.
            edited = text[: start.end()] + lines + text[start.end() :]
            if tomllib.loads(edited.decode("utf-8-sig")) == expected:
                return {lock_file.DECLARATIONS: edited}
    return {}


def _module(path: str) -> bytes:
    return path.removesuffix(".py").replace("/", ".").encode()


def _former_nodes(folder: Path, kit: Files) -> list[str]:
    return [
        old
        for place, stems in _FORMER_NODES.items()
        for new in kit
        if re.match(rf"{NODES}/({'|'.join(stems)})[./]", new)
        if (folder / (old := new.replace(NODES, place, 1))).is_file()
    ]


def _entries(folder: Path, place: str, kit: Files) -> list[str]:
    """List the files under `place`. A folder in which the kit has nothing counts as one."""
    path = folder / place
    if not os.path.lexists(path) or path.name == "__pycache__":
        return []
    if place == f"{BINDING}/bin" and not any(path.glob("*/runtime.cfg")):
        return []  # Set-up's own products, which it makes again when they are stale.
    if not (path.is_dir() and any(name.startswith(f"{place}/") for name in kit)):
        return [place]
    inside = (f"{place}/{name}" for name in os.listdir(path))
    return [name for entry in inside for name in _entries(folder, entry, kit)]
