"""Cython's names for the types that loops use, and the declarations that go with them."""

from typing import Any, TypeVar, get_args, get_origin

import numpy as np

from constrictor.loops.rows import U64, bare, dtype_of, element_of, fields_of, is_row
from constrictor.vectors import Vector

_WIDE = {float: "double", int: "int64_t", bool: "bint", type(None): "void", bytes: "bytes"}
_TRIPLE = "(double, double, double)"
PRELUDE = """
# cython: language_level=3, infer_types=True, binding=False, auto_pickle=False
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc cimport math
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
import numpy as np
from constrictor.loops import Unfit

cdef packed struct Triple4:
    float x, y, z

cdef packed struct Triple8:
    double x, y, z

cdef inline int64_t checked_index(int64_t index, int64_t count) except -1:
    if <uint64_t>index < <uint64_t>count:
        return index
    if -count <= index < 0:
        return index + count
    raise IndexError(f"index {index} is outside a span of {count}")

cdef inline char* bytes_at(bytes data, int64_t offset, int64_t size) except NULL:
    if offset < 0 or offset + size > len(data):
        raise ValueError(f"{len(data)} bytes hold no row of {size} at {offset}")
    return <char*>data + offset

cdef void* memory_of(array, dtype, Py_ssize_t* size) except? NULL:
    cdef Py_buffer view
    given = getattr(array, "dtype", None)
    if given is not dtype and (given is None or given != dtype):
        raise Unfit
    try:
        PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    except (ValueError, BufferError):
        raise Unfit from None
    size[0], memory = view.len, view.buf
    PyBuffer_Release(&view)  # The caller holds the array.
    return memory
""" + "".join(
    f"""
cdef inline {_TRIPLE} read{size}(Triple{size} value) noexcept:
    return value.x, value.y, value.z

cdef inline Triple{size} write{size}({_TRIPLE} value) noexcept:
    return Triple{size}(value[0], value[1], value[2])
"""
    for size in (4, 8)
)
_SPAN = """
cdef struct {name}:
    {stored}* data
    int64_t count

cdef object {name}_dtype = np.dtype({dtype})
if sizeof({stored}) != {size}:
    raise ImportError("the compiler has padded {stored}")

cdef {name} as_{name}(array) except *:
    cdef Py_ssize_t size = 0
    cdef void* data = memory_of(array, {name}_dtype, &size)
    return {name}(<{stored}*>data, size // sizeof({stored}))
"""


class Declarations:
    """Declares each struct the first time that it is named."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[Any, str] = {}

    def passed(self, hint: Any) -> str:
        """Name the type of an argument, a local or a result."""
        if element := element_of(hint):
            return self.span(element)
        if is_row(hint):
            return f"{self.stored(hint)}*"
        if hint == U64:
            return "uint64_t"
        if bare(hint) == Vector:
            return _TRIPLE
        if isinstance(hint, TypeVar) and int in hint.__constraints__:
            return _WIDE[int]
        if get_origin(hint) is tuple and ... not in get_args(hint):
            parts = list(map(self.passed, get_args(hint)))
            return "object" if {"object", "bytes"} & {*parts} else f"({', '.join(parts)})"
        return _WIDE.get(bare(hint), "object")

    def stored(self, hint: Any) -> str:
        """Name the type of a row's field or a span's element."""
        dtype = dtype_of(hint).base
        if is_row(hint):
            return self._names.get(hint) or self._declare_row(hint)
        if bare(hint) == Vector:
            return f"Triple{dtype.itemsize}"
        if dtype.kind == "f":
            return "double" if dtype.itemsize == 8 else "float"
        return f"{'' if dtype.kind == 'i' else 'u'}int{8 * dtype.itemsize}_t"

    def span(self, element: Any) -> str:
        if (key := ("span", element)) not in self._names:
            stored, dtype = self.stored(element), dtype_of(element).base
            self._names[key] = name = f"Span{len(self._names)}"
            if is_row(element):  # The very object, since comparing two takes microseconds.
                self.lines.append(f"from {element.__module__} import {element.__name__} as {name}_")
                self.lines.append("from constrictor.loops.rows import dtype_of")
            made = f"dtype_of({name}_)" if is_row(element) else repr(np.dtype(dtype).str)
            size = dtype_of(element).itemsize
            self.lines.append(_SPAN.format(name=name, stored=stored, dtype=made, size=size))
        return self._names[key]

    def _declare_row(self, row: type) -> str:
        fields = [
            f"    {self.stored(hint)} {field}" + f"{list(dtype_of(hint).shape)}" * is_array
            for field, hint in fields_of(row).items()
            for is_array in [element_of(hint) is not None]
        ]
        self._names[row] = name = f"{row.__name__}{len(self._names)}"
        self.lines += [f"cdef packed struct {name}:", *fields]
        return name
