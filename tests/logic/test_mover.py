import math

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.shared import body, body_size
from constrictor.shared.commands import COMMAND, CROUCH, FIRE, JUMP, SPRINT
from constrictor.shared.events import Damaged
from constrictor.shared.mover import Course, move
from constrictor.shared.timed import Flight
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor_kit.geometry import Circle
from support.sandbox import EAST, Sandbox


def walker(*boxes, start=(0, 0, 0), buttons=0, **options):
    game = Sandbox(start, (-90, 0, 90), boxes=boxes, **options)
    game.hold(0, buttons, forward=1, yaw_rad=EAST)
    return game


def block(height_m, x=2, low=0):
    return (x, low, -50), (x + 50, height_m, 50)


@pytest.mark.parametrize(
    ("buttons", "speed"), [(0, 4.8), (SPRINT, 7.2), (CROUCH | SPRINT, 2.4), (SPRINT | FIRE, 4.8)]
)
def test_speeds_are_the_same_on_a_diagonal(buttons, speed):
    game = walker()
    game.hold(0, buttons, right=1)
    game.run(1)
    assert np.linalg.norm(game.bodies["velocity"][0]) == pytest.approx(speed)


@pytest.mark.parametrize(
    ("height_m", "jumps", "climbs"),
    [(0.39, False, True), (0.5, False, False), (1.1, True, True), (2.5, True, False)],
)
def test_steps_are_walked_and_ledges_jumped(height_m, jumps, climbs):
    game = walker(block(height_m))
    game.run(1)
    game.tap(0, JUMP * jumps)
    game.run(1.5)
    x, y, _ = game.bodies["position"][0]
    assert (x > 3, y) == (climbs, pytest.approx(height_m * climbs, abs=1e-4))


def test_stairs_are_run_up_and_down_without_leaving_the_ground():
    game = walker(*(block(0.25 * n, x=1 + 0.3 * n) for n in range(1, 13)), buttons=SPRINT)
    for forward, height_m in ((1, 3), (-1, 0)):
        game.hold(0, SPRINT, forward=forward)
        for _ in range(120 if forward > 0 else 240):
            game.step()
            assert game.bodies["grounded"][0]
        assert game.bodies["position"][0, 1] == pytest.approx(height_m, abs=1e-4)


def test_a_wall_is_slid_along():
    game = walker(block(3))
    game.hold(0, right=1)
    game.run(2)
    x, _, z = game.bodies["position"][0]
    assert x == pytest.approx(2 - body_size.RADIUS_M, abs=0.01)
    assert z > 6


def test_a_low_roof_needs_a_crouch_and_keeps_it():
    game = walker(block(3, low=1.4))
    game.run(1)
    assert game.bodies["position"][0, 0] < 2
    game.hold(0, CROUCH)
    game.run(1)
    game.hold(0)
    game.run(0.5)
    assert game.bodies["position"][0, 0] > 3
    assert game.bodies["crouched"][0]


@pytest.mark.parametrize(("height_m", "health"), [(4, 100), (8, 56), (16, 0)])
def test_falls_hurt_by_landing_speed(height_m, health):
    game = walker(start=(0, height_m, 0))
    game.run(2)
    assert game.bodies["health"][0] == pytest.approx(health, abs=3)


def test_deep_water_is_swum_unarmed_and_breaks_a_fall():
    game = walker(start=(0, 40, 0), layout=flat_layout(300, water_level_m=5))
    game.run(3)
    game.hold(0, FIRE)
    game.run(1)
    one = game.bodies[0]
    assert (one["swimming"], one["shots"], one["health"]) == (True, 0, 100)
    assert one["position"][1] == pytest.approx(5 - body_size.SWIM_DEPTH_M)


def test_nobody_leaves_the_play_area():
    game = walker(start=(298, 0, 0))
    game.run(2)
    assert game.bodies["position"][0, 0] == pytest.approx(300 - body_size.RADIUS_M)


def test_players_ease_out_of_each_other():
    game = Sandbox((0, 0, 0), (0, 0, 0))
    game.run(2)
    assert math.dist(*game.bodies["position"][:2]) > 0.5


def test_everyone_gets_from_the_plane_to_the_ground_unhurt():
    game = Sandbox(parties=["", ""], rules={"royale": {"plane": True}}, layout=flat_layout(150))
    game.tap(0, JUMP)
    assert game.bodies["stance"][0] == body.IN_PLANE
    game.run(2)
    (flight,) = game.happened(Flight)
    assert game.bodies["position"][1] == pytest.approx(flight.at(game.state.now_us))
    game.tap(0, JUMP)
    game.hold(0, forward=1, pitch_rad=-1.5)
    stances = []
    for _ in range(50):
        game.run(0.5)
        stances.append(tuple(game.bodies["stance"][:2].tolist()))
    assert stances[0] == (body.SKYDIVING, body.IN_PLANE)
    assert (body.ON_FOOT, body.PARACHUTING) in stances
    assert stances[-1] == (body.ON_FOOT, body.ON_FOOT)
    assert not game.happened(Damaged)


def test_a_crowd_in_clutter_stays_out_of_solids_and_each_moves_as_if_alone():
    random, rules, count = np.random.default_rng(5), make_rules().movement, 40
    corners = random.uniform((-9, 0, -9), (9, 2.5, 9), (45, 3))
    world = BoxWorld([(low, low + random.uniform(0.05, 2.5, 3)) for low in corners])
    terrain = Course(world, Circle(0, 0, 10), -math.inf)
    crowd, commands = np.zeros(count, body.BODY), np.zeros(count, COMMAND)
    crowd["stance"], crowd["position"] = (
        body.ON_FOOT,
        random.uniform((-6, 6, -6), (6, 7, 6), (count, 3)),
    )
    loner = crowd[7:8].copy()
    for tick in range(500):
        if tick % 20 == 0:
            commands["yaw"], commands["forward"] = random.integers(2**16, size=count), 127
            commands["buttons"] = random.choice([SPRINT, CROUCH, SPRINT | JUMP], count)
        move(crowd, commands, terrain, rules)
        move(loner, commands[7:8], terrain, rules)
        heights_m = body.heights_m(crowd["crouched"])
        centres = crowd["position"] + np.outer((heights_m + body_size.STEP_M) / 2, (0, 1, 0))
        assert (
            world.touch_capsules(
                centres, heights_m - body_size.STEP_M, body_size.RADIUS_M
            ).depth_m.max()
            < 0.03
        )
    assert loner.tobytes() == crowd[7:8].tobytes()
