"""Code that exists twice, for arrays and for single values, gives the same bits both ways."""

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.core import arrays, vectors
from constrictor.core.structs import struct_of
from constrictor.shared import body, commands, spread
from constrictor.shared.armoury import Armoury
from constrictor.wire import packets
from constrictor_kit.arrays import dot
from support.properties import given, st

NUMBERS = st.floats(-1e4, 1e4)
VECTORS = st.tuples(NUMBERS, NUMBERS, NUMBERS)
ARMOURY = Armoury(make_rules({"weapons": {"rifle": {"spread_deg": 0, "aimed_spread_deg": 0}}}))


@given(VECTORS, VECTORS, NUMBERS)
def test_vector_arithmetic(a, b, amount):
    rows = np.array([a, b])
    assert vectors.dot3(a, b) == dot(rows, rows[::-1])[0]
    assert list(vectors.unit3(*a)) == arrays.unit(rows)[0].tolist()
    assert list(vectors.moved(a, b, amount)) == (rows[0] + rows[1] * amount).tolist()


@given(st.integers(0, commands.TURN - 1), st.integers(-commands.PITCH_MAX, commands.PITCH_MAX))
def test_a_shot_with_no_spread_flies_where_its_shooter_faces(yaw, pitch):
    one = np.zeros(1, body.BODY)
    ARMOURY.equip(one, ("rifle",))
    one["yaw"], one["pitch"] = yaw, pitch
    fired = spread.aim_pellets(one, np.array([0]), ARMOURY).directions
    assert fired.tolist() == arrays.unit(commands.facing(one["yaw"], one["pitch"])).tolist()


@pytest.mark.parametrize("layout", [commands.COMMAND, packets.SNAPSHOT_HEADER])
def test_a_layout_reads_the_same_by_struct_and_by_numpy(layout):
    data = bytes(range(200, 200 + layout.itemsize))
    assert struct_of(layout).unpack(data) == np.frombuffer(data, layout).item()
