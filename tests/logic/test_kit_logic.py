"""The kit's rules by themselves. These need only numpy and pytest."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pytest

from constrictor_kit import compass, heat, spawns, zones
from constrictor_kit.accumulator import ShotBudget, Trigger
from constrictor_kit.arrays import UP
from constrictor_kit.clock import SAMPLES_TO_TRUST, ClockEstimate
from constrictor_kit.flight import plan_route
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import grid_over
from constrictor_kit.secret import secret_from_seed
from constrictor_kit.timed import Shrink, Travel

AREA = Circle(10, -20, 100)


class Phase(NamedTuple):
    radius_share: float
    wait_s: float = 2
    shrink_s: float = 3
    damage_per_s: float = 1


PHASES = [Phase(0.6), Phase(0.3), Phase(0)]


def circles(seed, placement="rim", ground=None):
    return zones.Nest.of(AREA, PHASES, placement).draw(ground, secret_from_seed(seed))


@pytest.mark.parametrize("seed", range(20))
def test_rim_circles_touch_and_disc_circles_lie_inside(seed):
    for outer, inner in pairwise(circles(seed)):
        assert outer.gap_to(inner) == pytest.approx(outer.radius_m - inner.radius_m)
    for outer, inner in pairwise(circles(seed, "disc")):
        assert outer.gap_to(inner) < outer.radius_m - inner.radius_m


@pytest.mark.parametrize("placement", ["rim", "disc"])
def test_a_zone_finds_a_single_cell_of_ground(placement):
    ground = grid_over(AREA)
    with pytest.raises(zones.ZoneError, match="no standable ground"):
        circles(1, placement, grid_over(AREA))
    ground.heights_m[20, 50] = 0
    for seed in range(5):
        assert ground.holds(*circles(seed, placement, ground)[-1][:2])


def test_each_phase_is_announced_only_as_the_last_ends():
    plan = zones.schedule(PHASES, circles(1), start_us=1000)
    assert [(each.start_us, each.end_us) for each in plan[:2]] == [
        (2_001_000, 5_001_000),
        (7_001_000, 10_001_000),
    ]
    (run := zones.ZoneRun()).begin(plan, 0)
    announced = [list(run.announce(now_us)) for now_us in (0, 5_000_999, 5_001_000, 10**12, 10**13)]
    assert announced == [[plan[0]], [], [plan[1]], [plan[2]], []]
    assert plan[0].at(3_501_000).radius_m == pytest.approx(80)


@pytest.mark.parametrize(
    ("radius_m", "phases", "said"),
    [
        (0, PHASES, "radius_m must be above 0"),
        (9, [], "no phases"),
        (9, [Phase(0.5), None], "phases[1] is empty"),
        (9, [Phase(0.5), Phase(0.7)], "phases[1].radius_share: 0.7 does not shrink the circle"),
        (9, [Phase(0), Phase(0)], "remove this phase"),
        (9, [Phase(0.5, wait_s=-1)], "phases[0].wait_s must be 0 or more"),
        (9, [Phase(math.nan)], "phases[0].radius_share must be"),
    ],
)
def test_each_mistake_in_a_zone_is_named(radius_m, phases, said):
    assert zones.find_mistakes(9, PHASES) == []
    (mistake,) = zones.find_mistakes(radius_m, phases)
    assert said in mistake


def test_announcements_survive_being_sent_as_numbers():
    shrink = zones.schedule(PHASES, circles(1), 2**50)[1]
    route = plan_route(AREA, 50, 20, 2**50, np.random.default_rng(1))
    assert Shrink.from_numbers(shrink.as_numbers()) == shrink
    assert Travel.from_numbers(route.as_numbers()) == route


@pytest.mark.parametrize("seed", range(10))
def test_a_route_crosses_the_circle_at_its_speed(seed):
    route = plan_route(AREA, 50, 20, 0, np.random.default_rng(seed))
    assert AREA.contains(np.array([route.origin, route.target])).all()
    assert math.dist(route.origin, route.target) > AREA.radius_m
    assert math.dist(route.at(0), route.at(1_000_000)) == pytest.approx(20)
    assert math.hypot(*route.velocity()) == pytest.approx(20)


def test_the_heat_map_is_hottest_where_most_points_are():
    grid = grid_over(AREA)
    density = heat.density(grid, np.array([(60, -70)] * 4 + [(-30, 10)]))
    x, _, z = grid.centres().reshape(-1, 3)[density.argmax()]
    assert (x, z) == pytest.approx((60, -70), abs=grid.cell_m)
    assert heat.colours(density)[..., 3][[0, -1], [0, -1]] == pytest.approx(0, abs=1e-6)
    assert heat.triangle_corners(2).tolist() == [0, 1, 2, 1, 3, 2]


class LowWall:
    """Blocks what crosses x = 10 below a height."""

    def __init__(self, height_m):
        self.height_m = height_m

    def are_clear(self, starts, ends):
        share = (10 - starts[:, 0]) / (ends[:, 0] - starts[:, 0])
        heights_m = starts[:, 1] + share * (ends[:, 1] - starts[:, 1])
        return (share < 0) | (share > 1) | (heights_m > self.height_m)


POINTS = np.array([(x, 0.0, 0.0) for x in (2, -90, 11, 30, 50)])


RULE = spawns.SpawnRule(100, enemy_distance_m=5, choices=2, eye_height_m=1.62, body_height_m=0.9)


def around(wall_m):
    feet = np.zeros((1, 3))
    return spawns.Surroundings(LowWall(wall_m), feet, feet + UP * 1.62, feet, None)


def test_the_farthest_hidden_points_beat_a_farther_seen_one():
    assert RULE.verdicts(POINTS, around(3)) == ["ruled_out", "seen", *["hidden"] * 3]
    best = RULE.shortlist(POINTS, around(3))
    assert (best.rows.tolist(), best.seen) == ([4, 3], False)
    random = np.random.default_rng(1)
    assert {RULE.choose(POINTS, around(3), random).row for _ in range(30)} == {3, 4}


def test_a_head_over_cover_is_seen_unless_it_is_too_far():
    best = RULE.shortlist(POINTS, around(1.4))
    assert (best.rows.tolist(), best.seen) == ([1], True)
    short_sighted = replace(RULE, visibility_m=40, choices=9)
    assert short_sighted.shortlist(POINTS, around(1.4)).rows.tolist() == [1, 4]


def test_points_near_an_enemy_are_used_only_in_a_crowd():
    wary, random = replace(RULE, enemy_distance_m=99), np.random.default_rng(1)
    assert wary.choose(POINTS, around(3), random) is None
    assert wary.choose(POINTS, around(3)._replace(is_crowded=True), random).row in (3, 4)


@pytest.mark.parametrize("fps", [2, 7, 30, 60, 144])
def test_no_frame_rate_changes_a_triggers_count(fps):
    trigger, limits_us = Trigger(), (70_000, 500_000)
    frames_us = [0, *[1e6 / fps] * (14 * fps)]
    assert sum(trigger.step(each, True, *limits_us) for each in frames_us) == 1 + 200


def test_tapping_is_no_faster_than_holding():
    trigger = Trigger()
    assert sum(trigger.step(10_000, n % 2 == 0, 200_000, 500_000) for n in range(1000)) == 50


def test_the_budget_passes_bunched_claims_and_holds_a_liar_to_the_rate():
    honest, liar, limits_us = ShotBudget(), ShotBudget(), (100_000, 500_000)
    delays_us = np.random.default_rng(1).integers(0, 450_000, 100)
    arrivals_us = np.maximum.accumulate(np.arange(100) * 100_000 + delays_us).tolist()
    assert sum(honest.allow(1, at, *limits_us) for at in arrivals_us) == 100
    assert sum(liar.allow(99, at, *limits_us) for at in range(0, 10_000_001, 10_000)) == 106


@pytest.mark.parametrize("seed", range(10))
def test_the_clock_is_found_through_jitter_and_slow_frames(seed):
    random, clock, offset_us, errors_us = np.random.default_rng(seed), ClockEstimate(24), 10**9, []
    for sent_us in range(0, 5_000_000, 16_667):
        up_us, down_us = (
            random.integers(80_000, 120_000, 2) + random.integers(0, 16_667, 2)
        ).tolist()
        stamp_us, now_us = sent_us + up_us + offset_us, sent_us + up_us + down_us
        clock.feed(now_us, stamp_us, stamp_us - sent_us, 16_667)
        clock.steer(sent_us + 200_000)
        errors_us += [abs(clock.now_us(0) - offset_us)] * clock.is_synced
    assert len(errors_us) == 300 - 23 and np.percentile(errors_us, 95) <= 6000


def errors_on_syncing_ms(our_fps, their_fps, up_jitter_us, down_jitter_us):
    """Each side reads and sends only as a frame starts, and answers are held as the node's are."""
    random, ours_us, theirs_us, errors_ms = (
        np.random.default_rng(0),
        1e6 / our_fps,
        1e6 / their_fps,
        [],
    )

    def next_frame(times_us, frame_us, start_us=0):
        return np.ceil((times_us - start_us) / frame_us) * frame_us + start_us

    for _ in range(100):
        clock, way_us = ClockEstimate(SAMPLES_TO_TRUST), random.uniform(70_000, 90_000)
        start_us, asked = random.uniform(0, theirs_us), np.arange(SAMPLES_TO_TRUST) * ours_us
        up, hold, down = random.random((3, len(asked))) * [
            [up_jitter_us],
            [ours_us],
            [down_jitter_us],
        ]
        heard = next_frame(asked + way_us + up, theirs_us, start_us)
        answered = next_frame(heard + hold, theirs_us, start_us)
        read = next_frame(answered + way_us + down, ours_us)
        for frame in (-2, -1):
            clock.steer(round(frame * ours_us))
        for stamps_us in np.rint([read, answered, heard - asked]).astype(int).T.tolist():
            clock.feed(*stamps_us, round(theirs_us))
        clock.steer(0)
        assert clock.is_synced
        errors_ms.append(abs(clock.now_us(0)) / 1000)
    return errors_ms


@pytest.mark.parametrize("fps", [(60, 60), (30, 60), (60, 30), (120, 60), (144, 60), (57, 60)])
def test_frames_that_keep_in_step_do_not_pull_the_clock_aside(fps):
    assert max(errors_on_syncing_ms(*fps, 40_000, 40_000)) <= 6


def test_nor_does_jitter_in_one_direction_when_they_are_out_of_step():
    assert np.percentile(errors_on_syncing_ms(57, 60, 40_000, 0), 95) <= 6


def test_a_marker_off_the_compass_waits_at_the_nearer_end():
    offsets = [compass.strip_offset(350, bearing, 120, 600) for bearing in (350, 20, 160, 180)]
    assert offsets == [300, 450, 600, 0]
