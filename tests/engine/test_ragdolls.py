"""Ragdolls, in the engine's own physics."""

from pathlib import Path

import numpy as np
import pytest

from constrictor.presentation import skeleton
from constrictor.shared.steering import GRAVITY_M_PER_S2
from support.presentation_run import run_presentation

MASS_KG = 72


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    script = Path(__file__).with_name("ragdoll_set.py")
    return run_presentation(script, tmp_path_factory.mktemp("ragdolls"), "--headless")


def miss_m(path, velocity):
    """Measure how far a path strays from the arc of a jump at this velocity."""
    path = np.array(path)
    times_s = path[:, :1] / 60
    assert times_s[-1] > 0.7
    arc = path[0, 1:] + velocity * times_s - (0, GRAVITY_M_PER_S2 / 2, 0) * times_s**2
    return np.linalg.norm(path[:, 1:] - arc, axis=1).max()


def test_one_killed_in_mid_jump_carries_on_along_the_arc_plus_the_hit_s_impulse(found):
    # The physics engine's steps alone fall 0.14 m short of a true parabola in this time.
    assert miss_m(found["jump"], (5, 6, -2)) < 0.2
    assert miss_m(found["shot"], (5, 6, -2 + 200 / MASS_KG)) < 0.2


def test_only_the_newest_are_kept_and_they_touch_only_the_map(found):
    pile = found["pile"]
    assert pile["players"] == list(range(40 - pile["cap"], 40))
    assert pile["bodies"] == 10 * pile["cap"]
    assert pile["layers"] == [[0b10, 0b01]]
    assert (pile["bodies_at_rest"], pile["left"]) == (0, 0)


def test_they_come_to_lie_on_the_floor_in_one_piece_with_knees_and_elbows_bent_the_right_way(found):
    poses = np.array(found["pile"]["poses"])
    origins, ups, sides = poses.transpose(2, 0, 1, 3)
    assert origins[..., 1].min() > -0.1
    assert np.median(origins[:, skeleton.HEAD, 1]) < 0.5
    for upper, lower, length_m, way in (
        (skeleton.THIGH, skeleton.SHIN, skeleton.THIGH_M, -1),
        (skeleton.UPPER_ARM, skeleton.FOREARM, skeleton.UPPER_ARM_M, 1),
    ):
        upper, lower = slice(upper, upper + 2), slice(lower, lower + 2)
        gaps = origins[:, upper] - ups[:, upper] * length_m - origins[:, lower]
        assert np.linalg.norm(gaps, axis=2).max() < 0.03
        bends = way * np.vecdot(np.cross(ups[:, upper], ups[:, lower]), sides[:, upper])
        assert bends.min() > -0.1 and bends.max() > 0.3
