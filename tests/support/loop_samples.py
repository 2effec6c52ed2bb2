"""A small loop for each form that the translator accepts, where C and Python would part ways."""

import math
import struct
from typing import Annotated, NamedTuple

import numpy as np

from constrictor.core.vectors import Vector
from constrictor.loops import Loop
from constrictor.loops.rows import F32, I8, I16, U8, U64, Vector32, row_in
from constrictor_kit.rows import Row, Span

SAMPLES = {}
SCALE, STEPS, NEGATIVE_ZERO, LOW_BITS = 1.5, (2, -3, 5), -0.0, 2**64 - 1
WEIGHTS, BYTES, MIXED = np.array([0.5, 2.0]), np.array([200, 100], np.uint8), (1, 2.5)
pack_short = struct.Struct("<h").pack


def sample(source):
    """Unlike `loop`, this keeps it out of the game's list."""
    SAMPLES[source.__name__] = Loop(source)
    return source


class Cell(Row):
    number: int
    small: I8
    weight: F32
    is_lit: bool
    place: Vector32
    counts: Annotated[Span[int], np.dtype(("u1", 3))]


class Pad(NamedTuple):
    size: float
    count: int
    place: Vector


def bump(cell: Cell) -> int:
    cell.number += 1
    return cell.number


def advance(numbers: Span[int]) -> int:
    numbers[0] = (numbers[0] + 1) % len(numbers)
    return numbers[0]


def scaled(x: float, by: float = 2.0) -> float:
    return x * by * SCALE


def halves(a: int) -> tuple[int, float]:
    return a // 2, a / 2


@sample
def add(a: int, b: int) -> int:
    return a + b


@sample
def subtract(a: int, b: int) -> int:
    return a - b


@sample
def multiply(a: int, b: int) -> int:
    return a * b


@sample
def divide_whole(a: int, b: int) -> float:
    return a / b


@sample
def floor_divide(a: int, b: int) -> int:
    return a // b


@sample
def modulo(a: int, b: int) -> int:
    return a % b


@sample
def shift_left(a: int, b: int) -> int:
    return a << min(b, 99)


@sample
def shift_right(a: int, b: int) -> int:
    return a >> b


@sample
def bits(a: int, b: int) -> tuple[int, int, int, int]:
    return a & b, a | b, a ^ b, ~a


@sample
def negate(a: int) -> int:
    return -a


@sample
def absolute(a: int) -> int:
    return abs(a)


@sample
def hashed(a: int, by: int) -> object:
    mixed: U64 = a * 0x9E3779B97F4A7C15 & LOW_BITS
    return [mixed, mixed ^ mixed >> by, mixed > 2, mixed == 0x9E3779B97F4A7C15]


@sample
def wide_literals() -> tuple[int, int, float, float, float]:
    return 2147483647 + 1, 1 << 40, 1 / 3, 1e308 * 10, NEGATIVE_ZERO


@sample
def arithmetic(x: float, y: float, a: int) -> tuple[float, float, float, float, float]:
    return x + y, x - a, x * y + a, -x, abs(x) * math.copysign(1, y)


@sample
def divide(x: float, y: float, a: int) -> tuple[float, float]:
    return x / y, y / a


@sample
def root(x: float, a: int) -> tuple[float, float]:
    return math.sqrt(x), math.sqrt(a)


@sample
def truncated(x: float) -> int:
    return int(x)


@sample
def rounded(x: float) -> int:
    return round(x)


@sample
def floor(x: float) -> int:
    return math.floor(x)


@sample
def ceiling(x: float) -> int:
    return math.ceil(x)


@sample
def already_whole(a: int, p: bool) -> tuple[int, int, int, int, float]:
    return round(p), math.floor(a), math.ceil(a), int(p), float(a)


@sample
def extremes(x: float, y: float, z: float) -> tuple[float, float, float, float]:
    return min(x, y), max(x, y), min(x, y, z), max(x, y, z)


@sample
def compared(a: int, x: float) -> object:
    return a < x, a == x, a >= x, x < a, x != a, x >= a, bool(x), not x, bool(a)


@sample
def flags(p: bool, q: bool) -> object:
    return p + q, p - q, p * 2.5, -p, p & q, p | q, p ^ q, p & 3, p << q, p < q, p == 1, abs(p)


@sample
def and_or(a: int, b: int, x: float, y: float) -> object:
    return a and b, a or b, x and y, x or y, 1 if a and (x or not b) else 2, a or None


@sample
def guarded(a: int, b: int) -> bool:
    return (b != 0 and a % b > 1) or (a > 0 if b == 0 else a % b == 0)


@sample
def members(a: int, x: float) -> tuple[bool, bool, bool]:
    return a in STEPS, a not in (0, 0, -1), x in MIXED


@sample
def chained(cells: Span[Cell], a: int) -> bool:
    return a < bump(cells[0]) < bump(cells[0]) <= 7 > bump(cells[1])


@sample
def read_before_a_call(cells: Span[Cell]) -> object:
    cell = cells[0]
    total = cell.number + bump(cell) * cell.number
    cell.number += bump(cell)
    return total, min(cell.number, bump(cell)), max(bump(cell), cell.number), [cell.number]


@sample
def index_with_an_effect(numbers: Span[int]) -> None:
    numbers[advance(numbers)] += 10
    numbers[advance(numbers)] = numbers[0]
    numbers[0] = numbers[advance(numbers)] = advance(numbers)


@sample
def assigned_in_order(numbers: Span[int]) -> object:
    at, other = 0, 1
    at, numbers[at] = 2, 9
    at = numbers[at] = other = other - at
    at, other = other, at + other
    (first, x), second = halves(at), other
    return at, other, first, x, second


@sample
def swap_rows(cells: Span[Cell]) -> None:
    cells[0], cells[1] = cells[1], cells[0]


@sample
def swap_parts(cells: Span[Cell], numbers: Span[int], places: Span[Vector]) -> None:
    cells[0].place, cells[1].place = cells[1].place, cells[0].place
    numbers[0], numbers[1] = numbers[1], numbers[0]
    places[0], places[1] = places[1], places[0]


@sample
def aliased(cells: Span[Cell], others: Span[Cell], p: bool) -> object:
    first, place, same = cells[0], cells[0].place, others if p else cells
    same[0] = same[1]
    first.small += 1
    return first.number, place, others[0].small


@sample
def indexed(cells: Span[Cell], numbers: Span[int], places: Span[Vector], at: int) -> object:
    return numbers[at], cells[at].counts[at], places[at][-1], STEPS[at]


@sample
def tables(at: int, p: bool) -> object:
    return WEIGHTS.item(at), BYTES.item(at) + 200, MIXED[at], STEPS[p], WEIGHTS[at]


@sample
def store_in_fields(cells: Span[Cell], a: int) -> object:
    cell = cells[0]
    cell.small = cell.counts[1] = cell.weight = cell.is_lit = cell.number = a
    cell.counts[2] -= 201
    return cell.small, cell.counts[1], cell.weight, cell.is_lit


@sample
def store_in_spans(shorts: Span[I16], octets: Span[U8], a: int) -> None:
    shorts[0] = a
    octets[0] = a


@sample
def store_floats(cells: Span[Cell], singles: Span[F32], lights: Span[bool], x: float) -> None:
    cells[0].weight = singles[0] = lights[0] = x
    cells[0].place = 1, x, True


@sample
def store_vectors(narrow: Span[Vector32], places: Span[Vector], x: float) -> None:
    places[0] = narrow[0] = 1.0, x, 2.0


@sample
def from_bytes(cells: Span[Cell], data: bytes, at: int) -> object:
    kept = row_in(Cell, data, 0)
    for turn in range(2):
        cells[turn] = kept
        kept = row_in(Cell, data, at)
        data = data[1:] + b"\x00"
    return kept.number, kept.counts[2]


@sample
def counted(start: int, stop: int, step: int) -> object:
    seen, at = [], -7
    for at in range(start, stop, step):
        seen.append(at)
        at, step = 0, 1
        if len(seen) > 3:
            break
    return seen, at


@sample
def loop_variables(a: int) -> object:
    at, stop, total = -7, min(a, 6), 0
    for at in range(stop):
        stop, total = 2, total + at
        if at == 1:
            continue
        at *= 10
    squares = [at * at for at in range(2, 5) if at != stop]
    while left := total // 2:
        total = left
    return at, total, squares


@sample
def set_on_every_path(a: int) -> int:
    if a > 2:
        size = 1
    elif a < 0:
        return 0
    else:
        size = 2
    return size


@sample
def ends_with_nothing(a: int) -> int | None:
    if a > 2:
        return a


@sample
def objects(a: int, x: float, items: list) -> object:
    same = items
    items += [a, x, a > 0, (x, a)]
    items[0] = pack_short(len(items))
    for item in same[-1:]:
        items[1], _ = item
    return items is same, isinstance(items[0], bytes), float(items[1]), items[2] * 2


@sample
def attributes(pads: tuple[Pad, ...], places: Span[Vector]) -> object:
    pad = pads[0]
    place: Vector = pad.place
    places[0] = pad.place
    return pad.size / 3, int(pad.count // 2), place[1] * 0.1


@sample
def called(x: float, place: Vector) -> float:
    return scaled(x, place[1])


@sample
def by_position_only(a: int, /, x: float) -> object:
    return a, x


@sample
def unboxed(items: list) -> tuple[int, int]:
    a: int = items[0]
    p: bool = items[1]
    return ~a, p + p


def chosen(cells: Span[Cell], at: int) -> Cell:
    return cells[at]


@sample
def returned_row(cells: Span[Cell], at: int) -> None:
    chosen(cells, at).number += bump(chosen(cells, at))
    chosen(cells, 0).counts[at] += 250


@sample
def nested_tuples(a: int, x: float) -> object:
    pair = a, (x, a > 0)
    first, (second, third) = pair
    pair = pair[0], (second * 2, not pair[1][1])
    return pair, first, third, (), (a,)
