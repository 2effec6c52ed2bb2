"""Imports from an exported game's pack, so that a patch or an encrypted pack serves as well.

A module is named as if it lay among the build's data files, so those are beside its `__file__`.
"""

import os
from importlib import machinery
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NoReturn

from godot import DirAccess, FileAccess
from godot_bridge.engine.locations import location_of, path_of


class PackLoader(machinery.SourceFileLoader):
    def path_stats(self, path: str) -> NoReturn:
        raise OSError("a pack has no times, so its bytecode is not cached")

    def get_data(self, path: str) -> bytes:
        if not FileAccess.file_exists(path_of(path)):
            raise FileNotFoundError(path)
        return FileAccess.get_file_as_bytes(path_of(path))


class PackFinder(machinery.FileFinder):
    """An entry of `sys.path_hooks`. Its parent lists modules, and finds the native ones."""

    def __init__(self, location: str) -> None:
        folder = path_of(location)
        if not folder.startswith("res://") or os.path.isfile(location):
            raise ImportError("not a folder of the pack")
        super().__init__(location, (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES))
        self._folder = folder.removesuffix("/") + "/"

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        stem = self._folder + fullname.rpartition(".")[2]
        for path, is_package in ((f"{stem}/__init__.py", True), (f"{stem}.py", False)):
            if FileAccess.file_exists(path):
                location = location_of(path)
                spec = ModuleSpec(fullname, PackLoader(fullname, location), origin=location)
                spec.submodule_search_locations = [location_of(stem)] if is_package else None
                spec.has_location = True
                return spec
        unpacked = super().find_spec(fullname, target)
        if unpacked or not DirAccess.dir_exists_absolute(stem):
            return unpacked
        namespace = ModuleSpec(fullname, None)
        namespace.submodule_search_locations = [location_of(stem)]
        return namespace
