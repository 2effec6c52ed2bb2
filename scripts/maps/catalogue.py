"""Which maps there are. A map is any scene that lies directly in scenes/maps/."""

import hashlib

from constrictor.maps.survey import MapError
from godot import OS, FileAccess, Node, PackedScene, ResourceLoader

FOLDER = "res://scenes/maps/"


def map_names() -> list[str]:
    # Unlike DirAccess, this gives a resource's own name in an export too.
    files = ResourceLoader.list_directory(FOLDER)
    return sorted(file.removesuffix(".tscn") for file in files if file.endswith(".tscn"))


def explain_failure(name: str, cause: object) -> str:
    return f"Cannot load the map {name[:80]!r}: {cause}. Known maps: {', '.join(map_names())}."


def open_map(name: str) -> PackedScene:
    if name not in map_names():
        raise MapError("there is no such map")
    packed = ResourceLoader.load(f"{FOLDER}{name}.tscn")
    if not isinstance(packed, PackedScene) or not packed.can_instantiate():
        raise MapError("its scene, or a file that it uses, is damaged or missing")
    return packed


def instantiate(packed: PackedScene) -> Node:
    if (scene := packed.instantiate()) is None:
        raise MapError("its scene is damaged")
    return scene


def hash_sources(name: str) -> str:
    """Hash every file that a map is read from. Empty in an export, whose files never change."""
    if OS.has_feature("template"):
        return ""
    paths = [f"{FOLDER}{name}.tscn"]
    for path in paths:
        if path.endswith((".tscn", ".tres", ".scn", ".res")):
            used = (entry.split("::")[-1] for entry in ResourceLoader.get_dependencies(path))
            paths += sorted(set(used) - set(paths))
    return hashlib.sha256("".join(map(FileAccess.get_sha256, paths)).encode()).hexdigest()
