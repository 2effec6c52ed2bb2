"""Each form that a loop may use gives the same compiled: its result, its writes and its error."""

import copy
import enum
import importlib.util
import inspect
import itertools
import math
import os

import numpy as np
import pytest

from constrictor.core.vectors import Vector
from constrictor.loops import Loop
from constrictor.loops.library import MODULE_NAME
from constrictor.loops.rows import F32, I16, U8, Vector32, dtype_of
from constrictor.loops.translation import translate
from constrictor_kit.rows import Span
from constrictor_launcher import loops
from support import loop_samples
from support.loop_samples import SAMPLES, Cell, Pad
from support.processes import ROOT


def cells():
    rows = [(3, 1, 0.5, 0, (1, 2, 3), (4, 5, 6)), (5, 127, 2.5, 1, (7, 8, 9), (0, 9, 255))]
    return np.array(rows, dtype_of(Cell))


WHOLE = [0, 1, 2, 5, 63, 64, 300, 40_000, 2**32, 2**53 + 1, 2**63 - 1]
FLOATS = [0.0, 0.5, 1.0, 2.5, 3.5, 2.0**53, 2.0**63, 3.4028235e38, 1e39, math.inf]
GIVEN = {
    int: [*WHOLE, *(-each for each in WHOLE[1:]), -(2**63), np.uint8(200)],
    float: [*FLOATS, *(-each for each in FLOATS), math.nan, 3, np.float32(0.1)],
    bool: [False, True, 2],
    bytes: [b"", cells().tobytes(), bytearray(range(64))],
    list: [[], [5, True]],
    Vector: [(1.0, 0.1, 3.0), np.full(3, 0.1, np.float32), [1, 2, 3], (1.0, 2.0)],
    tuple[Pad, ...]: [(), (Pad(0.1, -3, (1.0, 0.1, 3.0)),), (Pad(1, np.int64(7), (1, 2, 3)),)],
    Span[Cell]: [cells(), cells()[:0]],
    Span[int]: [np.array([0, 4, 5]), np.array([1, 2], np.int32)],
    Span[I16]: [np.zeros(1, np.int16)],
    Span[U8]: [np.zeros(1, np.uint8)],
    Span[F32]: [np.zeros(1, np.float32)],
    Span[bool]: [np.zeros(1, bool)],
    Span[Vector]: [np.arange(9.0).reshape(3, 3), np.arange(4.0)],
    Span[Vector32]: [np.full((1, 3), 9, np.float32)],
}
TRIALS_MAX = 2000


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    source = tmp_path_factory.mktemp("samples") / f"{MODULE_NAME}_samples.pyx"
    source.write_text(translate(SAMPLES), "utf-8")
    library = loops._library(ROOT, loops.Toolchain.own(ROOT), source, os.environ)
    spec = importlib.util.spec_from_file_location(source.stem, library)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    made = {name: Loop(each.source) for name, each in SAMPLES.items()}
    for name, each in made.items():
        each.compiled = module.LOOPS[name]
    return made


def outcome(loop, arguments):
    """`repr` tells 1 from 1.0 and True, and 0.0 from -0.0."""
    arguments = copy.deepcopy(arguments)
    try:
        result = loop(*arguments)
    except Exception as error:
        result = type(error)
    if type(result) is int and not -(2**63) <= result < 2**63:
        result = OverflowError
    left = [each.tobytes() if isinstance(each, np.ndarray) else repr(each) for each in arguments]
    return repr(result), left


def trials(source):
    hints = [each.annotation for each in inspect.signature(source).parameters.values()]
    every = list(itertools.product(*(GIVEN[hint] for hint in hints)))
    return [every[at] for at in np.random.default_rng(0).permutation(len(every))[:TRIALS_MAX]]


def test_every_form_gives_what_its_source_gives(compiled):
    differences = {}
    for name, source in SAMPLES.items():
        has_returned = False
        for arguments in trials(source.source):
            expected, got = outcome(source, arguments), outcome(compiled[name], arguments)
            has_returned |= not expected[0].startswith("<class")
            if got != expected:
                differences[name] = arguments, expected, got
        assert has_returned, name
    assert differences == {}


def test_rows_are_views_so_a_swap_copies_one_over_both(compiled):
    compiled["swap_rows"](rows := cells())
    assert rows["number"].tolist() == [5, 5]


def test_what_c_would_let_pass_raises(compiled):
    with pytest.raises(ValueError, match="domain"):
        compiled["root"](-1.0, 1)
    with pytest.raises(ValueError, match="NaN"):
        compiled["truncated"](math.nan)
    with pytest.raises(OverflowError, match="too large"):
        compiled["store_vectors"](np.zeros(3, np.float32), np.zeros(3), 1e39)
    with pytest.raises(OverflowError, match="more than 64 bits"):
        compiled["multiply"](2**62, 2)


def test_one_array_may_be_two_spans(compiled):
    twice = (rows := cells()), rows, True
    assert outcome(compiled["aliased"], twice) == outcome(SAMPLES["aliased"], twice)
    assert compiled["aliased"](*twice) == (5, (1, 2, 3), -128)


@pytest.mark.parametrize("pad", [Pad(np.float32(0.1), 1, (0, 0, 0)), Pad(0.1, 2.5, (0, 0, 0))])
def test_an_attribute_that_belies_its_annotation_is_refused(compiled, pad):
    with pytest.raises(TypeError, match="was promised"):
        compiled["attributes"]((pad,), np.zeros(3))


@pytest.mark.parametrize("pair", [(enum.IntFlag("Keys", "A B").A, True), (1, np.True_)])
def test_a_number_with_arithmetic_of_its_own_is_refused(compiled, pair):
    assert compiled["unboxed"]([enum.IntEnum("Keys", "A B").A, True]) == (-2, 2)
    with pytest.raises(TypeError, match="was promised"):
        compiled["unboxed"](list(pair))


def test_a_table_that_is_changed_has_its_effect(compiled):
    loop_samples.WEIGHTS[0] += 1
    loop_samples.BYTES[0] += 1
    assert outcome(compiled["tables"], (0, True)) == outcome(SAMPLES["tables"], (0, True))
