"""Which maps there are: the scenes that lie directly in scenes/maps/, and glTF files."""

import hashlib
import os
import time
from collections.abc import Generator
from pathlib import Path
from typing import TypeAlias

from constrictor.config.command_line import user_path
from constrictor.core.text import plain_line
from constrictor.maps.survey import MapError
from godot import FileAccess, Node, PackedScene, ResourceLoader, ResourceUID
from scripts.maps import map_files
from scripts.maps.map_files import Sought
from scripts.system.child_processes import is_exported

FOLDER = "res://scenes/maps/"
FRAME_SHARE_S = 0.04

MapSource: TypeAlias = str | Path | Sought
"""A scene's name, a file that this computer's user chose, or a file that is known by its digest."""


def scenes_in(folder: str) -> list[str]:
    # Unlike DirAccess, this gives a resource's own name in an export too.
    files = ResourceLoader.list_directory(folder)
    return sorted(file.removesuffix(".tscn") for file in files if file.endswith(".tscn"))


def map_names() -> list[str]:
    return scenes_in(FOLDER)


def playable_maps() -> list[str]:
    """List the scenes, then the files in the player's own folder."""
    return [*map_names(), *(path.name for path in map_files.list_folder(map_files.own_folder()))]


def source_of(chosen: str) -> MapSource:
    """Read `--map`. Never give this a name that came from a server or a recording."""
    if not map_files.is_file_name(chosen):
        return chosen
    own = map_files.own_folder() / chosen
    is_own = not os.path.exists(path := user_path(chosen)) and os.path.exists(own)
    return own if is_own else path


def source_for(name: str, digest: str, folder: Path | None = None) -> MapSource:
    """Say what to load for the map that a server or a recording names."""
    return Sought(name, digest, folder) if map_files.is_file_name(name) else name


def name_of(source: MapSource) -> str:
    return plain_line(source if isinstance(source, str) else source.name, 80)


def explain_failure(source: MapSource, cause: object) -> str:
    known = f" Known maps: {', '.join(playable_maps())}." * isinstance(source, str)
    return f"Cannot load the map {name_of(source)!r}: {cause}.{known}"


def open_map(name: str) -> Generator[None, None, Node]:
    """Return a new instance of a map, yielding whenever a frame's share of the work is done."""
    if name not in map_names():
        raise MapError("there is no such map")
    path, paused_s = f"{FOLDER}{name}.tscn", time.perf_counter()
    parts = []  # Holding them keeps them in the engine's cache until the map itself asks.
    for part in _files_used_by(path):
        if not ResourceLoader.exists(part):
            raise MapError(f"it uses {part}, which is missing")
        parts.append(ResourceLoader.load(part))
        if time.perf_counter() > paused_s + FRAME_SHARE_S:
            yield
            paused_s = time.perf_counter()
    packed = ResourceLoader.load(path)
    yield
    if not isinstance(packed, PackedScene) or (scene := packed.instantiate()) is None:
        raise MapError("its scene, or a file that it uses, is damaged")
    return scene


def hash_sources(name: str) -> str:
    """Hash every file that a map is read from. Empty in an export, whose files never change."""
    if is_exported():
        return ""
    paths = [f"{FOLDER}{name}.tscn"]
    for path in paths:
        if path.endswith((".tscn", ".tres", ".scn", ".res")):
            paths += sorted(set(_files_used_by(path)) - set(paths))
    return hashlib.sha256("".join(map(FileAccess.get_sha256, paths)).encode()).hexdigest()


def _files_used_by(path: str) -> list[str]:
    # An entry is a path, or "UID::type::path", whose UID still holds after the file has moved.
    entries = [entry.split("::") for entry in ResourceLoader.get_dependencies(path)]
    return [_path_of_uid(entry[0]) or entry[-1] for entry in entries]


def _path_of_uid(text: str) -> str:
    uid = ResourceUID.text_to_id(text)
    return ResourceUID.get_id_path(uid) if ResourceUID.has_id(uid) else ""
