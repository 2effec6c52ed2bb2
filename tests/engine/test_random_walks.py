"""A short, seeded run of `benchmarks/walks.py`: the mover against the real maps' colliders."""

import pytest

from benchmarks.on_map import on_map
from benchmarks.walks import FAULTS, walk


@pytest.mark.parametrize("name", ["island", "arena"])
def test_nobody_gets_stuck_in_or_passes_through_the_map(name):
    found = on_map(name, walk, timeout_s=240, walkers=60, seconds=12, seed=7)
    assert {fault: found[fault] for fault in FAULTS} == {fault: [] for fault in FAULTS}
    assert 0 < found["sky_s"] < found["all_s"] / 3
    assert (found["water_s"] > 0) == (name == "island")
