"""Nothing passes through the map at any legal speed, and no trick takes back a fall."""

import dataclasses
import math

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.shared import body, grenades, mover, steering
from constrictor.shared.commands import COMMAND, CROUCH, JUMP, Intent
from constrictor.shared.events import Casualty
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor.world.layout import LAUNCH_LEVEL_MAX_M_PER_S, LAUNCH_UP_MAX_M_PER_S, Volume
from constrictor.world.queries import Contacts, RayHits
from constrictor_kit.geometry import Circle
from support.sandbox import Sandbox

MOVEMENT = make_rules().movement
CRATE = ((-2, 0, -5), (2, 1, -1))


class Sheets:
    """Endless planes through the origin that have no thickness, and block from both sides."""

    def __init__(self, *normals):
        self.normals = np.array(normals) / np.linalg.norm(normals, axis=1, keepdims=True)

    def cast_rays(self, starts, ends):
        before, after = starts @ self.normals.T, ends @ self.normals.T
        fractions = np.divide(before, before - after, np.ones_like(after), where=before * after < 0)
        first = np.arange(len(starts)), fractions.argmin(axis=1)
        sides = np.sign(before[first]) * (fractions[first] < 1)
        return RayHits(fractions[first], self.normals[first[1]] * sides[:, None])

    def are_clear(self, starts, ends):
        return self.cast_rays(starts, ends).fraction == 1

    def touch_capsules(self, centres, heights_m, radius_m):
        gaps = centres @ self.normals.T
        depths = radius_m + np.outer(heights_m / 2 - radius_m, abs(self.normals[:, 1])) - abs(gaps)
        deepest = np.arange(len(centres)), depths.argmax(axis=1)
        sides = np.sign(gaps[deepest]) * (depths[deepest] > 0)
        return Contacts(depths[deepest].clip(0), self.normals[deepest[1]] * sides[:, None])


def throw(world, places, velocity, ticks, buttons=0, stance=body.ON_FOOT, **intent):
    """Return the bodies, and the hardest landing of each."""
    bodies, terrain = np.zeros(len(places), body.BODY), mover.Course(world, Circle(0, 0, 99), -99)
    bodies["position"], bodies["velocity"], bodies["stance"] = places, velocity, stance
    bodies["buttons"] = buttons  # Held, and never newly pressed.
    command = Intent(buttons=buttons, **intent).command().tobytes()
    commands = np.frombuffer(command * len(bodies), COMMAND)
    landings = [mover.move(bodies, commands, terrain, MOVEMENT) for _ in range(ticks)]
    return bodies, np.max(landings, axis=0)


@pytest.mark.parametrize(
    ("buttons", "stance"), [(0, body.ON_FOOT), (CROUCH, body.ON_FOOT), (0, body.DOWNED)]
)
@pytest.mark.parametrize(
    ("normals", "velocity"),
    [
        pytest.param([(0, -1, 0)], (0, LAUNCH_UP_MAX_M_PER_S, 0), id="ceiling"),
        pytest.param(
            [(-3, -5, 0)], (LAUNCH_LEVEL_MAX_M_PER_S, LAUNCH_UP_MAX_M_PER_S, 0), id="overhang"
        ),
        pytest.param([(-1, 0.9, 0)], (18, -steering.FALL_MAX_M_PER_S, 0), id="steep roof"),
        pytest.param([(-1, 0, 0)], (42, -steering.FALL_MAX_M_PER_S, 0), id="wall, off a slope"),
        pytest.param([(-1, 0.6, 0), (1, 0.6, 0)], (0, -steering.FALL_MAX_M_PER_S, 0), id="gutter"),
    ],
)
def test_the_fastest_body_stays_on_its_side_of_a_sheet(normals, velocity, buttons, stance):
    world = Sheets(*normals)
    places = np.outer(np.linspace(3, 3.9, 10), -np.array(velocity) / math.hypot(*velocity))
    bodies, _ = throw(world, places - (0, 1, 0), velocity, 12, buttons, stance)
    assert (body.chests(bodies) @ world.normals.T > 0).all()


def test_substeps_cover_the_whole_tick():
    bodies, _ = throw(BoxWorld(), [(0, 50, 0), (0, 50, 5)], [(0, -45, 0), (0, 0, 0)], 4)
    assert bodies["position"][:, 1] == pytest.approx([47, 50 - 10 * 20 / 3600], abs=1e-4)


@pytest.mark.parametrize("buttons", [0, JUMP, JUMP | CROUCH])
def test_a_fall_is_as_hard_beside_a_ledge_or_off_its_edge(buttons):
    places = [(0, 3, z) for z in np.linspace(-1.1, -0.4, 15)]
    _, landings = throw(BoxWorld([CRATE]), places, (0, -17, 0), 45, buttons, forward=bool(buttons))
    assert landings.min() >= 17


def test_a_fall_that_a_mod_stops_does_not_hurt():
    game = Sandbox((0, 30, 0), (50, 0, 0))
    game.bodies["velocity"][0], game.bodies["grounded"][0] = (0, -30, 0), False
    game.step(2)
    game.bodies["position"][0], game.bodies["velocity"][0] = (0, 0.1, 0), 0
    game.run(0.2)
    assert game.bodies["grounded"][0] and game.bodies["health"][0] == body.HEALTH_MAX


def test_a_short_drop_can_still_end_in_a_mantle():
    bodies, landings = throw(BoxWorld([CRATE]), [(0, 0.6, -0.6)], (0, -6, 0), 50, JUMP, forward=1)
    assert bodies["position"][0, 1] == pytest.approx(1) and not landings.any()


@pytest.mark.parametrize(("depth_m", "is_hurt"), [(0.7, True), (1.25, False)])
def test_only_water_that_is_swum_breaks_a_fall(depth_m, is_hurt):
    game = Sandbox((0, 3, 0), (50, 0, 0), layout=flat_layout(water_level_m=depth_m))
    game.bodies["velocity"][0], game.bodies["grounded"][0] = (0, -15, 0), False
    game.run(0.3)
    assert (game.bodies["health"][0] < body.HEALTH_MAX) == is_hurt


def test_no_fall_skips_a_thin_kill_volume():
    layout = dataclasses.replace(flat_layout(), volumes=(Volume("kill", (0, 20, 0), 50, 0.25),))
    game = Sandbox(*((2 * n, 21 + n / 10, 0) for n in range(8)), layout=layout, mode="deathmatch")
    game.bodies["velocity"][:8], game.bodies["grounded"][:8] = (0, -45, 0), False
    game.step(5)
    assert [death.cause for death in game.happened(Casualty)] == ["hazard"] * 8


def test_no_bounce_takes_a_grenade_out_of_a_narrow_corner():
    world = Sheets((0, 1, 0), (-0.1, -1, 0))
    for x in np.linspace(-3, -2, 20):
        leg = grenades.Leg(0, np.array([x, 0.1, 0]), np.array([50, x, 0]))
        assert (world.normals @ grenades.end_of(grenades.flight(leg, 1, world), 1) > 0).all()
