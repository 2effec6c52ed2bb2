"""Loads and saves `.py` files as the engine's Script resources."""

from godot import (
    ERR_FILE_CANT_WRITE,
    ERR_FILE_CORRUPT,
    ERR_FILE_NOT_FOUND,
    OK,
    FileAccess,
    Resource,
    ResourceUID,
)
from godot_bridge.engine import errors
from godot_bridge.language.extension import Extension
from godot_bridge.language.script_modules import read_source
from godot_bridge.language.script_resource import PythonScript


class PythonLoader(Extension):
    name = "PythonLoader"
    parent = "ResourceFormatLoader"

    def _get_recognized_extensions(self) -> list[str]:
        return ["py"]

    def _handles_type(self, name: str) -> bool:
        return name in ("Script", PythonScript.name)

    def _get_resource_type(self, path: str) -> str:
        return PythonScript.name if path.endswith(".py") else ""

    def _get_resource_uid(self, path: str) -> int:
        # A module is known by its path, and this spares every .py file a .uid file beside it.
        return int(ResourceUID.INVALID_ID)

    def _load(self, path: str, original_path: str, use_threads: bool, cache_mode: int) -> object:
        """A script that fails to run still loads, so that scenes keep it and their values."""
        if not FileAccess.file_exists(path):
            return ERR_FILE_NOT_FOUND
        try:
            source = read_source(path)
        except (SyntaxError, UnicodeError) as error:
            errors.report(ImportError(f"{path} is not readable text: {error}"))
            return ERR_FILE_CORRUPT
        resource = PythonScript.create()
        script = PythonScript.of(resource)
        script.source = source
        script.found_at(path)  # After a .remap, the module is the new one.
        return resource


class PythonSaver(Extension):
    name = "PythonSaver"
    parent = "ResourceFormatSaver"

    def _recognize(self, resource: Resource) -> bool:
        return PythonScript.behind(resource) is not None

    def _get_recognized_extensions(self, resource: Resource) -> list[str]:
        return ["py"] if self._recognize(resource) else []

    def _save(self, resource: Resource, path: str, flags: int) -> int:
        script = PythonScript.of(resource)
        file = FileAccess.open(script.file_for(path), FileAccess.WRITE)
        if file is None:
            return FileAccess.get_open_error()
        written = file.store_string(script.source)
        file.close()
        if not written:
            return ERR_FILE_CANT_WRITE
        script.found_at(path)
        return OK
