"""Which maps there are. A map is any scene that lies directly in scenes/maps/."""

import hashlib
import time
from collections.abc import Generator

from constrictor.maps.survey import MapError
from godot import OS, FileAccess, Node, PackedScene, ResourceLoader, ResourceUID

FOLDER = "res://scenes/maps/"
FRAME_SHARE_S = 0.04


def map_names() -> list[str]:
    # Unlike DirAccess, this gives a resource's own name in an export too.
    files = ResourceLoader.list_directory(FOLDER)
    return sorted(file.removesuffix(".tscn") for file in files if file.endswith(".tscn"))


def explain_failure(name: str, cause: object) -> str:
    return f"Cannot load the map {name[:80]!r}: {cause}. Known maps: {', '.join(map_names())}."


def open_map(name: str) -> Generator[None, None, Node]:
    """Return a new instance of a map, yielding whenever a frame's share of the work is done."""
    if name not in map_names():
        raise MapError("there is no such map")
    path, paused_s = f"{FOLDER}{name}.tscn", time.monotonic()
    parts = []  # Holding them keeps them in the engine's cache until the map itself asks.
    for part in _files_used_by(path):
        if not ResourceLoader.exists(part):
            raise MapError(f"it uses {part}, which is missing")
        parts.append(ResourceLoader.load(part))
        if time.monotonic() > paused_s + FRAME_SHARE_S:
            yield
            paused_s = time.monotonic()
    packed = ResourceLoader.load(path)
    yield
    if not isinstance(packed, PackedScene) or (scene := packed.instantiate()) is None:
        raise MapError("its scene, or a file that it uses, is damaged")
    return scene


def hash_sources(name: str) -> str:
    """Hash every file that a map is read from. Empty in an export, whose files never change."""
    if OS.has_feature("template"):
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
