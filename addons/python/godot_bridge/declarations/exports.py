"""`export`: a script's properties that the inspector shows and scenes save."""

import copy
import enum
from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    NamedTuple,
    Self,
    TypeVar,
    _SpecialForm,
    get_args,
    get_origin,
    overload,
)

import _godot
from godot_bridge.api_format import VARIANT_TYPES
from godot_bridge.declarations.exposed_classes import listed_name
from godot_bridge.declarations.kinds import Builtin, Choice, DictOf, Instance, Kind, ListOf, kind_of
from godot_bridge.engine import api
from godot_bridge.engine.classes import class_named

_Value = TypeVar("_Value")


class PropertyInfo(NamedTuple):
    """The engine's record of a property. core/script_members.c reads it by position."""

    name: str
    type: int
    class_name: str = ""
    hint: int = 0
    hint_string: str = ""
    usage: int = 6  # PROPERTY_USAGE_DEFAULT.

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        return cls(**{key: fields[key] for key in cls._fields if key in fields})


def describe_type(kind: Any) -> PropertyInfo:
    """Return a property that stands for a Python type, as yet with no name."""
    if get_origin(kind) is list:
        return _hinted("Array", "TYPE_STRING", _describe_element(get_args(kind)[0]))
    if get_origin(kind) is dict and (parts := _describe_entries(kind)):
        return _hinted("Dictionary", "TYPE_STRING", parts)
    if get_origin(kind) is Literal and all(type(choice) is str for choice in get_args(kind)):
        return _hinted("String", "ENUM", ",".join(get_args(kind)))
    kind = get_origin(kind) or kind
    if kind in (bool, int, float, str, bytes, list, dict) or _inherits(kind, _godot.Value):
        return PropertyInfo("", kind_of(kind).variant_type)
    if _inherits(kind, enum.Enum):
        hint = "FLAGS" if issubclass(kind, enum.Flag) else "ENUM"
        if all(isinstance(member.value, str) for member in kind):
            return _hinted("String", hint, ",".join(member.value for member in kind))
        labels = (f"{member.name.replace('_', ' ').title()}:{member.value:d}" for member in kind)
        return _hinted("int", hint, ",".join(labels))
    for family in ("Node", "Resource"):
        if _inherits(kind, class_named(family)):
            name = listed_name(kind)
            return _hinted("Object", f"{family.upper()}_TYPE", name)._replace(class_name=name)
    raise TypeError(f"{kind!r} cannot be exported: a scene has no way to store it")


def _hinted(type_name: str, hint: str, text: str) -> PropertyInfo:
    number = api.constant(f"PROPERTY_HINT_{hint}")
    return PropertyInfo("", VARIANT_TYPES[type_name], hint=number, hint_string=text)


def _describe_element(kind: Any) -> str:
    element = describe_type(kind)
    return f"{element.type}/{element.hint}:{element.hint_string}"


def _describe_entries(kind: Any) -> str:
    """Return the hint text for a typed Dictionary. Its keys or its values may be of any type."""
    parts = []
    for part in get_args(kind):
        try:
            parts.append(_describe_element(part))
        except TypeError:
            parts.append(f"{kind_of(part).variant_type}/0:")
    return "" if set(parts) == {"0/0:"} else ";".join(parts)


def _inherits(kind: object, base: type) -> bool:
    return isinstance(kind, type) and issubclass(kind, base)


def _to_store(kind: Kind, value: Any) -> Any:
    """Return a value as an export holds it: null is the type's zero, and a StringName stays one."""
    if value is None:
        return _zero(kind)
    if isinstance(kind, Builtin):
        return kind.give(value)
    if (
        isinstance(kind, ListOf)
        and isinstance(value, list | tuple)
        and _needs_storing(kind.item, value)
    ):
        return [_to_store(kind.item, item) for item in value]
    return kind.take(value)


def _needs_storing(kind: Kind, items: Any) -> bool:
    if isinstance(kind, Builtin):
        return not all(map(kind.fits, items))
    return not isinstance(kind, Instance) and any(item is None for item in items)


def _zero(kind: Kind) -> Any:
    if isinstance(kind, Choice):
        choices: Any = kind.choices
        return choices(0) if _inherits(choices, enum.Flag) else next(iter(choices))
    if isinstance(kind, ListOf | DictOf):
        return [] if isinstance(kind, ListOf) else {}
    return kind.cls() if isinstance(kind, Builtin) else None


def _unshared(value: Any) -> Any:
    """All that was made in a default is copied, or editing one node would edit them all."""
    if isinstance(value, list):
        return list(map(_unshared, value))
    if isinstance(value, dict):
        return {key: _unshared(item) for key, item in value.items()}
    if isinstance(value, _godot.Value):
        return copy.copy(value)
    is_resource = isinstance(value, _godot.Wrapper) and hasattr(value, "resource_path")
    if not is_resource or value.resource_path:
        return value
    return value.duplicate_deep(value.DEEP_DUPLICATE_NONE)


class Export(Generic[_Value]):
    """The value lives in the instance's `__dict__`, so reading it costs what any attribute does."""

    def __init__(self, kind: Kind, default: Any, info: PropertyInfo) -> None:
        self.kind = kind
        self.info = info
        self.written: object = self  # In a subclass, the value or property that overrides it.
        self.default = _to_store(self.kind, default)

    def with_default(self, default: object) -> Self:
        changed = copy.copy(self)
        changed.default = _to_store(self.kind, default)
        return changed

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.info = self.info._replace(name=name)

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> _Value: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.name, self.initial())

    if TYPE_CHECKING:

        def __set__(self, instance: object, value: _Value) -> None: ...

    def __call__(self, getter: property | Callable[[Any], _Value]) -> "ExportedProperty[_Value]":
        """Used as a decorator, export a property, so that a change can run code."""
        return ExportedProperty(self, getter if isinstance(getter, property) else property(getter))

    def initial(self) -> Any:
        return _unshared(self.default)

    def from_engine(self, value: object) -> object:
        return _to_store(self.kind, value)


class ExportedProperty(Export[_Value]):
    def __init__(self, declared: Export[_Value], accessors: property) -> None:
        vars(self).update(vars(declared), written=self)
        self._accessors = accessors

    if not TYPE_CHECKING:

        def __get__(self, instance, owner):
            if instance is None:
                return self
            # A copy, so that `self.tint.a = 0` goes through the setter.
            return _godot.as_property(self._accessors.__get__(instance, owner), instance, self.name)

    def __set__(self, instance: object, value: _Value) -> None:
        self._accessors.__set__(instance, value)

    def setter(self, function: Callable[[Any, _Value], None]) -> Self:
        self._accessors = self._accessors.setter(function)
        return self


_Range = tuple[float, float, *tuple[float | str, ...]]


@overload
def export(
    kind: type[_Value],
    /,
    default: _Value | None = None,
    *,
    range: _Range | None = None,
    hint: int = 0,
    hint_string: str = "",
    usage: int | None = None,
) -> Export[_Value]: ...
@overload
def export(choices: _SpecialForm, /, default: str | None = None) -> Export[Any]: ...
def export(
    kind: Any,
    /,
    default: object = None,
    *,
    range: _Range | None = None,
    hint: int = 0,
    hint_string: str = "",
    usage: int | None = None,
) -> Export[Any]:
    """Declare a property. A string on the next line is its tooltip.

    `range` is a minimum and a maximum, then optionally a step and words such as "suffix:m".
    """
    if range is not None:
        if kind not in (int, float):
            raise TypeError("only an int or a float can be exported with a range")
        hint, hint_string = api.constant("PROPERTY_HINT_RANGE"), ",".join(map(str, range))
    if usage is None:
        usage = api.constant("PROPERTY_USAGE_DEFAULT")
    usage |= api.constant("PROPERTY_USAGE_SCRIPT_VARIABLE")
    own = describe_type(kind)
    info = own._replace(hint=hint or own.hint, hint_string=hint_string or own.hint_string)
    return Export(kind_of(kind), default, info._replace(usage=usage))
