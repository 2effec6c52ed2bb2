"""Cython's names for the kinds that loops use, and the declarations that go with them."""

from typing import Any

from constrictor.loops.kinds import OBJECT, VECTOR, CopyOf, Kind, SpanOf, Unlisted, kind_of, name_of
from constrictor.loops.rows import U64, dtype_of, element_of, fields_of, is_row

_WIDE = {float: "double", int: "int64_t", U64: "uint64_t", bool: "bint", OBJECT: "object"}
_FLOATS = "<f4", "<f8"
_STORED_AS = {
    int: ("|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8"),
    U64: ("<u8",),
    bool: ("|b1",),
    float: _FLOATS,
    VECTOR: _FLOATS,
}
"""C would read any other dtype, such as a big-endian one, as other numbers than Python does."""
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
    """Declares each struct, module and global the first time that it is named."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.reads: set[tuple[str, str]] = set()
        """The module and the name of each global that the translation relies on."""
        self._names: dict[Any, str] = {}

    def passed(self, kind: Kind) -> str:
        """Name the type of an argument, a local or a result."""
        if isinstance(kind, SpanOf):
            return self._span(kind.element)
        if isinstance(kind, CopyOf):
            return self.stored(kind.row)
        if isinstance(kind, tuple):
            return f"({', '.join(map(self.passed, kind))})"
        return f"{self.stored(kind)}*" if is_row(kind) else _WIDE[kind]

    def stored(self, hint: Any) -> str:
        """Name the type of a row's field or a span's element."""
        if is_row(hint):
            return self._names.get(hint) or self._declare_row(hint)
        dtype, kind = dtype_of(hint).base, kind_of(element_of(hint) or hint)
        shape = dtype_of(hint).shape if element_of(hint) else (3,) * (kind == VECTOR)
        if dtype.str not in _STORED_AS.get(kind, ()) or dtype_of(hint).shape != shape:
            raise Unlisted(f"has {name_of(kind)} stored as {dtype_of(hint)}")
        if kind == VECTOR:
            return f"Triple{dtype.itemsize}"
        if dtype.kind == "f":
            return "double" if dtype.itemsize == 8 else "float"
        return f"{'' if dtype.kind == 'i' else 'u'}int{8 * dtype.itemsize}_t"

    def note_read(self, module: str, name: str) -> None:
        """The library imports the module, so that the global can be checked as it is loaded."""
        self._module(module)
        self.reads.add((module, name))

    def imported(self, module: str, name: str) -> str:
        found = f"vars({self._module(module)}).get({name!r}, vars(builtins).get({name!r}))"
        return self._once("global", found, f"cdef object {{0}} = {found}")

    def table(self, given: str, element: type) -> str:
        """Name a span over an imported tuple or array."""
        span = self._span(element)
        array = f"cdef object {{0}}_ = np.require({given}, {span}_dtype, 'CW')"
        return self._once("table", array, f"{array}\ncdef {span} {{0}} = as_{span}({{0}}_)")

    def _module(self, module: str) -> str:
        return self._once("module", module, f"import {module} as {{0}}")

    def _once(self, stem: str, key: str, declaration: str) -> str:
        if key not in self._names:
            self._names[key] = name = f"{stem}_{len(self._names)}"
            self.lines.append(declaration.format(name))
        return self._names[key]

    def _span(self, element: Any) -> str:
        if (key := SpanOf(element)) not in self._names:
            stored, dtype = self.stored(element), dtype_of(element)
            made = repr(dtype.base.str)
            if is_row(element):  # The very object, since comparing two takes microseconds.
                made = f"dtype_of({self.imported(element.__module__, element.__name__)})"
            self._names[key] = name = f"Span{len(self._names)}"
            size = dtype.itemsize
            self.lines.append(_SPAN.format(name=name, stored=stored, dtype=made, size=size))
        return self._names[key]

    def _declare_row(self, row: type) -> str:
        fields = []
        for field, hint in fields_of(row).items():
            shape = list(dtype_of(hint).shape) if element_of(hint) else ""
            fields.append(f"    {self.stored(hint)} f_{field}{shape}")
        self._names[row] = name = f"{row.__name__}_{len(self._names)}"
        self.lines += [f"cdef packed struct {name}:", *fields]
        return name
