"""A list or a dict on its way to a script, through `call`, `emit`, `rpc` and the like.

An `Array[int]` takes no plain Array, so the container is given its parameter's type. If the
function runs at once, the container is also lent, and Python sees what the function does to it.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import _godot
from godot_bridge.api_format import VARIANT_TYPES
from godot_bridge.declarations.kinds import DictOf, ElementType, Kind, ListOf
from godot_bridge.engine import namespace
from godot_bridge.engine.classes import class_named

_Parameters = list[dict[str, Any]]  # PropertyInfos.
_AT_ONCE = ("call", "callv", "emit", "emit_signal")
_LOOK_UPS_REMEMBERED = 64


@dataclass(frozen=True)
class _Named(Kind):
    """An element's type, by GDScript's name for it. A name that is no class is an enum's."""

    name: str

    def element_type(self) -> ElementType:
        name = self.name
        if name in VARIANT_TYPES and name != "Object":
            return VARIANT_TYPES[name], "", None
        if _godot.singleton("ClassDB").class_exists(name):
            return VARIANT_TYPES["Object"], name, None
        for known in _godot.singleton("ProjectSettings").get_global_class_list():
            if known["class"] == name:
                script = _godot.singleton("ResourceLoader").load(known["path"])
                return VARIANT_TYPES["Object"], script.get_instance_base_type(), script
        return VARIANT_TYPES["int"], "", None


def for_receiver(target: Any, way: str, given: list[Any]) -> None:
    """Replace the containers among the arguments of `target.way(*given)`."""
    first = int(way == "rpc_id")
    if isinstance(target, _godot.Wrapper):
        owner, name, first = target, given[first], first + 1
    else:
        owner = target.get_object()
        name = target.get_name() if way == "emit" else target.get_method()
    if way == "callv":
        if len(given) <= first or not isinstance(given[first], list | tuple):
            return
        given[first] = list(given[first])
        given, first = given[first], 0
    is_signal = way.startswith("emit")
    parameters = _of_signal(owner, str(name)) if is_signal else _of_method(owner, str(name))
    for index, value in enumerate(given[first:]):
        if isinstance(value, list | tuple | dict):
            kind = _kind_for(parameters[index], value) if index < len(parameters) else None
            is_shared = way in _AT_ONCE and not isinstance(value, tuple)
            if is_shared or kind:
                lent = value if is_shared else _godot.convert(value, 0)
                given[first + index] = _godot.lend(lent, kind)


def takes_typed_container(owner: Any, method: str) -> bool:
    return _is_any_typed(_of_method(owner, method))


def _kind_for(parameter: dict[str, Any], value: object) -> Kind | None:
    names = parameter["hint_string"].split(";") if parameter["hint_string"] else []
    if isinstance(value, dict):
        is_typed = parameter["type"] == VARIANT_TYPES["Dictionary"] and len(names) == 2
        return DictOf(*map(_Named, names)) if is_typed else None
    is_typed = parameter["type"] == VARIANT_TYPES["Array"] and len(names) == 1
    return ListOf(_Named(names[0])) if is_typed else None


def _of_method(owner: Any, name: str) -> _Parameters:
    """Empty unless it is another language's: Python's own take any container."""
    script = owner.get_script() if owner else None
    if script is None and isinstance(owner, class_named("Script")):
        script, name = owner, "_init" if name == "new" else name
    if script is None or script.get_class() == "PythonScript":
        return []
    return _listed(script, "get_script_method_list", name)


def _of_signal(owner: Any, name: str) -> _Parameters:
    """Those that it declares, or else those of a listener that wants a typed container."""
    if not owner:
        return []
    script = owner.get_script()
    declared = _listed(script, "get_script_signal_list", name) if script else []
    listeners = (known["callable"] for known in owner.get_signal_connection_list(name))
    wanted = (_of_method(known.get_object(), known.get_method()) for known in listeners)
    return declared if _is_any_typed(declared) else next(filter(_is_any_typed, wanted), [])


def _is_any_typed(parameters: _Parameters) -> bool:
    return any(parameter["hint_string"] for parameter in parameters)


def _listed(script: Any, lister: str, name: str) -> _Parameters:
    frame = _godot.singleton("Engine").get_process_frames()
    return _look_up(script.get_instance_id(), lister, frame).get(name, [])


@lru_cache(_LOOK_UPS_REMEMBERED)
def _look_up(script_id: int, lister: str, frame: int) -> dict[str, _Parameters]:
    """Listing is slow. An answer lasts one frame, since a script can be edited between two."""
    script = namespace.look_up("instance_from_id")(script_id)
    infos = getattr(script, lister)()
    return {info["name"]: info["args"] for info in reversed(infos)}  # An override comes first.
