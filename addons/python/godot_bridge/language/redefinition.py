"""Running a module again while the game goes on.

Its classes and functions stay the same objects, and take the new code. So whatever holds them is
up to date too: instances, subclasses, other modules' imports, enum members and stored methods.
"""

import builtins
import enum
import gc
import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from types import CellType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

# These belong to the class that Python made them for.
_LAYOUT = GetSetDescriptorType | MemberDescriptorType
_FUNCTION_PARTS = ("__code__", "__defaults__", "__kwdefaults__", "__doc__", "__dict__")


@contextmanager
def in_place(module: ModuleType) -> Iterator[None]:
    """Run the module's new code inside this. If that raises, everything is as it was."""
    names = dict(vars(module))
    classes = dict(_classes_in(names, module.__name__, ""))
    bodies = {cls: (cls.__bases__, dict(vars(cls))) for cls in classes.values()}
    build_class = builtins.__build_class__

    def rebuild(body: Any, /, *arguments: Any, **keywords: Any) -> Any:
        new = build_class(body, *arguments, **keywords)
        old = classes.get(body.__qualname__) if body.__globals__ is vars(module) else None
        return old if old and _redefine(old, new) else new

    builtins.__build_class__ = rebuild
    try:
        yield
    except BaseException:
        vars(module).clear()
        vars(module).update(names)
        for cls, (bases, members) in bodies.items():
            _refill(cls, bases, members)
        raise
    finally:
        builtins.__build_class__ = build_class
    for name, old in classes.items():  # `dataclass(slots=True)` makes its class afterwards.
        new = vars(module).get(name)
        if isinstance(new, type) and new is not old and _redefine(old, new):
            setattr(module, name, old)
    _keep_functions(module, names)
    for cls, (_, members) in bodies.items():
        _keep_functions(cls, members)


def _classes_in(names: Mapping[str, Any], module: str, prefix: str) -> Iterator[tuple[str, type]]:
    for name, member in names.items():
        is_class = isinstance(member, type)
        if is_class and (member.__module__, member.__qualname__) == (module, prefix + name):
            yield member.__qualname__, member
            yield from _classes_in(vars(member), module, f"{member.__qualname__}.")


def _shape(cls: type) -> object:
    """What its living instances were built to."""
    ancestors = (base for base in cls.__mro__ if base.__module__ in ("godot", "builtins"))
    return type(cls), next(ancestors), vars(cls).get("__slots__"), vars(cls).get("_fields")


def _redefine(old: type, new: type) -> bool:
    """Make `old` what `new` is, and return whether that could be done."""
    if _shape(old) != _shape(new):
        return False
    try:
        _refill(old, new.__bases__, _with_old_members(old, new))
    except TypeError:  # Python refuses the new bases.
        return False
    for holder in gc.get_referrers(new):
        if isinstance(holder, CellType):  # What `super()` reads.
            holder.cell_contents = old
    return True


def _with_old_members(old: type, new: type) -> dict[str, Any]:
    """Return the new class's attributes. An Enum keeps each member whose value is unchanged."""
    if not (issubclass(old, enum.Enum) and issubclass(new, enum.Enum)):
        return dict(vars(new))
    kept: dict[int, enum.Enum] = {}
    for name, member in new.__members__.items():
        before = old.__members__.get(name)
        kept[id(member)] = member if before is None or before.value != member.value else before
    for member in new.__members__.values():
        member.__class__ = old

    def swap(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: swap(item) for key, item in value.items()}
        if isinstance(value, enum.property) and getattr(value, "member", None) is not None:
            value.member = swap(value.member)
        return kept.get(id(value), value)

    members = {name: swap(value) for name, value in vars(new).items()}
    if issubclass(old, enum.Flag):  # Its combinations are made on demand, and compare by identity.
        named = old.__members__.values()
        combinations = {k: v for k, v in old._value2member_map_.items() if v not in named}
        members["_value2member_map_"] = combinations | members["_value2member_map_"]
    return members


def _refill(cls: type, bases: tuple[type, ...], members: dict[str, Any]) -> None:
    if cls.__bases__ != bases:
        cls.__bases__ = bases
    # Through `type`, because an Enum refuses changes to its members.
    for name, member in list(vars(cls).items()):
        if name not in members and not isinstance(member, _LAYOUT):
            type.__delattr__(cls, name)
    for name, member in members.items():
        if not isinstance(member, _LAYOUT):
            type.__setattr__(cls, name, member)


def _keep_functions(holder: Any, before: Mapping[str, Any]) -> None:
    for name, member in before.items():
        now = vars(holder).get(name)
        old, new = (getattr(known, "__func__", known) for known in (member, now))
        if type(now) is type(member) and old is not new and _are_versions(old, new):
            for part in _FUNCTION_PARTS:
                setattr(old, part, getattr(new, part))
            with suppress(NameError):  # From Python 3.14 on, they are evaluated only now.
                old.__annotations__ = new.__annotations__
            setattr(holder, name, member)


def _are_versions(old: object, new: object) -> bool:
    """A closure cannot take new code, since it would keep the old code's variables."""
    if not (inspect.isfunction(old) and inspect.isfunction(new)):
        return False
    free = old.__code__.co_freevars
    return (
        (old.__qualname__, free) == (new.__qualname__, new.__code__.co_freevars)
        and old.__globals__ is new.__globals__
        and free in ((), ("__class__",))
        and "<" not in old.__qualname__
    )
