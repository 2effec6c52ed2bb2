"""A pause, on either side, uses up no time limit."""

from constrictor.client.reconnection import Reconnection
from constrictor.core.ticks import tick_start_us
from constrictor.server.pacing import TickPacer
from constrictor_kit.timed import SECOND_US
from support.memory_game import MemoryGame
from support.properties import given, st


@given(st.lists(st.tuples(st.integers(0, 60 * SECOND_US), st.booleans()), max_size=30))
def test_the_server_s_clock_never_runs_back_or_far_ahead_of_its_ticks(steps):
    pacer, local_us, before_us = TickPacer(777), 777, 0
    for gap_us, ticks in steps:
        local_us += gap_us
        now_us = pacer.now_us(local_us)
        assert before_us <= now_us <= tick_start_us(pacer.tick + 1) + SECOND_US
        pacer.tick, before_us = pacer.tick + ticks, now_us


def test_a_short_stall_is_made_up_and_a_long_one_skipped():
    assert TickPacer(0).now_us(900_000) == 900_000
    pacer = TickPacer(0)
    assert (pacer.wait_us(1000), pacer.now_us(5 * SECOND_US)) == (15_666, 16_666)


def test_only_a_tick_that_sends_no_snapshot_waits_for_the_next_and_only_on_a_light_server():
    pacer, waits = TickPacer(0), []
    for pacer.tick in range(4):
        waits.append((pacer.should_pair(tick_us=2000), pacer.should_pair(tick_us=9000)))
    assert waits == [(True, False), (False, False)] * 2
    assert pacer.wait_us(60_000, ticks=2) == tick_start_us(5) - 60_000


def test_a_game_takes_its_own_slot_from_a_connection_that_still_seems_alive():
    game = MemoryGame(min_players=2)
    first, _ = game.start(2)
    again = game.join("P0", tokens=(first.token,), resuming=True)
    game.run(0.2)
    assert (again.player, first.story) == (first.player, ["joined", "closed"])


def test_reconnecting_lasts_while_a_body_is_kept_unless_the_server_is_plainly_gone():
    attempts = Reconnection("", b"", 20, 0)
    assert [s for s in range(40) if not attempts.is_hopeless(s * SECOND_US)][-1] == 30
    attempts, verdicts = Reconnection("", b"", 20, 0), []
    for closed in (True, False, True, True):
        attempts.note_failure(port_was_closed=closed)
        verdicts.append(attempts.is_hopeless(0))
    assert verdicts == [False, False, False, True]
