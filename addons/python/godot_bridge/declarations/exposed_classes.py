"""`exposed`, and which of the classes that it marks is the script of its file."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, overload

import _godot
from godot_bridge.engine import api
from godot_bridge.engine.classes import class_named, engine_base
from godot_bridge.engine.locations import path_of

if TYPE_CHECKING:
    from godot_api import Object

_Class = TypeVar("_Class", bound="type[Object]")

_file_scripts: dict[type, object] = {}
exposed_names: set[str] = set()


@overload
def exposed(cls: _Class, /) -> _Class: ...
@overload
def exposed(
    *, tool: bool = False, global_name: bool | str = False, icon: str = ""
) -> Callable[[_Class], _Class]: ...
def exposed(
    cls: Any = None, /, *, tool: bool = False, global_name: bool | str = False, icon: str = ""
) -> Any:
    """Make a class its file's script. With `tool=True` it runs in the editor too.

    `global_name` is GDScript's `class_name`: True for the class's own name, or another name.
    `icon` is an image's path, which may be relative to the script. Write both as literals.
    """

    def mark(cls: Any) -> Any:
        if not (isinstance(cls, type) and issubclass(cls, _godot.Wrapper)):
            raise TypeError(f"@exposed needs a class that inherits an engine class, not {cls!r}")
        name = cls.__name__ if global_name is True else global_name or ""
        if name:
            _check_global_name(name, cls)
        marks = {"__exposed__": True, "__tool__": tool, "__global_name__": name, "__icon__": icon}
        for key, value in marks.items():
            setattr(cls, key, value)
        exposed_names.add(cls.__name__)
        return cls

    return mark if cls is None else mark(cls)


def _check_global_name(name: str, cls: type) -> None:
    if not name.isidentifier():
        raise ValueError(f"the global name {name!r} is not an identifier")
    if name in api.data["classes"] or name in api.data["values"]:
        raise ValueError(f"the engine has a {name} already; choose another global_name")
    for other in getattr(sys.modules.get(cls.__module__), "__dict__", {}).values():
        is_neighbour = isinstance(other, type) and other.__module__ == cls.__module__
        if is_neighbour and vars(other).get("__global_name__") not in (None, "", name):
            raise TypeError(f"a file has one global class: move {cls.__name__} to its own")


def listed_name(cls: type) -> str:
    """Return the name of the nearest class that the editor knows: global, or the engine's."""
    names = (vars(base).get("__global_name__") for base in cls.__mro__)
    return next(filter(None, names), engine_base(cls).__name__)


def resource_path_of(module: ModuleType) -> str | None:
    """Return the engine's path for a module, once that has run to its end."""
    if getattr(module.__spec__, "_initializing", False) or not hasattr(module, "__file__"):
        return None
    path = path_of(module.__file__ or "")
    return path if path.startswith("res://") else None


def script_class_in(module: ModuleType) -> type | None:
    """Return the exposed class that is global, or named like the file, or else the last one."""
    exposed = [
        member
        for member in vars(module).values()
        if isinstance(member, type)
        and "__exposed__" in vars(member)
        and member.__module__ == module.__name__
    ]
    stem = module.__name__.rpartition(".")[2].replace("_", "").lower()
    named = [cls for cls in exposed if cls.__name__.lower() == stem]
    listed = [cls for cls in exposed if vars(cls)["__global_name__"]]
    return (listed or named or exposed)[-1] if exposed else None


def file_script(cls: type) -> Any:
    """Return the resource of the file whose script `cls` is, if there is one."""
    module = sys.modules.get(cls.__module__)
    if module is None or "__exposed__" not in vars(cls):
        return None
    if cls not in _file_scripts:
        path = resource_path_of(module)
        found = script_class_in(module)
        is_its_script = found is not None and found.__qualname__ == cls.__qualname__
        resource = _godot.singleton("ResourceLoader").load(path) if path and is_its_script else None
        if not isinstance(resource, class_named("Script")):
            return None
        _file_scripts[cls] = resource
    return _file_scripts[cls]
