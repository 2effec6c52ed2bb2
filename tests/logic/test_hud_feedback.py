"""What the HUD makes of loot, hits, deaths and squads."""

import numpy as np
import pytest

from constrictor.client.view import Effect
from constrictor.interface import advice, standings
from constrictor.interface.banner_timing import MOURNED_US, BannerTiming
from constrictor.interface.career import Summary, Tally
from constrictor.interface.damage_numbers import DamageTally
from constrictor.interface.grenade_aids import live_frags
from constrictor.interface.landmarks import landmarks, legend, stacked
from constrictor.interface.pickups import offer
from constrictor.interface.pings import ping_along
from constrictor.shared import body
from constrictor.shared.entities import Entity
from constrictor.wire import packets
from support.memory_game import MemoryGame

NORTH = np.array([0, 0, -1.0])


def show(view, name, tier, amount=1, place=(0, 0, 0)):
    view.items[0], view.item_tiers[0] = (
        (place, view.armoury.item_names.index(name), amount, 0),
        tier,
    )


def test_the_prompt_compares_an_item_with_what_is_carried():
    ann, _ = MemoryGame(min_players=2).start()
    view = ann.view
    show(view, "rifle", 3)
    assert offer(view, 0) == ("Upgrade to Epic rifle", "19.7 damage (+2.7)", 1)
    view.body["weapons"][2], view.body["tiers"][0] = 4, 4
    assert offer(view, 0) == ("Swap for Epic rifle", "19.7 damage (-1.5)", -1)
    show(view, "smg", 2)
    assert offer(view, 0).comparison.splitlines() == [
        "13 damage  ·  14/s  ·  15 m",
        "Your Legendary rifle: 21 damage  ·  8.3/s  ·  50 m",
    ]
    view.body["armour"], view.body["armour_tier"] = 40, 1
    show(view, "armour", 2, 75)
    assert offer(view, 0) == ("Rare armour", "75 armour (+35)", 1)


def test_a_burst_is_one_number_and_a_death_is_recapped_and_summed_up_once():
    game = MemoryGame(min_players=3)
    ann, bob, _ = game.start(3)
    tally, summaries = Tally(), []
    ann.after_frame = lambda: summaries.append(tally.watch(ann.view))
    bob.body["position"], bob.body["armour"] = ann.body["position"] + (0, 0, 25), 10
    game.hit(bob, ann, 17)
    game.hit(bob, ann, 34, headshot=True)
    numbers = DamageTally()
    for effect in (what for what in ann.events if isinstance(what, Effect)):
        numbers.hear(effect, ann.view)
    ((number, _),) = numbers.shown(ann.view.now_us)
    assert (number.amount, number.is_headshot, number.broke_armour) == (51, True, True)
    assert not numbers.shown(ann.view.now_us + 1_000_000)
    assert packets.ARMOUR_BROKEN in {what.kind for what in bob.events if isinstance(what, Effect)}
    game.hit(ann, bob, 500)
    assert advice.recap_line(ann.view) == "Common rifle from 25 m  ·  they had 59 health left"
    assert list(filter(None, summaries)) == [
        Summary(3, False, 0, 51, 1, 0, pytest.approx(1, abs=1))
    ]


def test_the_banner_of_the_dead_clears_and_comes_back_once_their_squad_is_placed():
    game = MemoryGame({"royale": {"squad_size": 2}}, min_players=5)
    ann, bob, cat, *_ = game.start(5, fps=10)
    timing, details = BannerTiming(), []
    ann.after_frame = lambda: details.append(timing.banner(ann.view, "Shot").detail)
    ann.body["stance"] = body.DOWNED
    game.hit(ann, cat, 500)
    game.run_until(lambda: ann.view.is_watching, 6)
    assert details[-1] == "Shot"
    game.run_until(lambda: not details[-1], MOURNED_US / 1e6)
    game.hit(bob, cat, 500)
    game.run_until(lambda: "Shot" in details[-1], 1)
    assert "You placed 3rd" in timing.banner(ann.view, "Shot").title + details[-1]


def test_a_squad_alone_is_told_its_health_and_its_pings():
    game = MemoryGame({"royale": {"squad_size": 3}}, min_players=4)
    ann, bob, cat, dan = game.start(4)
    ann.body["position"], dan.body["position"] = (0, 0, 0), (0, 0, -30)
    game.hit(bob, dan, 35)
    game.run(0.5)
    assert ann.view.vitals == {bob.player: (65, 0), cat.player: (100, 0)} and not dan.view.vitals
    assert standings.squads_left(ann.view) == "2 squads"
    eye, world = np.array([0, 1.6, 0]), game.config.world
    ann.request(ping_along(ann.view, eye, NORTH, world))
    show(bob.view, "sniper", 4, place=(0, 1.3, 9))
    bob.request(ping_along(bob.view, eye, -NORTH, world))
    game.run(0.2)
    marks = {mark.kind: mark.name for mark in landmarks(cat.view) if mark.kind != "zone"}
    assert marks == {
        "enemy_ping": "",
        "loot_ping": "Legendary sniper",
        "ally": "P0",
        "ally_2": "P1",
    }
    assert not dan.view.marks
    ann.view.entities[0] = Entity("smoke", (0, 1, -15), radius_m=5, display="object")
    assert ping_along(ann.view, eye, NORTH, world) is None
    assert legend(ann.view) == {"zone", "airdrop", "ally", "downed", "ping"}


def test_the_legend_of_a_hill_match_has_no_zone_and_a_near_frag_gives_warning():
    ann, _ = MemoryGame(mode="hill", min_players=2).start()
    assert legend(ann.view) == {"hill", "ping"}
    for kind, entry in (("prize", "prize"), ("flag", "objective")):
        ann.view.entities = {0: Entity(kind, (0, 0, 0))}
        assert legend(ann.view) == {"hill", entry, "ping"}
    for row, metres in enumerate((3, 8, 20)):
        ann.view.entities[900 + row] = Entity("frag", np.add(ann.view.position, (metres, 0, 0)))
    assert [is_deadly for _, is_deadly in live_frags(ann.view)] == [True, False]


def test_labels_that_would_overlap_are_stacked():
    labels = [(100, 300, 60), (110, 310, 60), (90, 295, 60), (400, 300, 60)]
    assert stacked(labels, 40) == [300, 260, 220, 300]
