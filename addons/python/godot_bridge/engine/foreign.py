"""Objects with members that the API does not list: a GDScript's, or another extension's.

Such an object is wrapped in a subclass that asks the engine for any attribute it lacks. The
engine's own classes do without, because a `__getattr__` slows every call on its class.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import MethodType
from typing import Any

import _godot
from godot_bridge.api_format import python_name
from godot_bridge.engine.keywords import arrange
from godot_bridge.engine.shared_containers import SharedContainer, share, typed_like

_set_class = vars(object)["__class__"].__set__


def get_member(self: Any, name: str) -> Any:
    if not name.startswith("__"):
        with suppress(LookupError):
            member = _godot.get_item(self, name)
            is_method = type(member) is _godot.Callable and self.has_method(name)
            return MethodType(ForeignFunction(name), self) if is_method else share(member)
    raise AttributeError(f"{_describe(self)} has no attribute '{name}'", name=name, obj=self)


def _set_member(self: Any, name: str, value: object) -> None:
    if hasattr(type(self), name):
        return object.__setattr__(self, name, value)
    if _godot.set_item(self, name, value):
        return None
    current = get_member(self, name)
    is_refill = isinstance(current, SharedContainer) and isinstance(value, list | tuple | dict)
    if not (is_refill and _godot.set_item(self, name, typed_like(current, value))):
        raise TypeError(f"'{name}' of {_describe(self)} cannot be set to {value!r}")


def _describe(owner: Any) -> str:
    script = owner.get_script() if owner else None
    path = script.resource_path if script else ""
    return f"this {type(owner).__name__}" + (f" with {path}" if path else "")


def _list_members(self: Any) -> list[str]:
    infos = (*self.get_property_list(), *self.get_method_list(), *self.get_signal_list())
    names = {info["name"] for info in infos if info["name"].isidentifier()}
    return sorted(names.union(dir(type(self))))


@dataclass(frozen=True)
class ForeignFunction:
    """Bound to an object, it is a method like any other: it connects, binds and takes keywords."""

    name: str

    def __call__(self, owner: Any, /, *given: object, **named: object) -> Any:
        if named:
            info = self._describe(owner)
            names = [python_name(parameter["name"]) for parameter in info["args"]]
            defaults = dict(zip(names[::-1], info["default_args"][::-1], strict=False))
            rest = arrange(self.name, names, len(given), named, defaults)
            given += tuple((defaults | named)[key] for key in rest)
        try:
            return owner.call(self.name, *given)
        except TypeError as error:
            raise TypeError(str(error).replace("call()", f"{self.name}()", 1)) from None

    def _describe(self, owner: Any) -> Any:
        return next(info for info in owner.get_method_list() if info["name"] == self.name)

    @property
    def __name__(self) -> str:
        return self.name


@cache
def foreign_class(base: type) -> type:
    if "__setattr__" in vars(base):
        return base
    members = {"__getattr__": get_member, "__setattr__": _set_member, "__dir__": _list_members}
    members |= {"__new__": lambda cls: base(), "__module__": "godot", "__slots__": ()}  # type: ignore[dict-item]
    return type(base.__name__, (base,), members)


def follow(stale: Any, base: type) -> None:
    """Make a wrapper stand in for whichever one its object has from now on.

    It cannot simply take the new script's class: the two are laid out differently in memory.
    """
    _godot.retire(stale)
    with suppress(TypeError):  # A script with `__slots__` of its own stays as it was.
        _set_class(stale, _follower_class(base, hasattr(type(stale), "__weakref__")))


def is_follower(wrapper: object) -> bool:
    return vars(type(wrapper)).get("__getattribute__") is _get_from_current


def _get_from_current(self: Any, name: str) -> Any:
    current = _godot.current(self)
    return object.__getattribute__(self, name) if current is None else getattr(current, name)


def _set_on_current(self: Any, name: str, value: object) -> None:
    if (current := _godot.current(self)) is None:
        raise _godot.FreedObjectError(f"this {type(self).__name__} has been freed")
    setattr(current, name, value)


@cache
def _follower_class(base: type, has_attributes: bool) -> type:
    members = {"__getattribute__": _get_from_current, "__setattr__": _set_on_current}
    layout = {} if has_attributes else {"__slots__": ()}
    return type(base.__name__, (base,), {"__module__": "godot", **members, **layout})
