"""The mover on slopes, which a world of boxes has none of."""

import math

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.shared import body
from constrictor.shared.commands import JUMP, SPRINT, Intent
from constrictor.shared.mover import Course, move
from constrictor.world.queries import Contacts, RayHits
from constrictor_kit.arrays import dot
from constrictor_kit.geometry import Circle
from support.sandbox import EAST, WEST

MOVEMENT = make_rules().movement


class Planes:
    """Everything under any of these planes is solid. Each meets the origin, and rises eastward."""

    def __init__(self, *slopes_deg):
        angles = np.radians(slopes_deg)
        self.normals = np.stack([-np.sin(angles), np.cos(angles), 0 * angles], axis=1)

    def heights_m(self, points):
        return dot(points[:, None], self.normals)

    def cast_rays(self, starts, ends):
        first, last = self.heights_m(starts), self.heights_m(ends)
        crossed = (first >= 0) & (last < 0)
        shares = np.where(crossed, first / np.maximum(first - last, 1e-12), 1)
        fraction = shares.min(axis=1)
        return RayHits(fraction, self.normals[shares.argmin(axis=1)] * (fraction < 1)[:, None])

    def touch_capsules(self, centres, heights_m, radius_m):
        reach_m = radius_m + np.outer(heights_m / 2 - radius_m, self.normals[:, 1])
        depths = reach_m - self.heights_m(centres)
        depth = depths.max(axis=1).clip(0)
        return Contacts(depth, self.normals[depths.argmax(axis=1)] * (depth > 0)[:, None])


def track(world, start, *intents, ticks=60):
    """Return the body as it is after each tick, with the intents taken in turn."""
    one, terrain = np.zeros(1, body.BODY), Course(world, Circle(0, 0, 99), -math.inf)
    one["stance"], one["position"] = body.ON_FOOT, start
    states = []
    for tick in range(ticks):
        move(one, intents[tick % len(intents)].command(), terrain, MOVEMENT)
        states.append(one.copy())
    return np.concatenate(states)


@pytest.mark.parametrize("yaw_rad", [EAST, WEST, 0.3])
@pytest.mark.parametrize("slope_deg", [20, 46])
def test_a_walkable_slope_is_sprinted_over_without_leaving_it(slope_deg, yaw_rad):
    world = Planes(slope_deg)
    states = track(world, (0, 0, 0), Intent(SPRINT, forward=1, yaw_rad=yaw_rad))
    assert states["grounded"][3:].all()
    assert world.heights_m(states["position"][3:]) == pytest.approx(0, abs=1e-3)
    assert np.hypot(*states["position"][-1, ::2]) > 6


def test_nobody_slides_on_a_walkable_slope():
    assert track(Planes(46), (0, 0, 0), Intent())["position"][-1] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("slope_deg", [49, 60, 80])
@pytest.mark.parametrize("buttons", [SPRINT, SPRINT | JUMP])
def test_a_steep_slope_cannot_be_run_or_jumped_up(slope_deg, buttons):
    world, uphill = Planes(0, slope_deg), Intent(buttons, forward=1, yaw_rad=EAST)
    states = track(world, (-2, 0, 0), uphill, ticks=150)
    assert states["position"][states["grounded"], 1].max() < 0.5
    assert world.heights_m(states["position"]).min() > -0.3


def test_a_steep_slope_is_slid_down_to_its_foot():
    last = track(Planes(0, 60), (2, 4, 0), Intent(), ticks=120)[-1]
    assert last["grounded"]
    assert last["position"][1] == pytest.approx(0, abs=1e-3)


def test_a_steep_gully_holds_a_body_and_can_be_walked_along():
    world = Planes(60, -60)
    last = track(world, (0.3, 2, 0), Intent(forward=1), ticks=120)[-1]
    assert last["grounded"]
    assert last["position"][2] < -5
    assert last["position"][1] > -0.1
