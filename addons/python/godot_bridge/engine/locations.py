"""The engine's `res://` paths, and the file names that Python knows the same files by."""

import os
from functools import cache

import _godot

_data_folder = ""  # In a build, the real folder that stands for res://.


@cache
def is_packed() -> bool:
    project = _godot.singleton("ProjectSettings").globalize_path("res://")
    return not (project and os.path.isfile(os.path.join(project, "project.godot")))


def enter_data_folder(folder: str) -> None:
    """For a packed game. From source, the engine starts in the project's folder."""
    global _data_folder
    if _data_folder := folder:
        os.chdir(folder)


def location_of(path: str) -> str:
    """Return what Python calls an engine path: a real file's name, except in a bare pack."""
    if not (is_packed() and path.startswith("res://")):
        return os.path.normpath(str(_godot.singleton("ProjectSettings").globalize_path(path)))
    return os.path.normpath(path.replace("res:/", _data_folder, 1)) if _data_folder else path


def path_of(location: str) -> str:
    """Return what the engine calls a file that Python names."""
    inside = os.path.normpath(location) + os.sep
    if _data_folder and inside.startswith(_data_folder + os.sep):
        return "res://" + inside[len(_data_folder) + 1 : -1].replace(os.sep, "/")
    return str(_godot.singleton("ProjectSettings").localize_path(location))
