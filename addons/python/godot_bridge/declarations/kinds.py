"""What an annotation asks of a value that crosses between the engine and a script.

Arguments, results, exports and attributes all go through a Kind. Its conversions are GDScript's:
10 becomes `True` and 2 becomes 2.0, but text never becomes a number.
"""

import enum
import os
from collections import abc
from contextlib import suppress
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Final,
    ForwardRef,
    Literal,
    Union,
    get_args,
    get_origin,
)

import _godot
from godot_bridge.api_format import VARIANT_TYPES
from godot_bridge.declarations.exposed_classes import exposed_names, file_script
from godot_bridge.engine.classes import engine_base, is_engine_class
from godot_bridge.engine.shared_containers import SharedContainer

ElementType = tuple[int, str, object]  # A typed container's Variant type, engine class and script.

_ENGINE_NAMES = {bool: "bool", int: "int", float: "float", str: "String", bytes: "PackedByteArray"}
_SEQUENCES = (list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable)
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)


def _refusal(expected: str, value: object) -> TypeError:
    return TypeError(f"expected {expected}, got {type(value).__name__}")


@dataclass(frozen=True)
class Kind:
    """Any value at all. The subclasses narrow it."""

    @property
    def variant_type(self) -> int:
        return VARIANT_TYPES[self.type_name]

    @property
    def type_name(self) -> str:
        """What GDScript calls it between brackets, or nothing if it has no name there."""
        return "Variant"

    def take(self, value: Any) -> Any:
        """Return the value as the script should get it, or raise TypeError or ValueError."""
        return value

    def give(self, value: Any) -> object:
        """Return the value as the engine should get it."""
        return _godot.lend(value, None)

    def fits(self, value: object) -> bool:
        """Whether it needs no implicit conversion. A union tries such members first."""
        return True

    def element_type(self) -> ElementType:
        return self.variant_type, "", None


ANY = Kind()


@dataclass(frozen=True)
class Builtin(Kind):
    """A type that the engine converts to by itself."""

    cls: type

    @property
    def type_name(self) -> str:
        return _ENGINE_NAMES.get(self.cls, self.cls.__name__)

    def fits(self, value: object) -> bool:
        return type(value) is self.cls

    def take(self, value: Any) -> Any:
        return value if type(value) is self.cls else _godot.convert(value, self.variant_type)

    def give(self, value: Any) -> object:
        """A StringName or a packed array comes out of the engine as something plainer."""
        taken = self.take(value)
        return taken if type(taken) is self.cls else self.cls(taken)


@dataclass(frozen=True)
class Choice(Kind):
    """An Enum, or a Literal's values."""

    choices: type[enum.Enum] | tuple[object, ...]
    underlying: Kind

    @property
    def type_name(self) -> str:
        return self.underlying.type_name

    def take(self, value: Any) -> Any:
        if not isinstance(self.choices, tuple):
            is_member = isinstance(value, self.choices)
            return value if is_member else self.choices(self.underlying.take(value))
        if (taken := self.underlying.take(value)) not in self.choices:
            raise ValueError(f"expected one of {', '.join(map(str, self.choices))}, got {value!r}")
        return taken

    def give(self, value: Any) -> object:
        return self.underlying.give(value.value if isinstance(value, enum.Enum) else value)

    def fits(self, value: object) -> bool:
        return self.underlying.fits(value)


@dataclass(frozen=True)
class Instance(Kind):
    """An engine class or a script's. As in GDScript, null passes for any."""

    cls: type

    @property
    def type_name(self) -> str:
        is_listed = is_engine_class(self.cls)
        return self.cls.__name__ if is_listed else vars(self.cls).get("__global_name__", "")

    @property
    def variant_type(self) -> int:
        return VARIANT_TYPES["Object"]

    def take(self, value: Any) -> Any:
        if value is None or isinstance(value, self.cls):
            return value
        # In the editor, an object whose script is not a tool, or is broken, has no Python instance.
        is_in_editor = _godot.singleton("Engine").is_editor_hint()
        if is_in_editor and isinstance(value, engine_base(self.cls)):
            return value
        raise _refusal(self.cls.__name__, value)

    give = take

    def element_type(self) -> ElementType:
        return self.variant_type, engine_base(self.cls).__name__, file_script(self.cls)


@dataclass(frozen=True)
class PythonOnly(Kind):
    """A class that the engine has no type for, such as `Path` or numpy's `ndarray`."""

    cls: type

    def take(self, value: Any) -> Any:
        if isinstance(value, self.cls):
            return value
        if isinstance(value, str) and issubclass(self.cls, os.PathLike):
            return self.cls(value)  # type: ignore[call-arg]
        raise _refusal(self.cls.__name__, value)


@dataclass(frozen=True)
class Unseen(Kind):
    """A name that only a type checker imports. If it is a script class's, it holds even so."""

    name: str

    def take(self, value: Any) -> Any:
        names = (base.__name__ for base in type(value).__mro__)
        is_checked = self.name in exposed_names and not _godot.singleton("Engine").is_editor_hint()
        if is_checked and value is not None and self.name not in names:
            raise _refusal(self.name, value)
        return value


@dataclass(frozen=True)
class OneOf(Kind):
    members: tuple[Kind, ...]
    allows_none: bool

    @property
    def variant_type(self) -> int:
        return self._in_engine().variant_type

    @property
    def type_name(self) -> str:
        return self._in_engine().type_name

    def element_type(self) -> ElementType:
        return self._in_engine().element_type()

    def _in_engine(self) -> Kind:
        """The only union that the engine has a type for is an object or null."""
        first, *others = self.members
        return first if isinstance(first, Instance) and not others else ANY

    def take(self, value: Any) -> Any:
        if value is None and self.allows_none:
            return None
        *others, last = sorted(self.members, key=lambda member: not member.fits(value))
        for member in others:
            with suppress(TypeError, ValueError):
                return member.take(value)
        return last.take(value)

    def give(self, value: Any) -> object:
        is_known = value is not None and len(self.members) == 1
        return (self.members[0] if is_known else ANY).give(value)


class _Container(Kind):
    def give(self, value: Any) -> object:
        if isinstance(value, SharedContainer):
            return value
        held = value if isinstance(value, list | dict) else _godot.convert(value, self.variant_type)
        if not self.fits(held):
            raise _refusal(self.type_name, value)
        return _godot.lend(held, self if self.hint() else None)

    def hint(self) -> list[Kind]:
        """Return the kinds that the engine's container is typed with, if it is."""
        return []


@dataclass(frozen=True)
class ListOf(_Container):
    item: Kind

    type_name = "Array"

    def fits(self, value: object) -> bool:
        return isinstance(value, list)

    def take(self, value: Any) -> Any:
        """A list that needs no conversion stays itself, and so stays linked to its Array."""
        given = list(value) if isinstance(value, tuple) else value
        if not isinstance(given, list):
            given = _godot.convert(given, self.variant_type)
        if self.item == ANY:
            return given
        items = list(map(self.item.take, given))
        if not all(map(_is_same_to_engine, items, given)):
            return items
        given[:] = items
        return given

    def hint(self) -> list[Kind]:
        return [self.item] if self.item.variant_type else []

    def empty_container(self) -> object:
        return _godot.Array([], *self.item.element_type())


@dataclass(frozen=True)
class TupleOf(Kind):
    items: tuple[Kind, ...]
    is_any_length: bool

    type_name = "Array"

    def fits(self, value: object) -> bool:
        return isinstance(value, list | tuple)

    def take(self, value: Any) -> Any:
        given = ListOf(ANY).take(value)
        kinds = self.items * len(given) if self.is_any_length else self.items
        return tuple(kind.take(item) for kind, item in zip(kinds, given, strict=True))

    def give(self, value: Any) -> object:
        return ListOf(self.items[0] if self.is_any_length else ANY).give(value)


@dataclass(frozen=True)
class DictOf(_Container):
    key: Kind
    item: Kind

    type_name = "Dictionary"

    def fits(self, value: object) -> bool:
        return isinstance(value, dict)

    def take(self, value: Any) -> Any:
        given = value if isinstance(value, dict) else _godot.convert(value, self.variant_type)
        if self.key == ANY == self.item:
            return given
        entries = {self.key.take(key): self.item.take(item) for key, item in given.items()}
        pairs = zip((*entries, *entries.values()), (*given, *given.values()), strict=False)
        if len(entries) != len(given) or not all(_is_same_to_engine(*pair) for pair in pairs):
            return entries
        given.clear()
        given.update(entries)
        return given

    def hint(self) -> list[Kind]:
        return [self.key, self.item] if self.key.variant_type or self.item.variant_type else []

    def empty_container(self) -> object:
        types = [*self.key.element_type(), *self.item.element_type()]
        types[1::3] = (_godot.StringName(str(name)) for name in types[1::3])
        return _godot.Dictionary({}, *types)


def _is_same_to_engine(taken: object, given: object) -> bool:
    return taken is given or (isinstance(taken, enum.Enum) and type(taken.value) is type(given))


def kind_of(annotation: Any, evaluate: abc.Callable[[str], object] = lambda text: Any) -> Kind:
    """`evaluate` gives the meaning of an annotation, or a part of one, that is written as text."""
    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        return kind_of(evaluate(annotation), evaluate)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Final, ClassVar):
        return kind_of(arguments[0], evaluate)
    if origin is Literal:
        return Choice(arguments, _common_kind(arguments))
    if origin is abc.Callable or annotation is abc.Callable:
        return Builtin(_godot.Callable)
    parts = [kind_of(part, evaluate) for part in arguments if part not in (..., NoneType)]
    if origin in (Union, UnionType):
        return ANY if ANY in parts else OneOf(tuple(parts), NoneType in arguments)
    if hasattr(annotation, "__supertype__"):  # A NewType.
        return kind_of(annotation.__supertype__, evaluate)
    if type(annotation).__name__ == "TypeAliasType":  # Its parts may name it again.
        is_flat = annotation.__name__ not in repr(annotation.__value__)
        return kind_of(annotation.__value__, evaluate) if is_flat else ANY
    cls = origin or annotation
    return _kind_of_class(cls, parts, ... in arguments) if isinstance(cls, type) else ANY


def _kind_of_class(cls: type, parts: list[Kind], is_any_length: bool) -> Kind:
    if cls in _SEQUENCES:
        return ListOf(parts[0] if parts else ANY)
    if cls in _MAPPINGS or (issubclass(cls, dict) and hasattr(cls, "__total__")):  # A TypedDict.
        return DictOf(*parts) if len(parts) == 2 else DictOf(ANY, ANY)
    if cls is tuple:
        return TupleOf(tuple(parts) or (ANY,), is_any_length or not parts)
    if cls in _ENGINE_NAMES or issubclass(cls, _godot.Value):
        return Builtin(cls)
    if issubclass(cls, enum.Enum):
        return Choice(cls, _common_kind([member.value for member in cls.__members__.values()]))
    if issubclass(cls, _godot.Wrapper):
        return Instance(cls)
    if name := vars(cls).get("__unseen__"):
        return Unseen(name)
    is_open = cls in (object, Any, NoneType) or getattr(cls, "_is_protocol", False)
    return ANY if is_open else PythonOnly(cls)


def _common_kind(values: abc.Iterable[object]) -> Kind:
    classes = set(map(type, values))
    return Builtin(*classes) if classes in ({int}, {str}) else ANY
