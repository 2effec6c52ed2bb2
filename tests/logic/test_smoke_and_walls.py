"""Smoke flows round what is small, and walls hold it."""

import numpy as np
import pytest

from constrictor.match import grenades as live_grenades
from constrictor.server.replication.smoke_screen import screened_pairs
from constrictor.shared import body, smoke
from constrictor.shared.entities import Entity
from constrictor.testing.box_world import BoxWorld
from support.sandbox import Sandbox

LATER_US = 5_000_000
THIN_M = 0.01


def room(half_m, height_m):
    """Four walls and a ceiling, each a centimetre thick."""
    near, far = half_m, half_m + THIN_M
    return [
        *(((side * near, 0, -far), (side * far, height_m, far)) for side in (-1, 1)),
        *(((-far, 0, side * near), (far, height_m, side * far)) for side in (-1, 1)),
        ((-far, height_m, -far), (far, height_m + THIN_M, far)),
    ]


def hides(world, cloud, starts, ends):
    clouds = smoke.clouds_of(world, [cloud], LATER_US)
    return smoke.are_obscured(clouds, np.array(starts, float), np.array(ends, float))


@pytest.mark.parametrize("radius_m", [5.5, 20])
@pytest.mark.parametrize("centre", [(0, 1, 0), (2.9, 2.8, -2.9), (-1, 0.1, 2.5)])
def test_a_sealed_room_holds_all_of_its_smoke(centre, radius_m):
    world, cloud = BoxWorld(room(3, 3)), Entity(smoke.KIND, centre, radius_m=radius_m)
    for axis, outside_m in ((0, 3.02), (0, -3.02), (1, 3.02), (2, 3.02), (2, -3.02)):
        starts, ends = np.random.default_rng(1).uniform(-6, 6, (2, 200, 3))
        starts[:, axis] = ends[:, axis] = outside_m
        assert not hides(world, cloud, starts, ends).any()
    assert hides(world, cloud, [(-2.5, 1.6, 2.5)], [(2.5, 1.6, -2.5)]).all()


def test_smoke_comes_out_of_a_doorway_and_not_through_the_wall_beside_it():
    world = BoxWorld([((-9, 0, 1), (-1, 9, 1.1)), ((1, 0, 1), (9, 9, 1.1))])
    cloud = Entity(smoke.KIND, (0, 1, -1), radius_m=8)
    across, beside = [(-9, 1.6, 3), (9, 1.6, 3)], [(3, 1.6, 1.5), (9, 1.6, 1.5)]
    assert hides(world, cloud, *zip(across, beside, strict=True)).tolist() == [True, False]


@pytest.mark.parametrize(
    "box",
    [
        pytest.param(((0.1, 0, -0.75), (1.6, 1.5, 0.75)), id="crate"),
        pytest.param(((0.1, 0, -0.3), (0.7, 9, 0.3)), id="trunk"),
        pytest.param(((0.1, 0, -9), (0.4, 0.3, 9)), id="kerb"),
        pytest.param(((0.1, 0, -9), (0.4, 1.2, 9)), id="low wall"),
    ],
)
def test_smoke_that_lands_against_something_small_hides_beyond_it_too(box):
    starts = np.array([(x, y, -9) for x in (2, 3, 4) for y in (0.9, 1.6)])
    cloud = Entity(smoke.KIND, (0, 1, 0), radius_m=5.5)
    assert hides(BoxWorld([box]), cloud, starts, starts * (1, 1, -1)).all()


@pytest.mark.parametrize("gap_m", [0.01, 1, 2, 4])
def test_a_wall_with_no_roof_keeps_smoke_from_those_behind_it(gap_m):
    world = BoxWorld([((gap_m, 0, -20), (gap_m + THIN_M, 2.5, 20))])
    starts = np.array([(gap_m + x, 1.6, -9) for x in (0.02, 0.5, 1, 3)])
    cloud = Entity(smoke.KIND, (0, 1, 0), radius_m=5.5)
    assert not hides(world, cloud, starts, starts * (1, 1, -1)).any()


def test_smoke_lies_on_the_ground():
    starts = np.array([(x, 0.02, -9) for x in np.linspace(-5, 5, 21)])
    cloud = Entity(smoke.KIND, (0, 1, 0), radius_m=5.5)
    assert hides(BoxWorld(), cloud, starts, starts * (1, 1, -1)).all()


def test_in_the_open_a_cloud_hides_alike_from_every_side():
    angles = np.linspace(0, np.pi, 40)
    ways = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    cloud = Entity(smoke.KIND, (0, 1, 0), radius_m=5.5)
    for aside_m, is_hidden in ((0, True), (5.2, True), (5.45, False)):
        middles = np.cross(ways, (0, aside_m, 0)) + np.array([0, 1.07, 0])
        hidden = hides(BoxWorld(), cloud, middles - 20 * ways, middles + 20 * ways)
        assert (hidden == is_hidden).all()


@pytest.mark.parametrize(("boxes", "is_withheld"), [([], True), (room(2, 3), False)])
def test_fog_of_war_withholds_nobody_for_smoke_behind_a_wall(boxes, is_withheld):
    game = Sandbox((-8, 0, 3), (8, 0, 3), boxes=boxes)
    game.state.entities.add(Entity(smoke.KIND, (0, 1, 0), radius_m=5.5))
    known = np.zeros((len(game.bodies),) * 2, bool)
    known[0, 1] = known[1, 0] = True
    screened = screened_pairs(game.state, known, np.zeros(len(known)))
    assert (screened is not None and screened[0, 1]) == is_withheld


def test_a_cloud_does_not_start_above_a_low_ceiling():
    game = Sandbox((0, -1, 0), (50, 0, 0), boxes=room(1, 0.9))
    thrower = body.copy_of(game.bodies[0])[0]
    thrower["supply"] = body.SMOKE
    game.move(0, (9, 0, 9))
    live_grenades.throw(game.state, 0, thrower)
    game.until(lambda: any(e.kind == smoke.KIND for e in game.state.entities.values()), 3)
    (cloud,) = game.state.entities.values()
    assert 0 < cloud.position[1] < 0.9
