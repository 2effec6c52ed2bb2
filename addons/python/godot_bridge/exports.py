"""`export`: a script's properties that the inspector shows and scenes save."""

from __future__ import annotations

import copy
import enum
from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    Self,
    TypeVar,
    _SpecialForm,
    get_args,
    get_origin,
    overload,
)

import _godot
from godot_bridge import api
from godot_bridge.api_format import VARIANT_TYPES
from godot_bridge.classes import class_named, engine_base

_Value = TypeVar("_Value")

# Name, Variant type, class name, hint, hint text, usage: the fields of the engine's PropertyInfo.
PropertyRow = tuple[str, int, str, int, str, int]
PROPERTY_KEYS = ("name", "type", "class_name", "hint", "hint_string", "usage")

_ENGINE_NAMES = {"str": "String", "bytes": "PackedByteArray", "list": "Array", "dict": "Dictionary"}


def _constant(name: str) -> int:
    return api.data["constants"][name]


def describe_type(kind: Any) -> tuple[int, str, int, str]:
    """Return the Variant type, class name, hint and hint text that stand for a Python type."""
    if get_origin(kind) is list:
        element, _, hint, text = describe_type(get_args(kind)[0])
        elements = f"{element}/{hint}:{text}"
        return VARIANT_TYPES["Array"], "", _constant("PROPERTY_HINT_TYPE_STRING"), elements
    if get_origin(kind) is Literal and all(type(choice) is str for choice in get_args(kind)):
        choices = ",".join(get_args(kind))
        return VARIANT_TYPES["String"], "", _constant("PROPERTY_HINT_ENUM"), choices
    kind = get_origin(kind) or kind
    if kind in (bool, int, float, str, bytes, list, dict) or _inherits(kind, _godot.Value):
        return VARIANT_TYPES[_ENGINE_NAMES.get(kind.__name__, kind.__name__)], "", 0, ""
    if _inherits(kind, enum.Enum):
        hint = _constant(f"PROPERTY_HINT_{'FLAGS' if issubclass(kind, enum.Flag) else 'ENUM'}")
        if all(isinstance(member.value, str) for member in kind):
            return VARIANT_TYPES["String"], "", hint, ",".join(member.value for member in kind)
        labels = (f"{member.name.replace('_', ' ').title()}:{member.value:d}" for member in kind)
        return VARIANT_TYPES["int"], "", hint, ",".join(labels)
    for family in ("Node", "Resource"):
        if _inherits(kind, class_named(family)):
            name = listed_name(kind)
            hint = _constant(f"PROPERTY_HINT_{family.upper()}_TYPE")
            return VARIANT_TYPES["Object"], name, hint, name
    raise TypeError(f"{kind!r} cannot be exported: a scene has no way to store it")


def listed_name(cls: type) -> str:
    """Return the name of the nearest class that the editor knows: global, or the engine's."""
    names = (vars(base).get("__global_name__") for base in cls.__mro__)
    return next(filter(None, names), engine_base(cls).__name__)


def _inherits(kind: object, base: type) -> bool:
    return isinstance(kind, type) and issubclass(kind, base)


def _coerce(kind: Any, value: Any) -> Any:
    """Return a value from a scene, or a default, as a new value of the declared type."""
    if get_origin(kind) is list:
        return [_coerce(get_args(kind)[0], element) for element in value or ()]
    if get_origin(kind) is Literal:
        if value is not None and value not in get_args(kind):
            raise ValueError(f"expected one of {', '.join(get_args(kind))}, got {value!r}")
        return value or get_args(kind)[0]
    kind = get_origin(kind) or kind
    if issubclass(kind, _godot.Wrapper):
        if value is None or isinstance(value, kind) or _may_stand_in(value, kind):
            return value
    elif value is None:
        is_choice = issubclass(kind, enum.Enum) and not issubclass(kind, enum.Flag)
        return next(iter(kind)) if is_choice else kind(0) if issubclass(kind, enum.Flag) else kind()
    elif isinstance(value, kind):
        return copy.copy(value)
    elif issubclass(kind, enum.Enum | _godot.Value) or (
        kind in (bool, int, float) and isinstance(value, int | float)
    ):
        return kind(value)
    raise TypeError(f"expected {kind.__name__}, got {type(value).__name__}")


def _may_stand_in(value: object, kind: type) -> bool:
    """In the editor, an object whose script is not a tool, or is broken, has no Python instance."""
    return isinstance(value, engine_base(kind)) and _godot.singleton("Engine").is_editor_hint()


def _unshared(value: Any) -> Any:
    """A resource that was made in a default is copied, or editing one node would edit them all."""
    if isinstance(value, list):
        return list(map(_unshared, value))
    is_resource = isinstance(value, _godot.Wrapper) and hasattr(value, "resource_path")
    return value.duplicate() if is_resource and not value.resource_path else value


class Export(Generic[_Value]):
    """The value lives in the instance's `__dict__`, so reading it costs what any attribute does."""

    def __init__(self, kind: Any, default: Any, hint: int, hint_text: str, usage: int) -> None:
        variant_type, class_name, own_hint, own_text = describe_type(kind)
        self.variant_type = variant_type
        self.class_name = class_name
        self.element_kind = get_args(kind)[0] if get_origin(kind) is list else None
        self._kind = kind
        self._fields = (variant_type, class_name, hint or own_hint, hint_text or own_text, usage)
        self.default = _coerce(kind, default)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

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

    def __call__(self, getter: property | Callable[[Any], _Value]) -> ExportedProperty[_Value]:
        """Used as a decorator, export a property, so that a change can run code."""
        return ExportedProperty(self, getter if isinstance(getter, property) else property(getter))

    def initial(self) -> Any:
        return _unshared(_coerce(self._kind, self.default))

    def row(self) -> PropertyRow:
        return (self.name, *self._fields)

    def from_engine(self, value: object) -> object:
        try:
            return _coerce(self._kind, value)
        except (TypeError, ValueError) as error:
            raise TypeError(f"the exported property '{self.name}': {error}") from None

    def to_engine(self, value: Any) -> object:
        if self._kind is float:
            return float(value)  # `self.speed = 3` must not be saved as an integer.
        return value


class ExportedProperty(Export[_Value]):
    def __init__(self, declared: Export[_Value], accessors: property) -> None:
        vars(self).update(vars(declared))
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
        hint, hint_string = _constant("PROPERTY_HINT_RANGE"), ",".join(map(str, range))
    if usage is None:
        usage = _constant("PROPERTY_USAGE_DEFAULT")
    usage |= _constant("PROPERTY_USAGE_SCRIPT_VARIABLE")
    return Export(kind, default, hint, hint_string, usage)
