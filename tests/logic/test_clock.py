import functools
from dataclasses import replace

import numpy as np
import pytest

from constrictor.core.ticks import tick_at, tick_start_us
from constrictor.testing.box_world import flat_layout
from constrictor_kit.bad_link import BAD_LINK, Conditions
from constrictor_kit.clock import ClockEstimate
from constrictor_kit.timed import Shrink, unwrap
from support.memory_game import MemoryGame

HOUR_US = 3_600_000_000


def test_ticks_and_times_invert_each_other():
    ticks = np.arange(2**32 - 500, 2**32 + 500)
    assert (tick_at(tick_start_us(ticks)) == ticks).all()
    assert (tick_at(tick_start_us(ticks) - 1) == ticks - 1).all()
    assert [unwrap(65_535, 16, 131_080), unwrap(3, 16, 131_070)] == [131_071, 131_075]


def follow(seconds, local_at, delay_us):
    """Yield the true and the shown time, thirty times a second."""
    clock = ClockEstimate()
    for now_us in range(0, seconds * 1_000_000, 33_333):
        local_us, up_us = local_at(now_us), delay_us()
        clock.feed(local_us, now_us - delay_us(), now_us - local_at(now_us - up_us), 33_333)
        clock.steer(local_us)
        yield now_us, clock.now_us(local_us)


def test_a_fast_clock_gathers_no_error_and_never_runs_backwards():
    random = np.random.default_rng(1)
    delays = iter(random.integers(80_000, 120_000, 80_000).tolist())
    times = follow(1200, lambda now_us: round(now_us * 1.001) - HOUR_US, lambda: next(delays))
    true_us, shown_us = np.array(list(times)).T
    assert (np.diff(shown_us) > 0).all()
    assert np.abs(shown_us - true_us)[150:].max() < 6_000


def test_round_trips_of_zero_give_the_exact_time():
    assert all(true == shown for true, shown in follow(2, lambda now: now + HOUR_US, lambda: 0))


@pytest.mark.parametrize("leap_us", [HOUR_US // 9, -HOUR_US // 9, 400_000, -400_000])
def test_a_clock_that_is_set_is_followed_at_once(leap_us):
    times = follow(6, lambda now_us: now_us + leap_us * (now_us > 5_000_000), lambda: 50_000)
    assert all(abs(true - shown) < 1_000 for true, shown in times if true > 5_200_000)


@pytest.mark.parametrize("fps", [5, 60])
def test_on_the_bad_link_the_clock_is_within_ten_milliseconds(fps):
    game, errors_us = MemoryGame(min_players=9), []
    client = game.join(link=BAD_LINK, fps=fps)
    game.run(5)
    client.after_frame = lambda: errors_us.append(abs(client.view.now_us - game.now_us))
    game.run(20)
    assert np.percentile(errors_us, 95) < 10_000


@pytest.mark.parametrize("fps", [13, 30, 60, 144])
def test_on_the_bad_link_no_phase_of_the_frames_pulls_the_clock_aside(fps):
    """Frames in step keep their phase against the server's ticks, but for a drift of 100 ppm."""
    game, errors_us = MemoryGame(min_players=9), []
    clients = [
        game.join(f"P{n}", BAD_LINK, fps, clock_rate=1 + (n % 3 - 1) * 1e-4) for n in range(6)
    ]
    for number, client in enumerate(clients):
        client.next_frame_us += client.frame_us * (number + 0.5) / len(clients)
    game.run(5)
    for _ in range(40):
        game.run(0.2)
        errors_us.append([client.clock.now_us(client.local_us) - game.now_us for client in clients])
    assert (np.percentile(np.abs(errors_us), 95, axis=0) <= 2_500).sum() >= 5


def test_packets_that_reach_the_server_together_each_have_their_delay_told():
    game, uplinks_us = MemoryGame(min_players=9), []
    client = game.join(link=Conditions(round_trip_ms=200, jitter_ms=20), fps=60)
    game.run(3)
    feed = client.clock.feed
    client.clock.feed = lambda *stamps: (uplinks_us.append(stamps[2]), feed(*stamps))
    game.run(10)
    assert len(uplinks_us) > 290 and uplinks_us.count(None) <= 3


def test_jitter_that_spans_four_frames_in_step_is_not_taken_for_stragglers():
    """Both ways have the same mean delay, but one's median falls on a low step of the grid."""
    downs, ups = np.repeat(range(4), (3, 13, 9, 5)), np.repeat(range(3), (9, 12, 9)) + 16 / 30
    clock, frame_us = ClockEstimate(), 16_667
    for frame in range(1, 900):
        local_us = frame * frame_us
        down_us, up_us = (round((5 + way[frame % 30]) * frame_us) for way in (downs, ups))
        clock.feed(local_us, local_us - down_us, up_us, frame_us)
        clock.steer(local_us)
    assert abs(clock.now_us(local_us) - local_us) < 300


def test_on_a_steady_link_a_slow_clients_long_waits_do_not_unsettle_its_clock():
    random, frame_us, errors_us = np.random.default_rng(0), 77_000, []
    for _ in range(40):
        clock = ClockEstimate()
        for local_us in range(frame_us, 130 * frame_us, frame_us):
            down_us, up_us = (100_000 + random.integers(0, (frame_us, 16_667))).tolist()
            clock.feed(local_us, local_us - down_us, up_us, 16_667)
            clock.steer(local_us)
        errors_us.append(abs(clock.now_us(local_us) - local_us))
    assert np.median(errors_us) < 450


def test_a_reading_is_never_taken_back_without_a_jump():
    random, clock, readings = np.random.default_rng(0), ClockEstimate(10), []
    for local_us in np.cumsum(random.integers(1, 30_000, 600)).tolist():
        down_us, up_us = random.integers(0, 90_000, 2).tolist()
        readings.append((clock.jumps, clock.now_us(local_us)))
        clock.feed(local_us, local_us - HOUR_US - down_us, up_us - HOUR_US, 16_667)
        readings.append((clock.jumps, clock.now_us(local_us)))
        clock.steer(local_us)
        readings.append((clock.jumps, clock.now_us(local_us)))
    assert readings == sorted(readings)
    assert clock.jumps == 2, "at the first stamp, and on syncing"


def test_the_clock_stands_still_while_the_server_is_paused():
    game = MemoryGame(min_players=9)
    client = game.join()
    game.run(1)
    game.host.pause.set(True)
    game.run_until(lambda: client.session.is_paused, 1)
    paused_us = client.clock.now_us(client.local_us)
    game.run(1)
    assert client.clock.now_us(client.local_us) == paused_us
    game.host.pause.set(False)
    game.run(1)
    assert client.clock.is_synced
    assert client.clock.now_us(client.local_us) == pytest.approx(game.server_us, abs=17_000)


@pytest.mark.parametrize("event", ["pause", "welcome"])
def test_a_delay_that_was_measured_before_the_servers_clock_may_have_skipped_is_not_told(event):
    game = MemoryGame(min_players=9)
    client = game.join()
    game.run(1)
    ((_, connection),) = game.host.slots.connected()
    connection.uplinks_us.extend([connection.heard_us - client.local_us + 900_000] * 4)
    if event == "pause":
        game.host.pause.set(True)
        game.host.pause.set(False)
    else:
        game.host.reconfigure(replace(game.config, mode="practice"))
    told_us, feed = [], client.clock.feed
    client.clock.feed = lambda *stamps: (told_us.append(stamps[2]), feed(*stamps))
    game.run(1)
    assert np.ptp([uplink_us for uplink_us in told_us if uplink_us is not None]) < 40_000


def test_a_late_joiner_an_hour_off_draws_the_same_zone():
    phases = [
        {"radius_share": 0.5, "wait_s": 0, "shrink_s": 12, "damage_per_s": 0},
        {"radius_share": 0, "wait_s": 9, "shrink_s": 9, "damage_per_s": 9},
    ]
    game = MemoryGame(
        {"zone": {"phases": phases, "small_match_pace": 1}}, layout=flat_layout(28), min_players=2
    )
    game.start(2, fps=2)
    (shrink,) = game.logged(Shrink)
    game.run(4 - (game.now_us - shrink.start_us) / 1e6)
    late = game.join("Late", link=Conditions(200), clock_offset_us=-HOUR_US)
    game.run(2)
    assert late.view.circle.radius_m == pytest.approx(21, abs=0.25)
    assert late.view.circle.gap_to(shrink.at(game.now_us)) < 0.25


@functools.cache
def match_from(start_tick):
    game = MemoryGame(mode="deathmatch", bots=3, start_us=tick_start_us(start_tick))
    client = game.join(link=Conditions(100), pilot="auto")
    game.run(4)
    assert game.state.bodies["shots"].any()
    return game.state.bodies.tobytes(), client.session.prediction.corrections


@pytest.mark.parametrize("start_ms", [2**31 - 2_000, 2**32 - 2_000])
def test_a_long_running_server_plays_the_same_match(start_ms):
    assert match_from(tick_at(start_ms * 1000) // 60 * 60) == match_from(0)
