"""How a loop sees an array: as a `Span` of plain numbers, vectors or `Row`s.

Whatever width a number is stored in, it is read as Python's own float or int, and is rounded only
as it is stored. That is what lets C give the same bits. A whole number wraps to fit a row's field,
and must fit a span's element.
"""

import functools
import struct
import warnings
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, get_origin, get_type_hints

import numpy as np

from constrictor.core.vectors import Vector
from constrictor_kit.rows import Row, Span

Element = TypeVar("Element")

F32: TypeAlias = Annotated[float, np.dtype("<f4")]
U8: TypeAlias = Annotated[int, np.dtype("u1")]
I8: TypeAlias = Annotated[int, np.dtype("i1")]
U16: TypeAlias = Annotated[int, np.dtype("<u2")]
I16: TypeAlias = Annotated[int, np.dtype("<i2")]
U32: TypeAlias = Annotated[int, np.dtype("<u4")]
I32: TypeAlias = Annotated[int, np.dtype("<i4")]
U64: TypeAlias = Annotated[int, np.dtype("<u8")]
Vector32: TypeAlias = Annotated[Vector, np.dtype(("<f4", 3))]
_PLAIN: dict[object, Any] = {float: "<f8", int: "<i8", bool: "?", Vector: ("<f8", 3)}
_BYTE = np.dtype("u1")


def row_in(kind: Callable[[], Element], data: bytes, offset: int) -> Element:
    """Read a row out of a message. It must not be changed."""
    row: Element = _structure(kind).from_buffer_copy(data, offset)
    return row


def is_row(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, Row)


@functools.cache
def fields_of(owner: Any) -> dict[str, Any]:
    return get_type_hints(owner, include_extras=True)


def bare(hint: Any) -> Any:
    return hint.__origin__ if get_origin(hint) is Annotated else hint


def element_of(hint: Any) -> Any:
    """Return what a `Span` holds, or None for any other type."""
    return bare(hint).__args__[0] if get_origin(bare(hint)) is Span else None


@functools.cache
def dtype_of(hint: Any) -> np.dtype[Any]:
    if is_row(hint):
        return np.dtype([(name, dtype_of(field)) for name, field in fields_of(hint).items()])
    dtype: np.dtype[Any] = np.dtype(_PLAIN[hint]) if hint is bare(hint) else hint.__metadata__[0]
    return dtype


@functools.cache
def view_maker(element: Any) -> Callable[[Any], Any]:
    """Return what turns a contiguous array into a `Span`, for a loop that is not compiled."""
    if is_row(element):
        return _row_view_maker(element)
    if bare(element) == Vector:
        return functools.partial(_Vectors, _triple(element))
    return lambda array: (array if array.ndim == 1 else array.ravel()).data


def _row_view_maker(row: Any) -> Callable[[Any], Any]:
    """A view is slow to make, and most loops get the array that the one before did: keep one."""
    rows = functools.lru_cache(256)(lambda count: (_structure(row) * count).from_buffer)
    latest: tuple[Any, Any] = None, None

    def view(array: Any) -> Any:
        nonlocal latest
        if (kept := latest)[0] is not array:
            # As bytes, or numpy would spell out the record's format for every view.
            kept = latest = array, rows(array.size)(np.frombuffer(array, _BYTE))
        return kept[1]

    return view


@functools.cache
def _structure(row: Any) -> Any:
    """Its vectors are read as tuples, so that one that is kept does not change with the row."""
    with warnings.catch_warnings():
        # numpy packs a record without naming its layout, which Python 3.14 to 3.18 only warn of.
        warnings.filterwarnings("ignore", ".*_pack_", DeprecationWarning)
        plain = np.ctypeslib.as_ctypes_type(dtype_of(row))
    vectors = {
        name: _vector_field(_triple(hint), getattr(plain, name).offset)
        for name, hint in fields_of(row).items()
        if bare(hint) == Vector
    }
    return type(plain)(row.__name__, (plain,), vectors)


def _triple(hint: Any) -> struct.Struct:
    return struct.Struct(f"<3{dtype_of(hint).base.char}")


def _vector_field(layout: struct.Struct, offset: int) -> property:
    def write(row: Any, value: Vector) -> None:
        x, y, z = value
        layout.pack_into(row, offset, x, y, z)

    return property(struct.Struct(f"<{offset}x{layout.format[1:]}").unpack_from, write)


class _Vectors:
    __slots__ = ("_bytes", "_layout", "_offsets")

    def __init__(self, layout: struct.Struct, array: Any) -> None:
        self._bytes, self._layout, size = array.data, layout, layout.size
        self._offsets = range(0, array.nbytes - size + 1, size)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: int) -> Vector:
        return self._layout.unpack_from(self._bytes, self._offsets[index])

    def __setitem__(self, index: int, value: Vector) -> None:
        x, y, z = value
        self._layout.pack_into(self._bytes, self._offsets[index], x, y, z)
