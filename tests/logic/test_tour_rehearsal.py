"""The tour is too slow for CI, so check here that its stand-in for a socket still gets a match."""

import pytest

from constrictor.config.rules_file import make_rules
from constrictor.match.match import MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.testing.box_world import BoxWorld, flat_layout
from tools.tour.rehearsal import Rehearsal


def test_a_player_who_is_put_somewhere_sees_it_from_there():
    rules = make_rules({"server": {"countdown_s": 0.1}})
    game = Rehearsal(
        MatchConfig("deathmatch", rules, flat_layout(), BoxWorld(), pure_mechanics()),
        bots=1,
        seed=0,
    )
    for _ in range(30):
        game.step()
    game.put(game.player, (12, 0, -7), "sniper")
    for _ in range(15):
        game.step()
    view = game.session.view
    assert view.position == pytest.approx((12, 0, -7), abs=0.1)
    assert view.armoury.item_names[view.body["weapons"][0]] == "sniper"
