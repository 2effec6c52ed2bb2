"""What a dot or an index leads to, and how it is read and written. `rows.py` is the Python twin."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from constrictor.loops.frame import Frame, Value
from constrictor.loops.kinds import (
    NUMBERS,
    VECTOR,
    Boxed,
    CopyOf,
    SpanOf,
    Unlisted,
    kind_of,
    name_of,
)
from constrictor.loops.rows import dtype_of, element_of, fields_of, is_row


@dataclass(frozen=True)
class ObjectPart:
    """An attribute or an item of a Python object."""

    text: str
    hint: Any = None

    def read(self, frame: Frame) -> Value:
        kind = kind_of(self.hint)
        if kind not in (int, float):
            return frame.now(kind if isinstance(kind, Boxed) else Boxed(), self.text)
        return Value(kind, frame.converted(frame.now(Boxed(), self.text), kind))

    def write(self, frame: Frame, value: Value) -> None:
        frame.write(f"{self.text} = {frame.boxed(value)}")


@dataclass(frozen=True)
class Stored:
    """A row's field or a span's element."""

    text: str
    hint: Any
    is_field: bool
    """A whole number wraps to fit a field, and must fit an element."""
    is_constant: bool = False

    def read(self, frame: Frame) -> Value:
        """Widen what is stored narrow, so that C works in Python's precision."""
        kind = self._kind()
        if is_row(kind):
            return Value(kind, f"(&{self.text})")
        if kind == VECTOR:
            return frame.now(kind, ", ".join(f"{self.text}.{axis}" for axis in "xyz"))
        return frame.now(kind, f"{self.text} != 0" if kind is bool else self.text)

    def write(self, frame: Frame, value: Value) -> None:
        kind, dtype = self._kind(), dtype_of(self.hint).base
        if self.is_constant:
            raise Unlisted("changes a table, or what row_in gave")
        if is_row(kind):
            is_copy = value.kind == CopyOf(kind)
            text = value.text if is_copy else f"{frame.converted(value, kind)}[0]"
        elif kind == VECTOR:
            frame.write(f"write{dtype.itemsize}(&{self.text}, {frame.taken(value, kind)})")
            return
        elif kind is int and not self.is_field and dtype.itemsize < 8:
            limits = np.iinfo(dtype)
            text = f"fitted({frame.taken(value, int)}, {limits.min}LL, {limits.max}LL)"
        else:
            text = f"<{frame.types.stored(self.hint)}>{frame.taken(value, kind)}"
        frame.write(f"{self.text} = {text}")

    def item(self, frame: Frame, index: Value) -> "Stored":
        """Index a field that is an array."""
        dtype = dtype_of(self.hint)
        if len(dtype.shape) != 1 or element_of(self.hint) not in (int, float, bool):
            raise Unlisted("indexes a field that is no list of numbers")
        text = f"{self.text}[{_checked(frame, index, str(dtype.shape[0]))}]"
        return Stored(text, Annotated[element_of(self.hint), dtype.base], True, self.is_constant)

    def _kind(self) -> Any:
        kind = kind_of(self.hint)
        if kind not in (*NUMBERS, VECTOR) and not (is_row(kind) and not self.is_field):
            raise Unlisted(f"takes a field of {name_of(kind)} whole")
        return kind


def field_of(row: Value, name: str) -> Stored:
    is_copy = isinstance(row.kind, CopyOf)
    owner = row.kind.row if is_copy else row.kind
    if not is_row(owner) or name not in fields_of(owner):
        raise Unlisted(f"takes .{name} of {name_of(row.kind)}")
    return Stored(f"{row.text}.f_{name}", fields_of(owner)[name], True, is_copy)


def element_in(frame: Frame, span: Value, index: Value, *, is_constant: bool = False) -> Stored:
    if not isinstance(span.kind, SpanOf):
        raise Unlisted(f"indexes {name_of(span.kind)}, or changes a part of it")
    at = _checked(frame, index, f"{span.text}.count")
    return Stored(f"{span.text}.data[{at}]", span.kind.element, False, is_constant)


def _checked(frame: Frame, index: Value, count: str) -> str:
    at = frame.now(int, frame.taken(index, int)).text
    frame.guard(f"<uint64_t>{at} >= <uint64_t>{count}", f"{at} = from_end({at}, {count})")
    return at
