"""Imports from `res://` folders that exist only inside an exported game's pack."""

from __future__ import annotations

from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec
from types import ModuleType

from godot import DirAccess, FileAccess


class PackLoader(SourceLoader):
    def __init__(self, path: str) -> None:
        self._path = path

    def get_filename(self, fullname: str) -> str:
        return self._path

    def get_data(self, path: str) -> bytes:
        if not FileAccess.file_exists(path):
            raise FileNotFoundError(path)
        return FileAccess.get_file_as_bytes(path)


class PackFinder:
    """An entry of `sys.path_hooks`."""

    def __init__(self, folder: str) -> None:
        if not folder.startswith("res://"):
            raise ImportError("not a folder of the pack")
        self._folder = folder.removesuffix("/") + "/"

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        stem = self._folder + fullname.rpartition(".")[2]
        for path, is_package in ((f"{stem}/__init__.py", True), (f"{stem}.py", False)):
            if FileAccess.file_exists(path):
                spec = ModuleSpec(fullname, PackLoader(path), origin=path)
                spec.submodule_search_locations = [stem] if is_package else None
                spec.has_location = True
                return spec
        if not DirAccess.dir_exists_absolute(stem):
            return None
        namespace = ModuleSpec(fullname, None)
        namespace.submodule_search_locations = [stem]
        return namespace
