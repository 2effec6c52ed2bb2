"""One tick's input as a few bytes, of which no value can be of the wrong type or out of range."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

FLOAT_MAX = 1e9
"""Far enough below the limit of single precision that sums and squares stay finite."""
INT_MAX = 2**31 - 1
INPUT_NUMBERS_MAX = 24
UNKNOWN = -1
"""In place of a view or a checksum, in an input that the authority has made up."""
_STAMP = struct.Struct("<HH")


class InputField(NamedTuple):
    """One number. Its type is that of `neutral`: bool, int or float."""

    neutral: Any
    low: float = -INT_MAX
    high: float = INT_MAX
    choices: frozenset[int] = frozenset()
    """If there are any, it must be one of them."""


class TickInput(NamedTuple):
    view_ms: int
    """The low 16 bits of the time at which the client was drawing the others."""
    checksum: int
    """Of the state that the client predicted after it."""
    data: bytes


class InputFormat:
    def __init__(self, fields: Sequence[InputField]) -> None:
        self._fields = [
            field._replace(low=max(field.low, -FLOAT_MAX), high=min(field.high, FLOAT_MAX))
            if type(field.neutral) is float
            else field._replace(low=max(field.low, -INT_MAX), high=min(field.high, INT_MAX))
            for field in fields
        ]
        self._checks = [
            (at, float(low), float(high), choices)
            for at, (neutral, low, high, choices) in enumerate(self._fields)
            if type(neutral) is not bool
        ]
        codes = "".join({bool: "?", int: "i", float: "f"}[type(field.neutral)] for field in fields)
        self._numbers = struct.Struct(f"<{codes}")
        self._whole = struct.Struct(f"{_STAMP.format}{self._numbers.size}s")
        self.neutral = TickInput(UNKNOWN, UNKNOWN, self.pack([field.neutral for field in fields]))

    def pack(self, numbers: Sequence[Any]) -> bytes:
        return self._numbers.pack(*map(_mended, numbers, self._fields))

    def unpack(self, data: bytes) -> Sequence[Any]:
        """The owner runs what this gives too, so that it predicts exactly what will be allowed."""
        numbers = self._numbers.unpack(data)
        for at, low, high, choices in self._checks:
            if not low <= numbers[at] <= high or (choices and numbers[at] not in choices):
                return list(map(_mended, numbers, self._fields))
        return numbers

    def join(self, inputs: Sequence[TickInput]) -> bytes:
        return b"".join([self._whole.pack(*each) for each in inputs])

    def split(self, data: bytes, most: int) -> list[tuple[int, int, bytes]]:
        """Return the fields of the last few `TickInput`s. Data of the wrong length has none."""
        size = self._whole.size
        if len(data) % size or most <= 0:
            return []
        return list(self._whole.iter_unpack(data[-most * size :]))

    def guess(
        self, before: tuple[int, int, bytes], after: tuple[int, int, bytes]
    ) -> tuple[int, int, bytes]:
        """Stand in for a lost input: more of the same, but no press that lasted for one tick."""
        pairs = zip(self.unpack(before[2]), self.unpack(after[2]), strict=True)
        numbers = [old and new if type(old) is bool else old for old, new in pairs]
        return after[0], UNKNOWN, self.pack(numbers)


def _mended(number: Any, field: InputField) -> Any:
    if number != number or (field.choices and number not in field.choices):
        return field.neutral
    return type(field.neutral)(min(max(number, field.low), field.high))
