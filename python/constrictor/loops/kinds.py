"""The types that compiled code tells apart.

A kind is `int`, `U64`, `float`, `bool`, a `Row` class, a tuple of numbers' kinds, or a class here.
"""

from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar, get_args, get_origin

import numpy as np

from constrictor.core.vectors import Vector
from constrictor.loops.rows import U64, bare, element_of, is_row

Kind: TypeAlias = Any


class Unlisted(Exception):
    """Completes "This function ...", of a form that is not known to compile faithfully."""


@dataclass(frozen=True)
class Boxed:
    """Any Python object. Its annotation, if it has one, gives the kinds of its parts."""

    hint: Any = field(default=None, compare=False)


@dataclass(frozen=True)
class SpanOf:
    element: Any


@dataclass(frozen=True)
class CopyOf:
    """What `row_in` gives."""

    row: type


OBJECT = Boxed()
VECTOR = float, float, float
WHOLE = int, bool, U64
NUMBERS = *WHOLE, float


def kind_of(hint: Any) -> Kind:
    if element := element_of(hint):
        return SpanOf(element)
    if is_row(hint) or hint == U64:
        return hint
    if isinstance(hint, TypeVar) and int in hint.__constraints__:
        return int
    if (hint := bare(hint)) == Vector:
        return VECTOR
    if get_origin(hint) is tuple and is_plain(parts := tuple(map(kind_of, get_args(hint)))):
        return parts
    return hint if hint in NUMBERS else Boxed(hint)


def is_plain(kind: Kind) -> bool:
    """Tell numbers and tuples of them, which are values in C as they are in Python."""
    if isinstance(kind, tuple):
        return len(kind) > 1 and all(map(is_plain, kind))
    return kind in NUMBERS


def items_of(hint: Any) -> Any:
    """Return what a `tuple[X, ...]` holds, or None for any other type."""
    is_uniform = get_origin(hint) is tuple and get_args(hint)[1:] == (...,)
    return get_args(hint)[0] if is_uniform else None


def name_of(kind: Kind) -> str:
    if isinstance(kind, tuple):
        return f"({', '.join(map(name_of, kind))})"
    if isinstance(kind, SpanOf):
        return f"Span[{name_of(kind_of(kind.element))}]"
    if isinstance(kind, CopyOf):
        return f"row_in's {kind.row.__name__}"
    return "object" if kind == OBJECT else "U64" if kind == U64 else str(kind.__name__)


def table_of(value: object) -> type | None:
    """Return `int` or `float` for a tuple or an array that C can index in Python's place."""
    if type(value) is np.ndarray and value.flags.c_contiguous:
        return {"<i8": int, "<f8": float}.get(value.dtype.str)
    if type(value) is not tuple or any(type(each) is int and abs(each) >> 63 for each in value):
        return None
    kinds = {*map(type, value)}
    return kinds.pop() if kinds in ({int}, {float}) else None
