"""Frags bounce and burst, and smoke hides from every kind of eye."""

import math

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.match import respawn
from constrictor.shared import body, grenades, smoke
from constrictor.shared.commands import CROUCH, FIRE, FRAG, SMOKE, Intent
from constrictor.shared.entities import Entity
from constrictor.shared.events import Damaged, Exploded, Shots, Thrown
from constrictor.testing import flat_layout
from constrictor.testing.box_world import BoxWorld
from constrictor.wire import packets
from support.bot_sandbox import BotSandbox
from support.memory_game import MemoryGame
from support.properties import given, st
from support.sandbox import Sandbox

HERE, FAR = (0, 0, 0), (200, 0, 0)
RULES = make_rules().grenades


def lob(game, button=FRAG, **aim):
    game.bodies["frags"][0] = game.bodies["smokes"][0] = 1
    game.hold(0, button, **aim)
    game.run(0.5)
    foretold = grenades.flight(
        grenades.throw_of(game.bodies[0], RULES), RULES.fuse_s, game.state.world
    )
    assert (game.bodies["task"][0], game.happened(Thrown)) == (body.THROWING, [])
    game.hold(0)
    game.run(RULES.fuse_s + 0.1)
    return grenades.end_of(foretold, RULES.fuse_s)


def cloud(state, place):
    state.entities.add(Entity(smoke.KIND, place, radius_m=5, end_us=state.now_us + 9_000_000))


def test_a_frag_bounces_off_a_wall_to_where_the_arc_said_and_hurts_its_thrower():
    game = Sandbox(HERE, FAR, boxes=[((-9, 0, -4), (9, 9, -3.9))])
    end = lob(game)
    (bang,) = game.happened(Exploded)
    assert bang.position == pytest.approx(end) and end[2] > -2
    assert [(hit.player, hit.by, hit.cause) for hit in game.happened(Damaged)] == [
        (0, None, "frag")
    ]
    assert (game.bodies["frags"][0], game.bodies["smokes"][0], game.happened(Shots)) == (0, 1, [])


def test_a_wall_shields_from_a_blast_that_hurts_someone_as_near_in_the_open():
    z = lob(Sandbox(HERE, FAR))[2]
    game = Sandbox(HERE, (3, 0, z), (-3, 0, z), boxes=[((1.5, 0, z - 4), (1.7, 3, z + 4))])
    lob(game)
    (hit,) = game.happened(Damaged)
    assert (hit.player, hit.by, hit.amount) == (2, 0, pytest.approx(57, abs=2))


def test_a_change_of_weapon_puts_a_grenade_away():
    game = Sandbox(HERE, FAR)
    game.bodies["frags"][0] = 1
    game.hold(0, FRAG)
    game.run(0.5)
    game.tap(0, FRAG, slot=2)
    game.run(1)
    assert (game.bodies["frags"][0], game.happened(Thrown)) == (1, [])


ROOM = [((-3, 0, -3), (-2.98, 3, 3)), ((2.98, 0, -3), (3, 3, 3)), ((-3, 2.98, -3), (3, 3, 3))]
ROOM += [((-3, 0, -3), (3, 3, -2.98)), ((-3, 0, 2.98), (3, 3, 3))]


@given(st.integers(0, 360), st.integers(-89, 89), st.integers(-260, 260))
def test_no_throw_leaves_a_closed_room(yaw_deg, pitch_deg, x_cm):
    yaw, pitch, x = math.radians(yaw_deg), math.radians(pitch_deg), x_cm / 100
    way = np.array(
        [math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)]
    )
    legs = grenades.flight(grenades.Leg(0, np.array([x, 1.6, x]), way * 50), 10, BoxWorld(ROOM))
    end = grenades.end_of(legs, 10)
    assert np.abs(end[::2]).max() < 2.98 and 0 <= end[1] < 2.98


def test_smoke_grows_where_it_rests_and_hides_a_spawn_point():
    game = Sandbox(HERE, FAR)
    behind = np.array([0.0, 0, -60])
    is_seen = respawn.PureRespawner(game.state).is_seen
    assert is_seen(behind, respawn.surroundings(game.state, 1, game.state.world))
    end = lob(game, SMOKE)
    game.run(1)
    (screen,) = game.state.entities.values()
    assert screen.position[::2] == pytest.approx(end[::2])
    assert not is_seen(behind, respawn.surroundings(game.state, 1, game.state.world))
    assert not game.happened(Damaged)


@pytest.mark.parametrize(("z", "x", "hidden"), [(20, 0, True), (20, 4.95, False), (-3.1, 0, False)])
def test_a_line_is_hidden_by_two_metres_of_smoke(z, x, hidden):
    line = np.array([[x, 0, -20.0]]), np.array([[x, 0, z]])
    unheld = smoke.Spread(np.zeros((1, 3)), np.zeros((1, 6, smoke.SIDE, smoke.SIDE)))
    cloud = smoke.Cloud(np.zeros(3), 5.0, unheld)
    assert smoke.are_obscured([cloud], *line).tolist() == [hidden]


def test_a_client_is_sent_nothing_of_an_enemy_behind_smoke_until_it_thins():
    game = MemoryGame(min_players=2)
    ann, bob = game.start()
    ann.body["position"], bob.body["position"] = (0, 0, 15), (0, 0, -15)
    game.run(1.2)
    assert ann.view.locate(bob.player)
    cloud(game.state, (0, 1, 0))
    game.run(0.2)
    told = set()
    see = ann.view.see
    ann.view.see = lambda snapshot: (
        told.update(snapshot.poses["player"], snapshot.effects["player"]),
        see(snapshot),
    )
    bob.pilot.intent = Intent(FIRE, yaw_rad=1.0)
    game.run(1.5)
    assert told == {packets.NO_PLAYER}
    game.state.entities.clear()
    game.run(0.2)
    assert bob.player in told


def test_a_bot_holds_its_fire_at_someone_behind_smoke():
    game = BotSandbox(HERE, (0, 0, -14), mode="hill")
    cloud(game.state, (0, 1, -7))
    game.run(0.7)
    assert not game.sight.sees[0, 1] and not game.bodies["shots"][0]
    game.state.entities.clear()
    game.until(lambda: game.sight.sees[0, 1], 1)


def test_a_bot_throws_a_frag_at_an_enemy_who_has_gone_to_ground():
    game = BotSandbox(
        HERE,
        (0, 0, -26),
        boxes=[((-30, 0, -24), (30, 1.45, -23.7))],
        rules={"weapons": {"rifle": {"damage": 0.01}}},
    )
    game.bodies["frags"][0] = 1
    game.until(lambda: game.bodies["shots"][0], 2)
    game.hold(1, CROUCH)
    game.until(lambda: game.happened(Thrown), 4)
    game.until(lambda: game.happened(Exploded), 3)
    assert math.dist(game.happened(Exploded)[0].position, (0, 0, -26)) < RULES.frag_radius_m


def test_a_bot_leaves_even_the_hill_to_run_from_a_frag():
    game = BotSandbox(HERE, FAR, mode="hill", layout=flat_layout(300, hills=[(0, 0, 0, 3)]))
    game.run(1)
    assert game.gap_m(0, HERE) < 1
    frag = Entity(grenades.FRAG_KIND, (0, 0.1, -1), display="object", audience="in_sight")
    game.state.entities.add(frag)
    game.until(lambda: game.bodies["position"][0, 2] > 4, 2)
