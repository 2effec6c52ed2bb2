"""Tables of whole numbers, to and from the bytes of one section.

A section is the size of its index, the index as MessagePack, then each table's numbers. The index
names every table and column, so a reader skips those that it does not know and reads those that
are missing as 0. A column is divided by its step and differenced up to twice, which leaves mostly
small numbers: these take a byte each, and the rest follow in eight planes of bytes.
"""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeAlias

import msgpack
import numpy as np
from numpy.typing import ArrayLike

from constrictor.core import schema
from constrictor.core.arrays import Records
from constrictor.core.schema import Within
from constrictor.replay.container import SECTION_BYTES_MAX, damaged
from constrictor_kit.arrays import Ints

INDEX_BYTES_MAX = 128 * 1024
VALUES_MAX = 2_000_000
"""In all of one section's tables."""
_INDEX_SIZE = struct.Struct("<I")
_LARGE = 255
_ROWS_TRIED = 2048

Tables: TypeAlias = dict[str, Records]


class Column(NamedTuple):
    low: int
    high: int
    step: int = 1
    """Values are rounded to a multiple of this power of two."""


class Shape:
    """One kind of table. In memory it is an array of records with an int64 for each column."""

    def __init__(self, **columns: Column) -> None:
        self.dtype = np.dtype([(name, np.int64) for name in columns])
        self.names = list(columns)
        self.lows, self.highs, self.steps = np.array(list(columns.values())).T

    def of_rows(self, rows: ArrayLike) -> Records:
        """Make a table, rounding each value to its column's step and holding it to its range."""
        grid = np.asarray(rows, np.float64).reshape(-1, len(self.names))
        grid = (np.rint(grid / self.steps) * self.steps).clip(self.lows, self.highs)
        return np.ascontiguousarray(grid, np.int64).view(self.dtype).reshape(-1)

    def of_columns(self, **columns: ArrayLike) -> Records:
        return self.of_rows(np.array([columns[name] for name in self.names], np.float64).T)


def grid_of(table: Records) -> Ints:
    """View a table as (rows, columns)."""
    return np.ascontiguousarray(table).view(np.int64).reshape(len(table), table.itemsize // 8)


_Count = Annotated[int, Within(0, VALUES_MAX)]


@dataclass(frozen=True)
class _Entry:
    rows: _Count
    large_values: _Count
    columns: Annotated[str, Within(1, 4096)]
    """Their names, between spaces."""
    orders: bytes
    """How many times each was differenced."""
    shifts: bytes
    """Each one's step, as a power of two."""


def pack_section(notes: object, tables: Tables, shapes: Mapping[str, Shape]) -> bytes:
    """`notes` is plain data that goes with the tables."""
    entries, parts = {}, []
    for name, table in tables.items():
        if len(table):
            shape = shapes[name]
            orders, values = _difference((grid_of(table) // shape.steps).T)
            folded = (values << 1 ^ values >> 63).view(np.uint64)  # 0, -1, 1, -2 become 0, 1, 2, 3.
            large = folded[folded >= _LARGE].astype("<u8")
            parts.append(np.minimum(folded, _LARGE).astype(np.uint8).tobytes())
            parts.append(large.view(np.uint8).reshape(-1, 8).T.tobytes())
            shifts = bytes(step.bit_length() - 1 for step in shape.steps.tolist())
            entries[name] = [len(table), len(large), " ".join(shape.names), orders, shifts]
    index = msgpack.packb([notes, entries])
    section = b"".join([_INDEX_SIZE.pack(len(index)), index, *parts])
    too_many = sum(table.nbytes // 8 for table in tables.values()) > VALUES_MAX
    if too_many or len(index) > INDEX_BYTES_MAX or len(section) > SECTION_BYTES_MAX:
        raise OverflowError("more happened at once than a recording can hold")
    return section


def unpack_section(section: bytes, shapes: Mapping[str, Shape]) -> tuple[Any, Tables]:
    """Return the notes, unchecked, and a table of each shape, with every value in its range."""
    notes, entries, offset = _read_index(section)
    tables, values = {name: np.zeros(0, shape.dtype) for name, shape in shapes.items()}, 0
    for name, entry in entries.items():
        start, offset = offset, offset + entry.rows * len(entry.orders) + 8 * entry.large_values
        if name in shapes:
            values += entry.rows * max(len(entry.orders), len(shapes[name].names))
            if values > VALUES_MAX or offset > len(section):
                raise damaged(f"a table of {name} is too large")
            tables[name] = _unpack_table(name, entry, section[start:offset], shapes[name])
    return notes, tables


def _difference(columns: Ints) -> tuple[bytes, Ints]:
    """Difference each column as often as makes its first rows cheapest."""
    once = np.diff(columns, prepend=0)
    choices = np.stack([columns, once, np.diff(once, prepend=0)])
    orders = np.log1p(np.abs(choices[..., :_ROWS_TRIED]), dtype=np.float32).sum(axis=2).argmin(0)
    return bytes(orders.tolist()), choices[orders, np.arange(len(columns))]


def _read_index(section: bytes) -> tuple[Any, dict[str, _Entry], int]:
    size = int.from_bytes(section[: _INDEX_SIZE.size], "little")
    if size > INDEX_BYTES_MAX:
        raise damaged("a section's index is too large")
    try:
        notes, entries = msgpack.unpackb(section[_INDEX_SIZE.size :][:size])
        return notes, schema.build(dict[str, _Entry], entries), _INDEX_SIZE.size + size
    except (ValueError, TypeError, msgpack.UnpackException):
        raise damaged("a section's index is malformed") from None


def _unpack_table(name: str, entry: _Entry, data: bytes, shape: Shape) -> Records:
    names = entry.columns.split(" ")
    if not len(names) == len(entry.orders) == len(entry.shifts) or max(entry.orders) > 2:
        raise damaged(f"a table of {name} is misdescribed")
    folded = np.frombuffer(data, np.uint8, entry.rows * len(names)).astype(np.uint64)
    is_large = folded == _LARGE
    if is_large.sum() != entry.large_values:
        raise damaged(f"a table of {name} is misdescribed")
    planes = np.frombuffer(data[len(folded) :], np.uint8).reshape(8, entry.large_values)
    folded[is_large] = planes.T.copy().view("<u8").reshape(-1)
    values = (folded >> 1).view(np.int64) ^ -(folded & 1).view(np.int64)
    table = np.zeros(entry.rows, shape.dtype)
    stored = values.reshape(len(names), entry.rows)
    for column, numbers, order, shift in zip(
        names, stored, entry.orders, entry.shifts, strict=True
    ):
        if column in shape.names:
            for _ in range(order):
                numbers = numbers.cumsum()
            table[column] = numbers << shift
    grid = grid_of(table)
    if (astray := ((grid < shape.lows) | (grid > shape.highs)).any(axis=0)).any():
        raise damaged(f"{shape.names[astray.argmax()]} is out of range in a table of {name}")
    return table
