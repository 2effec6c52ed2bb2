"""What is not known to compile faithfully is refused, with its file, its line and the reason."""

import importlib
import sys
import textwrap

import pytest

from constrictor.loops import LOOPS, Loop
from constrictor.loops.translation import Untranslatable, translate

MODULE = """\
import functools, math
from typing import Annotated
import numpy as np

from constrictor.loops.rows import row_in
from constrictor_kit.rows import Row, Span
from constrictor.core.vectors import Vector
class Cell(Row):
    number: int
    place: Vector
class Swapped(Row):
    number: Annotated[int, np.dtype(">u2")]
class Coarse(Row):
    place: Annotated[Vector, np.dtype(("<i4", 3))]
TABLE, gravity = (1, 2), 9.8
def set_gravity(to: float) -> None:
    global gravity
    gravity = to
def half(x: float, by: float = 2.0) -> float:
    return x / by
@functools.wraps(half)
def wrapped(x: float, by: float) -> float:
    return -half(x, by)
def nothing(cell: Cell) -> None:
    cell.number = 0
"""
HEAD = "def f(a: int, x: float, v: Vector, cells: Span[Cell], data: bytes) -> int:\n"
BODIES = {
    "if a:\n  b: int = 1\nreturn b #": "reads b, which may not have been set",
    "b: int #": "uses `b: int`",
    "for b in range(a):\n  pass\nreturn b #": "reads b, which may not",
    "while a:\n  b = a = 0\nreturn b #": "reads b, which may not",
    "for b in range(a):\n  if b:\n    a = c #\n  c = b": "reads c, which may not",
    "b = [c for c in range(a)]\na = c #": "reads c, which is not defined",
    "b = 1\nb = 0.5 #": "has float where it needs int",
    "x = a #": "has int where it needs float",
    "a /= 2 #": "has float where it needs int",
    "a = a > 0 #": "has bool where it needs int",
    "return x #": "has float where it needs int",
    "return #": "returns nothing",
    "half(a, 2.0) #": "has int where it needs float",
    "cells[0].number = x #": "has float where it needs int",
    "cells[x].number = 0 #": "has float where it needs int",
    "b = a or x #": "gives either int or float",
    "b = a > 0 and a #": "gives either int or bool",
    "b = 1 if a else 0.5 #": "gives either int or float",
    "b = min(x, 0) #": "applies min to float and int",
    "b = max(v) #": r"applies max to \(float, float, float\)",
    "b = round(x, 2) #": "applies round to float and int",
    "b = a**2 #": "uses the operator Pow",
    "b = x // 2 #": "applies // to float and int",
    "b = x % 2.0 #": "applies % to float and float",
    "b = v + v #": r"applies \+ to",
    "b = v == v #": "applies == to",
    "b = a is None #": "applies is to int and object",
    "b = cells[0] == cells[1] #": "applies == to Cell and Cell",
    "b = 18446744073709551616 #": "needs more than 64 bits",
    "b = 1j #": "uses `1j`",
    "b = v[a] #": "indexes a tuple of 3 by a",
    "b = v[3] #": "indexes a tuple of 3 by 3",
    "b, c = v #": "into 2",
    "b, *c = v #": r"assigns to \*c|into 2",
    "b = cells[1:] #": "uses `1:`",
    "b = [cells[0]] #": "has Cell where it needs object",
    "b = cells[0].other #": "takes .other of Cell",
    "if cells: #\n  pass": r"asks whether Span\[Cell\] is true",
    "for cell in cells: #\n  pass": "loops over a span",
    "v[0] = x #": r"assigns to v\[0\]",
    "cells[0].place[0] = x #": "assigns to",
    "TABLE[0] = a #": "changes a table",
    "math.tau = x #": "assigns to math.tau",
    "row_in(Cell, data, 0).number = 1 #": "what row_in gave",
    "nothing(row_in(Cell, data, 0)) #": "has row_in's Cell where it needs Cell",
    "for b in range(a): #\n  pass\nelse:\n  pass": "gives a loop an `else`",
    "while a: #\n  a = 0\nelse:\n  pass": "gives a loop an `else`",
    "half(x) #": "gives half 1 of its 2 arguments",
    "half(x, by=x) #": "passes a keyword to half",
    "half(*v) #": r"uses `\*v`",
    "wrapped(x, x) #": "needs half to be a plain function",
    "f(a, x, v, cells, data) #": "recursion through f",
    "math.sin(x) #": "calls math.sin",
    "np.sqrt(x) #": "calls np.sqrt",
    "sum(v) #": "calls sum",
    "locals() #": "calls locals",
    "x.is_integer() #": "calls x.is_integer",
    "b = a + (a := 1) #": "uses",
    "b = lambda: a #": "uses `lambda: a`",
    "b = f'{x}' #": "uses",
    "b = {a: x} #": "uses",
    "b = [c for c in range(a) for d in range(c)] #": "uses",
    "global other #": "uses `global other`",
    "x = gravity #": "reads gravity, which is declared `global`",
    "row_in(Swapped, data, 0) #": "has int stored as >u2",
    "row_in(Coarse, data, 0) #": "stored as .'<i4'",
    "del a #": "uses `del a`",
    "assert a #": "uses `assert a`",
    "raise ValueError #": "uses `raise ValueError`",
    "try: #\n  pass\nfinally:\n  pass": "uses `try:`",
    "return a\nyield a #": "cannot be reached",
}
"""The line that is to blame ends in `#`."""
FUNCTIONS = {
    "def f(a) -> int: #\n  return a": "does not annotate a",
    "def f(a: int) -> int: #\n  if a:\n    return a": "can reach its end without a `return`",
    "def f(a: int) -> None:\n  return a #": "returns something",
    "def f(a: int = 1) -> int: #\n  return a": "has a default",
    "def f(*a: int) -> int: #\n  return 1": "other than by position",
    "def f(*, a: int) -> int: #\n  return a": "other than by position",
    "async def f(a: int) -> int: #\n  return a": "not made by a plain `def`",
    "def f(a: Span[Annotated[float, np.dtype('i2')]]) -> None: #\n  pass": "float stored as int16",
    "def f(cell: Cell) -> None: #\n  pass": "has object where it needs Cell",
    "def f(cells: Span[Cell]) -> Cell: #\n  return cells[0]": "returns a row",
    **{
        HEAD + textwrap.indent(body, "  ") + "\n  return 0" * ("return" not in body): reason
        for body, reason in BODIES.items()
    },
}


@pytest.fixture(scope="module")
def refused(tmp_path_factory):
    """One module holds them all, each under a name of its own."""
    path = tmp_path_factory.mktemp("loops") / "refused_loops.py"
    texts = (text.replace(" f(", f" f{at}(") for at, text in enumerate(FUNCTIONS))
    path.write_text(MODULE + "\n".join(texts))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(path.parent)
        yield importlib.import_module(path.stem), path
    del sys.modules[path.stem]


def test_each_form_is_refused_by_file_line_and_reason(refused):
    module, path = refused
    blamed = [n for n, line in enumerate(path.read_text().splitlines(), 1) if line.endswith("#")]
    for at, (line, reason) in enumerate(zip(blamed, FUNCTIONS.values(), strict=True)):
        with pytest.raises(Untranslatable, match=reason) as caught:
            translate({"f": Loop(getattr(module, f"f{at}"))})
        assert str(caught.value).startswith(f"{path}:{line}: refused_loops.f{at} "), reason


def test_the_games_own_loops_are_accepted():
    importlib.import_module("constrictor.loops.__main__")
    source = translate(LOOPS)
    assert LOOPS and all(repr(name) in source for name in LOOPS)
