"""Rarities, armour, the two heals and the arena's prizes."""

import tomllib
from collections import Counter

import numpy as np
import pytest

from constrictor.config.rules_file import as_toml, make_rules
from constrictor.match import loot
from constrictor.match.state import PendingDamage
from constrictor.shared import body
from constrictor.shared.commands import BANDAGE, DROP, FIRE, HEAL, USE
from constrictor.shared.events import Damaged, ItemMoved, Recap
from constrictor.shared.items import PRIZE
from constrictor.testing.box_world import flat_layout
from support.memory_game import MemoryGame
from support.sandbox import Sandbox

FAR = (90, 0, 90)
STOCKED = {"loot": {"filled_share": 1}}


def take(game, name, tier):
    loot.lay_fresh(game.state, np.array([1.0, 0, 0]), name, tier)
    game.aim(0, (1, 0, 0))
    game.tap(0, USE)


@pytest.mark.parametrize(("tier", "damage"), [(1, 17), (2, 18.36), (3, 19.72), (4, 21.25)])
def test_a_rarer_weapon_hits_harder_and_stays_rare_when_dropped(tier, damage):
    game = Sandbox((0, 0, 0), (0, 0, -9), loadout=())
    take(game, "rifle", tier)
    game.tap(0, DROP)
    game.tap(0, USE)
    assert [moved.tier for moved in game.happened(ItemMoved)] == [tier] * 3
    game.run(0.4)
    game.aim(0, (0, 1, -9))
    game.tap(0, FIRE)
    assert game.happened(Damaged)[0].amount == pytest.approx(damage)


def test_an_upgrade_takes_the_lesser_weapons_slot_and_loses_no_rounds():
    game = Sandbox((0, 0, 0), FAR, loadout=("pistol", "rifle"))
    take(game, "rifle", 3)
    assert game.bodies["tiers"][0].tolist() == [1, 3, 0]
    assert (game.bodies["reserve"][0, 1], game.lying()["reserve"].tolist()) == (150, [75])


def test_armour_holds_its_tiers_points_and_lesser_armour_patches_it():
    game = Sandbox((0, 0, 0), FAR)
    one = game.bodies[0]
    for tier, points in ((1, 50), (1, 50), (3, 100)):
        take(game, "armour", tier)
        assert (one["armour_tier"], one["armour"]) == (tier, points)
    one["armour"] = 20
    game.tap(0, USE)
    assert (one["armour_tier"], one["armour"], len(game.lying())) == (3, 70, 0)


def test_the_blow_that_uses_up_armour_breaks_it():
    game = Sandbox((0, 0, 0), FAR)
    take(game, "armour", 1)
    game.bodies["armour"][0] = 15
    for _ in range(3):
        game.state.pending_damage.append(PendingDamage(0, 1, "rifle", 20))
        game.step()
    assert [hit.broke_armour for hit in game.happened(Damaged)] == [False, True, False]
    assert game.bodies["armour_tier"][0] == 0


@pytest.mark.parametrize(
    ("button", "medkits", "seconds", "health"),
    [(BANDAGE, 1, 1, 35), (HEAL, 1, 3, 80), (HEAL, 0, 1, 35)],
)
def test_a_bandage_is_quick_and_a_medkit_slow(button, medkits, seconds, health):
    game = Sandbox((0, 0, 0), FAR)
    one = game.bodies[0]
    one["health"], one["medkits"], one["bandages"] = 20, medkits, 2
    game.tap(0, button)
    game.run(seconds - 0.1)
    assert one["health"] == 20
    game.run(0.1)
    assert (one["health"], one["medkits"] + one["bandages"]) == (health, medkits + 1)


def test_the_floor_has_every_tier_and_no_machine_gun_and_an_airdrop_has_the_best():
    game = Sandbox((0, 0, 0), FAR, rules=STOCKED, layout=flat_layout(300, loot=np.zeros((2000, 3))))
    state, names = game.state, game.state.armoury.item_names
    found = Counter(zip(map(names.__getitem__, state.items["kind"]), state.item_tiers, strict=True))
    assert {name for name, _ in found} == set(names) - {"machine_gun"}
    assert found["smg", 1] > found["smg", 2] > found["smg", 3] > found["smg", 4] > 0
    assert {tier for name, tier in found if name == "armour"} == {1, 2, 3}
    loot.unpack_airdrop(state, np.zeros(3))
    assert (names[state.items["kind"][2000]], *state.item_tiers[2000:2003]) == (
        "machine_gun",
        4,
        3,
        0,
    )


def test_a_prize_is_marked_until_it_is_taken():
    game = Sandbox((0, 0, 0), FAR, rules=STOCKED, mode="hill")
    prizes = {e.label: e for e in game.state.entities.values() if e.kind == PRIZE}
    assert set(prizes) == {"armour", "launcher", "marksman"}
    game.bodies["position"][0] = prizes["launcher"].position
    game.tap(0, USE)
    assert [(moved.item, moved.tier) for moved in game.happened(ItemMoved)] == [("launcher", 4)]
    assert len(game.state.entities) == 2


def test_a_client_is_told_tiers_and_only_the_fallen_how_they_fell():
    game = MemoryGame(min_players=3)
    ann, bob, cat = game.start(3)
    row = loot.lay_fresh(game.state, ann.body["position"] + (1, 0, 0), "sniper", 3)
    game.state.item_ticks[row] += 1
    game.run(0.5)
    assert (ann.view.items["kind"][row], ann.view.item_tiers[row]) == (5, 3)
    bob.body["position"] = ann.body["position"] + (30, 0, 40)
    bob.body["health"], bob.body["tiers"][0] = 11.5, 2
    game.state.pending_damage.append(PendingDamage(ann.player, bob.player, "rifle", 500))
    game.run(0.2)
    assert ann.view.recap == Recap(ann.player, 0, bob.player, "rifle", 2, 50.0, 12, 0)
    assert bob.view.recap is cat.view.recap is None
    assert ann.body["stance"] == body.DEAD


def test_printed_rules_keep_their_order():
    assert as_toml(make_rules(tomllib.loads(text := as_toml(make_rules())))) == text
