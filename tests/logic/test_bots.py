"""Each thing that bots do, played out in a world of boxes."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from constrictor.bots.map_queries import MapQueries
from constrictor.bots.path_follower import PathFollower
from constrictor.bots.sightings import Gun
from constrictor.bots.skill import SKILLS
from constrictor.bots.standard.gear import GearValues
from constrictor.config.rules_file import make_rules
from constrictor.server.bot_senses import noises_of
from constrictor.shared import body
from constrictor.shared.commands import FIRE
from constrictor.shared.events import Damaged, Revived, Shots
from constrictor.shared.timed import Airdrop, OpenHill
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink
from support.bot_sandbox import BotSandbox

HERE, AHEAD, BEHIND, AWAY = (0, 0, 0), (0, 0, -20), (0, 0, 20), (280, 0, 0)
WALL_AHEAD = (-40, 0, -8), (40, 4, -7)
DUOS = {"rules": {"royale": {"squad_size": 2}}, "parties": ["a", "a", "b"]}


def shots(game):
    return int(game.bodies["shots"][0])


@pytest.mark.parametrize("skill", ["easy", "hard"])
def test_the_first_shot_takes_a_reaction_time(skill):
    game, reaction_s = BotSandbox(HERE, (0, 0, -8), skill=skill), SKILLS[skill].reaction_s
    assert game.until(lambda: shots(game), reaction_s + 1) > reaction_s


def test_an_enemy_behind_is_unnoticed_until_it_fires():
    game = BotSandbox(HERE, BEHIND, mode="hill", layout=flat_layout(300, hills=[(0, 0, -90, 5)]))
    game.run(1)
    assert not shots(game)
    game.tap(1, FIRE)
    game.until(lambda: shots(game), 2)


def test_what_is_behind_a_wall_changes_nothing():
    alone, spied_on = (BotSandbox(HERE, at, boxes=[WALL_AHEAD]) for at in (AWAY, (0, 0, -10)))
    spied_on.lay("armour", (1, 0, -9), 100)
    for game in (alone, spied_on):
        game.run(0.7)
    assert alone.commands == spied_on.commands


def test_gunfire_is_placed_no_better_than_a_client_is_told():
    game = BotSandbox(HERE, (25, 0, 1), (35, 0, 11))
    volley = Shots(np.array([1, 2]), np.array([1, 1]), np.zeros((2, 3)))
    assert [noise.place for noise in noises_of([volley], game.state)] == [(30, 6, 6)] * 2


def test_an_unarmed_bot_fetches_a_weapon_and_leaves_what_it_has_no_use_for():
    game = BotSandbox(HERE, AWAY, loadout=())
    game.lay("ammo", (2, 0, 0))
    game.lay("smg", (-4, 0, -4), 32)
    game.until(lambda: game.bodies["weapons"][0].any(), 3)
    assert game.lying()["kind"].tolist() == [game.state.armoury.ammo]


@pytest.mark.parametrize(
    ("distance_m", "best"), [(3, "shotgun"), (14, "smg"), (40, "rifle"), (120, "sniper")]
)
def test_each_weapon_has_a_range_at_which_it_is_chosen(distance_m, best):
    gear = GearValues(make_rules())
    for other in make_rules().weapons.keys() - {"machine_gun"}:
        me = SimpleNamespace(guns=(Gun(other, 1, 5, 0), Gun(best, 1, 5, 0), None), slot=2)
        assert me.guns[gear.best_slot(me, distance_m)].name == best


def test_a_lull_is_used_to_heal_and_to_reload_every_weapon():
    brisk = {"health": {"medkit_s": 0.3}, "weapons": {"smg": {"reload_s": 0.3}}}
    game = BotSandbox(HERE, AWAY, loadout=("rifle", "smg"), rules=brisk)
    one = game.bodies[0]
    one["health"], one["medkits"], one["loaded"][1] = 30, 1, 3
    game.until(lambda: (one["health"], one["loaded"][1]) == (90, 32), 3)


def test_a_wounded_bot_breaks_off_to_heal_behind_cover():
    shelter = (2, 0, -1.7), (14, 3, -1.5)
    game = BotSandbox(HERE, AHEAD, boxes=[shelter], layout=flat_layout(40))
    one = game.bodies[0]
    one["health"], one["medkits"] = 30, 1
    game.until(lambda: one["task"] == body.HEALING and one["crouched"], 4)
    assert not game.sight.sees[0, 1]


def test_strafing_stops_short_of_a_ledge():
    plank = (-1.2, 0, -30), (1.2, 9, 5)
    endless = {"mode": "deathmatch", "rules": {"health": {"refill": True}}}
    game = BotSandbox((0, 9, 0), (0, 9, -12), boxes=[plank], **endless)
    game.until(lambda: shots(game), 2)
    game.run(1.5)
    assert game.bodies["position"][0, 1] == 9


def test_the_zone_is_left_for_while_there_is_still_time_to_walk():
    rules, place = make_rules(), np.array([400.0, 0, 0])
    zone = Shrink(100_000_000, 20_000_000, 0, Circle(0, 0, 500), Circle(0, 0, 100), 1)
    spare_s = MapQueries(rules, flat_layout(), BoxWorld()).spare_s(place, zone, 0)
    assert 20 < spare_s < 120 - 300 / rules.movement.walk_m_per_s


def test_a_bot_outruns_the_zone():
    phases = [{"radius_share": 0.3, "wait_s": 1, "shrink_s": 3, "damage_per_s": 5}]
    phases += [{"radius_share": 0, "wait_s": 60, "shrink_s": 1, "damage_per_s": 5}]
    rules = {"zone": {"phases": phases, "small_match_pace": 1}}
    game = BotSandbox(HERE, AWAY, rules=rules, layout=flat_layout(30))
    game.bodies["stance"][1] = body.IN_PLANE
    game.step()
    assert not game.state.zone.target.contains(game.bodies["position"][0])
    game.until(lambda: game.state.zone.target.contains(game.bodies["position"][0]), 3)
    assert not game.happened(Damaged)


def test_a_downed_teammate_is_revived():
    rules = {**DUOS["rules"], "health": {"revive_s": 0.4}}
    game = BotSandbox(HERE, (5, 0, 0), AWAY, parties=DUOS["parties"], rules=rules)
    game.bodies["stance"][1] = body.DOWNED
    game.until(lambda: game.happened(Revived), 3)


def test_a_bot_follows_its_human_teammate_and_answers_a_ping():
    game = BotSandbox(HERE, (-60, 0, 0), AWAY, **DUOS)
    game.until(lambda: game.gap_m(0, (-60, 0, 0)) < 57, 1.5)
    game.bot_controller.ping([0, 1], (0, 0, 40))
    game.until(lambda: game.gap_m(0, (0, 0, 40)) < 37, 1.5)


def test_an_armed_bot_makes_for_an_airdrop():
    game = BotSandbox(HERE, AWAY)
    game.state.airdrops.append(Airdrop(0, 25_000_000, (0, 99, 50), (0, 0, 50)))
    game.until(lambda: game.gap_m(0, (0, 0, 50)) < 47, 1.5)
    game.until(lambda: game.gap_m(0, (0, 0, 50)) < 7, 8)


def test_the_hill_is_taken_and_left_early_for_the_next():
    game = BotSandbox(HERE, AWAY, mode="hill", layout=flat_layout(300, hills=[(6, 0, 0, 3)]))
    game.until(lambda: game.state.hill_holder == game.state.teams[0], 2)
    closing = OpenHill(game.state.now_us, 4_000_000, (6, 0, 0), 3)
    game.state.hills[:] = closing, OpenHill(closing.end_us, 60_000_000, (-50, 0, 0), 3)
    game.until(lambda: game.bodies["position"][0, 0] < 2, 2)


def test_a_bot_jumps_when_its_human_teammate_does():
    rules = {"royale": {"squad_size": 2, "plane": True}}
    game = BotSandbox(parties=DUOS["parties"], rules=rules)
    game.run(1.3)
    assert game.bodies["stance"][0] == body.IN_PLANE
    game.bodies["stance"][1] = body.SKYDIVING
    game.until(lambda: game.bodies["stance"][0] == body.SKYDIVING, 0.5)


def test_a_walker_who_gets_nowhere_dodges_and_then_gives_up():
    route, feet = PathFollower(None, np.random.default_rng(0)), np.zeros(3)
    route.head_for((9.0, 0, 0), feet)
    me = SimpleNamespace(position=feet, task="idle")
    jumps = [route.check_stuck(me, tick) for tick in range(0, 105, 15)]
    assert (sum(jumps), route.status) == (3, "blocked")
    assert math.dist(route.waypoint, feet) == pytest.approx(2)
