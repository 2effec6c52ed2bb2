"""Bots in squads, with tiers and prizes, and minding their lives in a royale."""

import dataclasses

import numpy as np
import pytest

from constrictor.match import loot, respawn
from constrictor.shared import body
from constrictor.shared.commands import JUMP
from constrictor.shared.entities import Entity
from constrictor.shared.events import Exploded, ItemMoved, Revived, Spawned
from constrictor.shared.items import PRIZE
from constrictor.shared.timed import Flight
from constrictor.testing.box_world import flat_layout
from constrictor.world.layout import Volume
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink
from support.bot_sandbox import BotSandbox
from support.sandbox import Sandbox

HERE, AWAY = (0, 0, 0), (280, 0, 0)
SQUAD = {"royale": {"squad_size": 4}, "health": {"revive_s": 1.5}}


def test_a_bot_trades_up_a_tier_and_not_down():
    game = BotSandbox(HERE, AWAY, loadout=("rifle", "shotgun", "sniper"))
    game.bodies["tiers"][0] = 2
    loot.lay_fresh(game.state, np.array([0, 0, -2.0]), "shotgun", 1)
    loot.lay_fresh(game.state, np.array([4, 0, -4.0]), "rifle", 4)
    game.until(lambda: game.happened(ItemMoved), 3)
    assert game.bodies["tiers"][0].tolist() == [4, 2, 2]


def test_a_bot_leaves_its_way_to_the_hill_for_a_prize():
    game = BotSandbox(HERE, AWAY, mode="hill", layout=flat_layout(300, hills=[(0, 0, -90, 5)]))
    row = loot.lay_fresh(game.state, np.array([15.0, 0, 5]), "armour")
    game.state.entities[PRIZE, row] = Entity(PRIZE, (15, 0, 5), label="armour")
    game.until(lambda: game.bodies["armour"][0] == 100, 4)


def test_one_bot_revives_while_the_other_keeps_its_weapon_up():
    places = HERE, (12, 0, 0), (4, 0, 0), AWAY
    game = BotSandbox(*places, bots=(0, 1), parties=["a", "a", "a", "b"], rules=SQUAD)
    game.bodies["stance"][2] = body.DOWNED
    game.until(lambda: game.happened(Revived), 4)
    assert game.happened(Revived) == [Revived(2, 0)] and 3 < game.gap_m(1, (4, 0, 0)) < 10


def test_a_pinged_spot_is_held():
    game = BotSandbox(
        HERE, (-60, 0, 0), AWAY, parties=["a", "a", "b"], rules=SQUAD, layout=flat_layout(40)
    )
    game.bodies["stance"][2] = body.IN_PLANE
    game.run(0.3)
    game.bot_controller.ping([0, 1], (8, 0, 0))
    game.run(5)
    assert game.gap_m(0, (8, 0, 0)) < 8 and game.bodies["crouched"][0]


def test_a_bot_lands_beside_its_human_teammate():
    game = BotSandbox(
        HERE, HERE, AWAY, parties=["a", "a", "b"], rules=SQUAD, layout=flat_layout(100)
    )
    game.bodies["position"][:2], game.bodies["stance"][:2] = (
        ((0, 50, 0), (10, 50, 0)),
        body.SKYDIVING,
    )
    game.bodies["grounded"][:2], game.bodies["stance"][2] = False, body.IN_PLANE
    game.hold(1, forward=0.5)
    game.until(lambda: (game.bodies["stance"][:2] == body.ON_FOOT).all(), 9)
    assert game.bodies["position"][1, 2] < -30 and game.gap_m(0, game.bodies["position"][1]) < 30


@pytest.mark.parametrize(("pitch_rad", "opens"), [(0, False), (-1.2, False), (0, True)])
def test_a_bot_falls_from_the_plane_as_its_human_teammate_does(pitch_rad, opens):
    game = BotSandbox(
        HERE, HERE, AWAY, parties=["a", "a", "b"], rules=SQUAD, layout=flat_layout(300)
    )
    game.state.flight = Flight(game.state.now_us, 10**8, (0, 110, 100), (0, 110, -200))
    game.bodies["stance"][:3] = body.IN_PLANE
    game.run(1.1)
    game.tap(1, JUMP)
    game.run(0.1)
    game.tap(1, JUMP * opens)
    game.hold(1, forward=1, pitch_rad=pitch_rad)
    game.until(lambda: game.bodies["stance"][1] == body.ON_FOOT, 20)
    game.hold(1)
    game.until(lambda: game.bodies["stance"][0] == body.ON_FOOT, 5)
    assert game.gap_m(0, game.bodies["position"][1]) < 30


@pytest.mark.parametrize(("mode", "survives"), [("royale", True), ("deathmatch", False)])
def test_only_in_a_royale_is_a_distant_fight_broken_off(mode, survives):
    game = BotSandbox(HERE, (0, 0, -24), mode=mode)
    game.until(lambda: game.bodies["health"][1] < 100, 3)
    game.run(3)
    assert (game.state.deaths[1] == 0) == survives


def test_a_bot_starts_no_fight_until_the_last_small_circle_has_closed():
    game = BotSandbox(HERE, (0, 0, -14), rules={"weapons": {"rifle": {"damage": 0.01}}})
    game.step()  # The first phase is announced, and the next is far off.
    game.state.zone = Shrink(
        game.state.now_us, 2 * 10**6, 4, Circle(0, -7, 40), Circle(0, -7, 16), 0
    )
    game.run(1.8)
    assert not game.bodies["shots"][0]
    game.until(lambda: game.bodies["shots"][0], 25)


def test_a_launch_pad_is_taken_if_it_throws_the_right_way():
    pad = Volume("launch", (6, 0, -8), 1.5, 1, velocity=(0, 12, -12))
    layout = dataclasses.replace(flat_layout(300, hills=[(0, 0, -200, 5)]), volumes=(pad,))
    game = BotSandbox(HERE, AWAY, mode="hill", layout=layout)
    game.until(lambda: game.bodies["launched"][0], 2.5)


@pytest.mark.parametrize(("height_m", "climbs"), [(1.9, True), (2.6, False)])
def test_a_wall_is_mantled_if_it_is_low_and_the_path_goes_round(height_m, climbs):
    wall, hill = ((-9, 0, -8), (9, height_m, -7)), (0, 0, -16, 2)
    game = BotSandbox(HERE, AWAY, mode="hill", boxes=[wall], layout=flat_layout(300, hills=[hill]))
    detour = (10, 0, -6), (10, 0, -9)
    game.state.world.find_path = lambda start, goal: np.array([start, *detour, goal])
    tasks = set()
    game.until(lambda: tasks.add(int(game.bodies["task"][0])) or game.gap_m(0, hill[:3]) < 2, 7)
    assert (body.CLIMBING in tasks) == climbs


def test_a_bot_lobs_a_frag_at_an_enemy_who_stands_still_in_view():
    game = BotSandbox(HERE, (0, 0, -18), rules={"weapons": {"rifle": {"damage": 0.01}}})
    game.bodies["frags"][0] = 1
    game.until(lambda: game.happened(Exploded), 5)
    assert game.bodies["health"][1] < 60 and game.bodies["health"][0] == 100


@pytest.mark.parametrize("has_cover", [True, False])
def test_a_second_life_starts_in_the_next_circle_unless_all_of_that_is_in_sight(has_cover):
    boxes = [((-60, 0, -60), (60, 9, -59))] * has_cover
    game = Sandbox(HERE, HERE, boxes=boxes, layout=flat_layout(400))
    state = game.state
    state.zone = Shrink(10**9, 1, 0, Circle(0, 0, 400), Circle(0, -110, 40), 1)
    state.bodies["stance"][1], state.deaths[1], state.spawn_tick[1] = body.DEAD, 1, state.tick
    respawn.spawn_the_due(state, lambda _: (), respawn.PureRespawner(state))
    (spawned,) = (event for event in state.events if isinstance(event, Spawned))
    assert (state.zone.target.contains(np.array(spawned.position)), spawned.seen) == (
        has_cover,
        False,
    )
