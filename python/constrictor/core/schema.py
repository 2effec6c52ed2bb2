"""Builds frozen dataclasses from untrusted plain data, checking every type, range and size.

Rule files and network messages both come through here. A dataclass is read from a table of its
fields, or from a list of them in order. Whatever does not fit raises only `ValidationError`.
"""

import dataclasses
import difflib
import functools
import math
import types
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeVar

Shape = TypeVar("Shape")
PLAIN_DEPTH_MAX = 4
_NUMBER_MAX = 2**63
_PARTS_MAX = 4096


@dataclass(frozen=True)
class Within:
    """Annotates a number with its range, or text, bytes, a list or a table with its length's."""

    low: float
    high: float

    @property
    def span(self) -> str:
        return f"from {self.low:g} to {self.high:g}"


class ValidationError(ValueError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)
        self.key, self.problem = key, problem


def build(shape: type[Shape], data: object) -> Shape:
    return typing.cast(Shape, _read(shape, data, ""))


def known_part(shape: Any, data: object, *, is_open: bool = False) -> object:
    """Drop from `OPEN` records the keys and choices that are unknown here, so defaults apply."""
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if origin is Annotated:
        return known_part(arguments[0], data, is_open=is_open)
    if is_open and origin is dict and isinstance(data, dict):
        return {name: known_part(arguments[1], item, is_open=True) for name, item in data.items()}
    if is_open and origin is tuple and arguments[-1] is Ellipsis and isinstance(data, list):
        return [known_part(arguments[0], item, is_open=True) for item in data]
    if not (isinstance(shape, type) and dataclasses.is_dataclass(shape)):
        return data
    fields = _fields(shape)
    if isinstance(data, list) and len(data) == len(fields):
        return list(map(known_part, fields.values(), data))
    if not (isinstance(data, dict) and (is_open or _is_open(shape))):
        return data
    return {
        name: known_part(field, data[name], is_open=True)
        for name, field in fields.items()
        if name in data
        if typing.get_origin(field) is not Literal or data[name] in typing.get_args(field)
    }


def flatten(value: object, *, named: bool) -> Any:
    """Undo `build`. Dataclasses become tables if `named`, else the more compact lists."""
    if dataclasses.is_dataclass(value):
        named = named or _is_open(type(value))
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return flatten(fields if named else tuple(fields.values()), named=named)
    if isinstance(value, Mapping):
        return {key: flatten(item, named=named) for key, item in value.items()}
    if isinstance(value, tuple):
        return [flatten(item, named=named) for item in value]
    return value


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Lay one table over another, key by key at every depth. A list replaces the whole list."""
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def limits_of(shape: Any, key: str) -> Within | tuple[str, ...]:
    """Return the range or the choices of the value at a key such as "respawn.choices"."""
    for name in key.split("."):
        table = typing.get_args(shape)[0] if typing.get_origin(shape) is Annotated else shape
        is_record = dataclasses.is_dataclass(table)
        shape = _fields(table)[name] if is_record else typing.get_args(table)[1]
    arguments = typing.get_args(shape)
    return arguments[1] if isinstance(arguments[1], Within) else arguments


def suggest(word: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(choices)}"


def _is_open(shape: type) -> bool:
    """A record marked `OPEN` always goes by name, so a reader can skip keys that it lacks."""
    return getattr(shape, "OPEN", False) is True


@functools.cache
def _fields(shape: type) -> dict[str, Any]:
    hints = typing.get_type_hints(shape, include_extras=True)
    return {name: hint for name, hint in hints.items() if typing.get_origin(hint) is not ClassVar}


_PARTS: dict[int, tuple[Any, Any, tuple[Any, ...]]] = {}
"""By id, since hashing a hint costs more than taking it apart. Each is kept, so no id is reused."""


def _taken_apart(shape: Any) -> tuple[Any, tuple[Any, ...]]:
    if (parts := _PARTS.get(id(shape))) is None:
        parts = shape, typing.get_origin(shape), typing.get_args(shape)
        if len(_PARTS) < _PARTS_MAX:
            _PARTS[id(shape)] = parts
    return parts[1:]


def _shown(data: object) -> str:
    if isinstance(data, list | dict):
        return "a list" if isinstance(data, list) else "a table"
    if isinstance(data, int) and data.bit_length() > 128:
        return "a huge number"
    return str(data).lower() if isinstance(data, bool) else repr(data)[:40]


def _read(shape: Any, data: object, key: str) -> Any:
    if shape is int and type(data) is int and abs(data) < _NUMBER_MAX:
        return data  # Most values are these: a change of score sends seven for each teammate.
    origin, arguments = _taken_apart(shape)
    if origin is Annotated:
        return _read_within(arguments[0], arguments[1], data, key)
    if origin in (types.UnionType, typing.Union):  # Only `X | None` is used.
        return None if data is None else _read(arguments[0], data, key)
    if origin is Literal:
        if data not in arguments:
            raise ValidationError(
                key, f"{_shown(data)} is unknown; {suggest(_shown(data), arguments)}"
            )
        return data
    if origin is tuple:
        return _read_list(arguments, data, key)
    if origin is dict:
        if not isinstance(data, dict) or not all(isinstance(name, str) for name in data):
            raise ValidationError(key, f"must be a table, not {_shown(data)}")
        return {name: _read(arguments[1], item, _join(key, name)) for name, item in data.items()}
    if shape is Any:
        return _read_plain(data, key, PLAIN_DEPTH_MAX)
    if shape in _NOUNS:
        return _read_scalar(shape, data, key)
    return _read_record(shape, data, key)


def _read_plain(data: object, key: str, depth: int) -> object:
    """Read data of no declared shape: numbers, text, and lists and tables of those."""
    if depth and isinstance(data, list):
        return tuple(_read_plain(item, key, depth - 1) for item in data)
    if depth and isinstance(data, dict) and all(isinstance(name, str) for name in data):
        return {name: _read_plain(item, _join(key, name), depth - 1) for name, item in data.items()}
    if type(data) not in (bool, int, float, str):
        raise ValidationError(key, f"cannot be {_shown(data)}; use a number, text, true or false")
    return _read_scalar(type(data), data, key)


def _read_within(shape: Any, limits: Within, data: object, key: str) -> Any:
    value = _read(shape, data, key)
    if shape not in (int, float):
        if not limits.low <= len(value) <= limits.high:
            raise ValidationError(key, f"has a length of {len(value)}; make it {limits.span}")
    elif not limits.low <= value <= limits.high:
        raise ValidationError(key, f"{_shown(data)} is out of range; use a number {limits.span}")
    return value


_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    bytes: "bytes",
}


def _read_scalar(shape: type, data: object, key: str) -> object:
    if shape in (int, float) and isinstance(data, int | float) and not isinstance(data, bool):
        if not abs(data) < _NUMBER_MAX:
            raise ValidationError(key, f"{_shown(data)} is out of range; use an ordinary number")
        if shape is float or data == math.floor(data):
            return shape(data)
    elif type(data) is shape:
        return data
    raise ValidationError(key, f"must be {_NOUNS[shape]}, not {_shown(data)}")


def _read_list(shapes: tuple[Any, ...], data: object, key: str) -> tuple[Any, ...]:
    if not isinstance(data, list):
        raise ValidationError(key, f"must be a list, not {_shown(data)}")
    if shapes[-1] is Ellipsis:
        shapes = shapes[:1] * len(data)
    if len(shapes) != len(data):
        raise ValidationError(key, f"must have {len(shapes)} entries, not {len(data)}")
    pairs = enumerate(zip(shapes, data, strict=True), start=1)
    return tuple(_read(shape, item, f"{key}[{number}]") for number, (shape, item) in pairs)


def _read_record(shape: Any, data: object, key: str) -> Any:
    fields = _fields(shape)
    if isinstance(data, list) and len(data) == len(fields):
        data = dict(zip(fields, data, strict=True))
    if not isinstance(data, dict):
        raise ValidationError(key, f"must be a table, not {_shown(data)}")
    for name in data:
        if name not in fields:
            word = str(name)[:40]
            raise ValidationError(_join(key, word), f"is not a known key; {suggest(word, fields)}")
    missing = [name for name in fields if name not in data and not _has_default(shape, name)]
    if missing:
        raise ValidationError(
            key, f"lacks {', '.join(missing)}; add {'them' if missing[1:] else 'it'}"
        )
    values = {name: _read(fields[name], item, _join(key, name)) for name, item in data.items()}
    try:
        return shape(**values)
    except ValidationError as error:  # From a __post_init__ that checks fields against each other.
        raise ValidationError(_join(key, error.key), error.problem) from None


def _has_default(shape: Any, name: str) -> bool:
    if not dataclasses.is_dataclass(shape):
        return False
    factory = shape.__dataclass_fields__[name].default_factory
    return hasattr(shape, name) or factory is not dataclasses.MISSING


def _join(key: str, name: str) -> str:
    name = name if name.isprintable() else ascii(name)
    return f"{key}.{name}" if key else name
