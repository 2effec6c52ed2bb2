"""Which module a script file is: `res://scripts/a/b.py` is `scripts.a.b`, attached or imported."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from types import ModuleType

from godot import DirAccess, FileAccess
from godot_bridge.declarations.exposed_classes import resource_path_of, script_class_in
from godot_bridge.engine import settings
from godot_bridge.engine.locations import is_packed, location_of
from godot_bridge.language import bytecode, redefinition

_roots: list[str] = []  # res:// folders that end in a slash; the project's own comes last.
_root_locations: list[str] = []
_sources: dict[str, str] = {}  # The text that each script's module last ran.


def search_folders() -> list[str]:
    """Return those of the project's setting, and then each add-on's own `python` folder."""
    exists = DirAccess.dir_exists_absolute
    addons = DirAccess.get_directories_at("res://addons") if exists("res://addons") else []
    brought = (f"res://addons/{name}/python" for name in addons)
    return [*settings.value_of(settings.SEARCH_PATHS), *filter(exists, brought)]


def set_search_paths() -> None:
    _roots[:] = [*(folder.removesuffix("/") + "/" for folder in search_folders()), "res://"]
    if not is_packed():
        bytecode.hide_caches_under(location_of("res://"))
    sys.path[:0] = _root_locations[:] = list(map(location_of, _roots))


def read_source(path: str) -> str:
    return importlib.util.decode_source(FileAccess.get_file_as_bytes(path))


def possible_locations(name: str) -> list[str]:
    """Return each file of the project that could be the module `name`."""
    stems = (os.path.join(root, *name.split(".")) for root in _root_locations)
    return [place for stem in stems for place in (f"{stem}.py", os.path.join(stem, "__init__.py"))]


def imported_from_project() -> dict[str, str]:
    """Return the file of each such module. Packages installed inside the project do not count."""
    roots = tuple(_root_locations)
    files = (
        (name, getattr(module, "__dict__", {}).get("__file__"))
        for name, module in list(sys.modules.items())
    )
    return {
        name: file
        for name, file in files
        if file and file.startswith(roots) and file in possible_locations(name)
    }


def forget_project() -> None:
    """Make every module of the project run afresh when it is next imported."""
    packages = {name.partition(".")[0] for name in imported_from_project()}
    for name in list(sys.modules):
        if name.partition(".")[0] in packages:
            del sys.modules[name]
    _sources.clear()
    importlib.invalidate_caches()


def load(path: str, source: str, check: Callable[[ModuleType], object], again: bool) -> ModuleType:
    """Return the module for a script, running it if `source` has changed or `again` says so.

    A run that `check` raises for is undone, like one that fails.
    """
    name = _module_name(path)
    if name and _sources.get(path, source) == source and not (again and name in sys.modules):
        module = importlib.import_module(name)
    else:
        name = name or "script_" + path.removesuffix(".py").replace(".", "_")
        # Scripts that have no file have nothing in common.
        module = (path and sys.modules.get(name)) or ModuleType(name)
        if again or not path or _sources.get(path) != source:
            with redefinition.in_place(module):
                _run(module, path, source)
                check(module)
    _sources[path] = source
    return module


def running_class(path: str) -> type | None:
    """Return the script's class from the last time that its file ran to the end, if it has."""
    module = sys.modules.get(_module_name(path) or "")
    return script_class_in(module) if module and resource_path_of(module) else None


def _module_name(path: str) -> str | None:
    """Return the name that imports this very file, if there is one."""
    root = next((root for root in _roots if path.startswith(root)), None)
    parts = path.removeprefix(root or "").removesuffix(".py").split("/")
    if root is None or not all(part.isidentifier() for part in parts):
        return None
    for _ in range(2):
        # One level at a time: a script named json.py or os/x.py is not Python's own module.
        spec = importlib.util.find_spec(parts[0])
        folders = (spec and spec.submodule_search_locations) or ()
        if len(parts) > 1 and location_of(root + parts[0]) in folders:
            spec = importlib.util.find_spec(".".join(parts))
        if spec and spec.origin == location_of(path):
            return spec.name
        importlib.invalidate_caches()  # The file may be newer than Python's folder listing.
    return None


def _run(module: ModuleType, path: str, source: str) -> None:
    location = location_of(path) if path else "<unsaved script>"
    code = compile(source, location, "exec", dont_inherit=True)
    while stale := script_class_in(module):  # A class that was renamed must not linger.
        for name in [name for name, member in vars(module).items() if member is stale]:
            delattr(module, name)
    module.__file__ = location
    sys.modules[module.__name__] = module
    exec(code, vars(module))
