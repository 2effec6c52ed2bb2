"""The kit's nodes in a new project, from GDScript and from Python, alone and over a bad link."""

import json
import math
import re
from contextlib import ExitStack
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.lossy_proxy import LossyProxy
from constrictor_kit.bad_link import BAD_LINK, Conditions
from support.binding import EDITOR_CHECKS, engine
from support.kit import assert_each_passed, assert_tests_pass, physics_settings, project_with_checks
from support.processes import until

SAMPLES = 400
SAMPLE_SPAN_MAX_S = 0.001
"""A sample that took longer to read was interrupted, so its moment is unknown."""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return project_with_checks(tmp_path_factory)


@pytest.fixture(scope="module", params=["gd", "py"])
def seen(project, request):
    with engine(project, "--script", f"res://checks/drive.{request.param}") as game:
        found = json.loads(game.wait_for_output("^seen (.*)")[1])
        assert game.wait() == 0
    return found


def test_alone_the_clock_is_the_engines_own(seen):
    assert seen["clock"] == sorted(seen["clock"])


def test_a_fed_clock_follows_its_stamps(seen):
    offset_s, round_trip_s = seen["fed"]
    assert not seen["fed_before"]
    assert round_trip_s >= 0.0199
    assert offset_s == pytest.approx(1000.02 - round_trip_s / 2, abs=0.05)


def test_the_zone_nests_its_circles_and_closes_on_the_ground(seen):
    assert seen["phases"] == [0, 1, 2, 0]
    assert seen["circles"][3] == seen["circles"][0], "a seed repeats its circles"
    assert seen["contains"] == [True, False]
    circles = [[0, 0, 100], *seen["circles"][:3]]
    assert [circle[2] for circle in circles] == [100, 50, 20, 0]
    for outer, inner in pairwise(circles):
        assert math.dist(outer[:2], inner[:2]) <= outer[2] - inner[2] + 1e-3
    assert circles[-1][:2] == pytest.approx([-40, 30], abs=8)
    assert seen["after_stop"] == [False, -1, [0, 0, 100]]


def test_the_zone_hurts_its_group_by_the_time_spent_outside(seen):
    hurt = seen["hurt"]
    assert set(hurt) == {"Inside", "Outside"}
    assert hurt["Inside"] <= hurt["Outside"]
    assert 8 <= hurt["Outside"] <= 10 * seen["zone_s"]


def test_the_route_carries_its_children_across_the_zone(seen):
    (start, velocity, forward), (end, progress, is_flying) = seen["route"], seen["arrival"]
    assert (start[1], end[1], progress, is_flying) == (60, 60, 1, False)
    assert math.hypot(end[0], end[2]) == pytest.approx(80, abs=0.01)
    assert velocity == pytest.approx(np.multiply(forward, 500), abs=0.1)
    assert np.subtract(end, start) == pytest.approx(
        np.multiply(forward, math.dist(end, start)), abs=0.1
    )


def test_the_wall_ring_and_tint_follow_their_zone(seen):
    assert seen["looks"] == [True, 100, pytest.approx(seen["circles"][0])]


def test_the_picker_hides_behind_walls_and_not_behind_players(seen):
    assert seen["verdicts"] == ["ruled_out", "seen", "hidden", "hidden", "ruled_out"]
    assert seen["picked"] == "40"
    assert seen["picks"] == [None, ["40", False], ["-60", True], ["40", False]]


def test_the_timer_keeps_the_remainder_and_limits_claims(seen):
    assert seen["shots"] == [1, 2, 3, 2, 3, 0]
    assert seen["fired"] == [2, 3, 2, 3]
    assert seen["allowed"] == [0, 0, 3, 0]


def test_the_compass_places_a_marker_by_its_bearing(seen):
    assert seen["compass"] == pytest.approx([60, 450], abs=0.01)


def test_the_editor_lists_warns_and_previews(project, subtests):
    with engine(project, *EDITOR_CHECKS, "editor") as editor:
        assert editor.wait(250) == 0
    assert_each_passed(editor, project / "editor/nodes.py", subtests)


@pytest.mark.parametrize(
    ("physics", "is_threaded", "ticks_per_s"),
    [("Jolt Physics", True, 240), ("GodotPhysics3D", True, 30), ("GodotPhysics3D", False, 60)],
)
def test_the_nodes_work_in_any_project(project, physics, is_threaded, ticks_per_s):
    settings = {
        "3d/physics_engine": physics,
        "3d/run_on_separate_thread": is_threaded,
        "common/physics_interpolation": is_threaded,
        "common/physics_ticks_per_second": ticks_per_s,
    }
    real_ticks = "-o", "godot_simulated_ticks=false"
    with physics_settings(project, settings):
        assert_tests_pass(project, "situations.py", *real_ticks, pace=("--max-fps", 120))


def samples(game):
    """Rows of the wall clock's time, the clock's, the circle and the route's position."""
    rows = np.array([json.loads(row) for row in re.findall(r"^sample (.*\])", game.output, re.M)])
    rows = rows[rows[:, 1] - rows[:, 0] < SAMPLE_SPAN_MAX_S]
    return np.column_stack([rows[:, :2].mean(axis=1), rows[:, 2:]])


@pytest.mark.alone
@pytest.mark.parametrize(
    ("link", "fps"), [(BAD_LINK, 60), (Conditions(200), 13)], ids=["bad link", "slow client"]
)
def test_a_late_joiner_agrees_with_the_host(project, link, fps):
    with ExitStack() as stack:
        host = stack.enter_context(engine(project, "--script", "res://checks/host.py"))
        port = int(host.wait_for_output(r"^late on port (\d+)")[1])
        proxy = stack.enter_context(LossyProxy(port, link))
        arguments = "--script", "res://checks/guest.gd", "--", proxy.address.partition(":")[2], fps
        guest = stack.enter_context(engine(project, *arguments))
        until(lambda: guest.output.count("sample") >= SAMPLES, "the guest's samples", 60)
        believed = samples(guest)
        until(lambda: samples(host)[-1, 0] > believed[-1, 0], "the host to catch up")
        truth = samples(host)
        print("restart", file=host.process.stdin, flush=True)
        assert guest.wait() == 0

    errors = believed - np.column_stack(
        [np.interp(believed[:, 0], truth[:, 0], c) for c in truth.T]
    )
    clock_ms = 1000 * np.percentile(np.abs(errors[:, 1]), 95)
    circle_m = (np.hypot(errors[:, 2], errors[:, 3]) + np.abs(errors[:, 4])).max()
    route_m = np.linalg.norm(errors[:, 5:], axis=1).max()
    print(f"clock p95 {clock_ms:.2f} ms, circle {circle_m:.3f} m, route {route_m:.3f} m")
    assert len(believed) > SAMPLES / 2 and np.ptp(believed[:, 4]) > 20
    assert clock_ms <= 6 and circle_m <= 0.25 and route_m <= 0.25
    assert re.findall(r"^phase (\d)", guest.output, re.M) == ["1", "0", "1", "2"]
    assert 0.16 <= float(guest.wait_for_output(r"^round trip (.*)")[1]) <= 0.3
    assert float(guest.wait_for_output(r"^alone (.*)")[1]) == pytest.approx(0, abs=0.05)
