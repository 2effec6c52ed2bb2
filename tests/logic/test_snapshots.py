"""What goes into snapshots when there is too much to tell, and what a client makes of them."""

import numpy as np
import pytest

from constrictor.client.remote_players import RemotePlayers
from constrictor.config.rules_file import make_rules
from constrictor.core.ticks import tick_start_us
from constrictor.match.state import State
from constrictor.server.replication.fog_of_war import FogOfWar
from constrictor.server.replication.snapshots import Snapshots
from constrictor.shared import body
from constrictor.shared.events import Damaged, Shots
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor.wire import packets
from constrictor.wire.grid import Grid

GRID = Grid(flat_layout(300))


def line_up(count, friends):
    """Stand players 1 m apart. The first knows of the next `friends`, and of nobody else."""
    state = State(make_rules({}), flat_layout(300), BoxWorld(), bytes(16), 100)
    state.teams[:count] = np.arange(count) > friends
    state.bodies["stance"][:count], state.bodies["position"][:count, 0] = body.ON_FOOT, range(count)
    return state, Snapshots(GRID)


def first_gets(state, snapshots):
    state.tick += 2
    first = np.array([0])
    (data,) = snapshots.build([(state.tick, 7, 0, None)], first, first, state, FogOfWar())
    return packets.decode_snapshot(data)


def test_the_far_come_at_half_rate_and_nobody_is_starved():
    state, snapshots = line_up(61, friends=60)
    sent = [first_gets(state, snapshots).poses["player"].tolist() for _ in range(3)]
    assert sent == [[*range(1, 61)], [*range(1, 41)], [*range(1, 61)]]
    state, snapshots = line_up(250, friends=249)
    sent = [first_gets(state, snapshots).poses["player"].tolist() for _ in range(6)]
    assert {len(players) for players in sent} == {packets.POSES_PER_PACKET_MAX}
    assert set().union(*sent[:3]) == set().union(*sent[3:]) == set(range(1, 250))


@pytest.mark.parametrize(("hits", "seen", "hidden"), [(0, 8, 2), (5, 8, 1), (20, 0, 0)])
def test_hits_come_first_and_then_the_nearest_shots(hits, seen, hidden):
    state, snapshots = line_up(30, friends=12)
    shooters = np.arange(30)[::-1]
    snapshots.effects.note(Shots(shooters, shooters % 5 + 1, np.zeros((30, 3))))
    for _ in range(hits):
        snapshots.effects.note(Damaged(20, 0, "rifle", 9, headshot=False))
    effects = first_gets(state, snapshots).effects[["kind", "player", "detail"]].tolist()
    assert effects == [
        *[(packets.HIT, 20, 9)] * min(hits, packets.EFFECTS_PER_PACKET_MAX),
        *((packets.SHOT, player, player % 5 + 1) for player in range(1, 1 + seen)),
        *((packets.HIDDEN_SHOT, packets.NO_PLAYER, p % 5 + 1) for p in range(13, 13 + hidden)),
    ]


def test_a_body_is_sent_in_every_third_snapshot_and_at_once_when_it_is_hurt():
    (state, snapshots), sent = line_up(2, 0), []
    for number in range(7):
        if number == 4:
            snapshots.note(Damaged(0, 1, "rifle", 10.0, False))
        sent.append(first_gets(state, snapshots).body is not None)
        snapshots.forget()
    assert np.flatnonzero(sent).tolist() == [0, 3, 4, 6]


def test_a_shot_that_leaves_the_grid_keeps_its_direction():
    starts, ends = np.array([[300.0, 10, 0]] * 2), np.array([[500.0, 10, 100], [310, 12, 5]])
    edge_m = GRID.step_m * 32767
    expected = np.array([[edge_m, 10, (edge_m - 300) / 2], ends[1]])
    assert GRID.unpack(GRID.pack_line(starts, ends)) == pytest.approx(expected, abs=0.02)


def test_nobody_is_known_before_the_first_snapshot():
    assert len(RemotePlayers(GRID).at(tick_start_us(500))) == 0


def test_the_dead_vanish_when_they_are_drawn_dying_and_return_without_sliding():
    others, bodies = RemotePlayers(GRID), np.zeros(1, body.BODY)
    for tick, east_m, life in ((100, 0, 0), (102, 2, 0), (104, 4, 0), (120, 90, 1), (122, 92, 1)):
        bodies["position"][0, 0], bodies["life"], bodies["stance"] = east_m, life, body.ON_FOOT
        if tick == 120:
            others.bury(0, 105)
            drawn = [others.at(tick_start_us(at))["position"][:, 0] for at in (101, 106)]
            assert drawn[0] == pytest.approx([1], abs=0.02) and not len(drawn[1])
        others.add(tick, packets.poses_of(bodies, np.zeros(1, bool), GRID))
    for at, east_m in ((118, 90), (121, 91)):
        (avatar,) = others.at(tick_start_us(at))
        assert (avatar["position"][0], avatar["stance"]) == pytest.approx((east_m, 4), abs=0.02)


@pytest.mark.parametrize("stance", body.LANDED)
def test_a_pose_says_who_swims_and_who_is_protected(stance):
    bodies, others = np.zeros(4, body.BODY), RemotePlayers(GRID)
    bodies["stance"], bodies["swimming"], bodies["task"] = stance, [0, 1, 0, 1], body.CLIMBING
    others.add(0, packets.poses_of(bodies, np.array([0, 0, 1, 1], bool), GRID))
    seen = others.at(0)[["stance", "task", "protected", "swimming"]].tolist()
    assert seen == [(stance, body.CLIMBING, safe, wet) for safe in (0, 1) for wet in (0, 1)]
