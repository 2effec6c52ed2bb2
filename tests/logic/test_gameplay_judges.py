"""The judges in the gameplay benchmarks notice the faults that they look for."""

import math

import numpy as np
import pytest

from benchmarks.bots import stuck_seconds
from benchmarks.walks import faults_between, is_trapped
from constrictor.config.rules_file import make_rules
from constrictor.shared import body
from constrictor.shared.mover import Course
from constrictor.testing.box_world import BoxWorld
from constrictor_kit.geometry import Circle


def standing_at(*places):
    bodies = np.zeros(len(places), body.BODY)
    bodies["stance"], bodies["position"] = body.ON_FOOT, places
    return bodies


def test_standing_still_and_dithering_are_stuck_but_walking_and_fighting_are_not():
    places, idle, seconds = np.zeros((21, 4, 3)), np.ones((21, 4), bool), np.arange(21)
    places[:, 1, 0], places[:, 2, 0], idle[::3, 3] = seconds % 2 * 4, seconds * 2, False
    assert stuck_seconds(places, idle).sum(axis=0).tolist() == [20, 20, 0, 0]


def test_each_fault_of_a_walk_is_noticed():
    world, before = BoxWorld([((1, 0, -9), (1.1, 3, 9))]), standing_at(*[(0, 0, 0)] * 4)
    after = standing_at((0.1, 0, 0), (2, 0, 0), (0.8, 0, 0), (0, -9, 0))
    found = faults_between(before, after, world, -5)
    assert {fault: rows.nonzero()[0].tolist() for fault, rows in found.items()} == {
        "passed through": [1, 3],
        "sank in": [2, 3],
        "fell out": [3],
    }


@pytest.mark.parametrize(("depth_m", "trapped"), [(1, False), (2, False), (2.6, True)])
def test_a_pit_is_a_trap_if_it_cannot_be_jumped_or_mantled_out_of(depth_m, trapped):
    sides = [((x, 0, -9), (x * 9, depth_m, 9)) for x in (-1, 1)]
    ends = [((-9, 0, z), (9, depth_m, z * 9)) for z in (-1, 1)]
    terrain = Course(BoxWorld(sides + ends), Circle(0, 0, 9), -math.inf)
    assert is_trapped(standing_at((0, 0, 0)), terrain, make_rules().movement) == trapped
