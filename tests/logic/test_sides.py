"""Sides make sense, whoever comes and goes."""

import itertools
from collections import Counter

import pytest

from constrictor.config.rules_file import read_layer, stack_rules
from constrictor.interface.hosting import HostPlan
from constrictor.match import modes
from constrictor.match.mod_listing import listing_of
from constrictor.match.modes.teams import form_teams
from constrictor.match.state import PendingDamage
from constrictor.server import admin
from constrictor.shared.events import Ended
from constrictor.shared.mode_info import BUILT_IN_MODES
from constrictor.wire.messages import Leave
from support.memory_game import MemoryGame

TEAMS = {"deathmatch": {"teams": True}}


def sizes(game):
    return sorted(Counter(game.state.teams[game.state.teams >= 0].tolist()).values())


@pytest.mark.parametrize("words", [("", "", ""), ("", "x", "x"), ("x", "x", "x"), ("x", "y", "y")])
def test_people_share_a_squad_before_bots_fill_it(words):
    game = MemoryGame({"royale": {"squad_size": 4}}, bots=7, min_players=3)
    people = [game.join(party=word) for word in words]
    game.run(0.5)
    assert len({game.state.teams[person.player] for person in people}) == 1
    assert sizes(game) == [2, 4, 4]


def test_two_teams_start_within_two_of_each_other_whatever_the_parties():
    for counts in itertools.product(range(6), repeat=4):
        parties = dict(
            enumerate(word for n, word in zip(counts, "abcd", strict=True) for word in word * n)
        )
        teams = list(form_teams(parties, max(-(-len(parties) // 2), 1), 2).values())
        assert abs(teams.count(0) - teams.count(1)) <= 2, counts


@pytest.mark.parametrize(("rules", "count"), [(TEAMS, 4), ({}, 2)])
def test_a_side_whose_opponents_have_left_wins(rules, count):
    game = MemoryGame(rules, mode="deathmatch", min_players=count)
    clients = game.start(count, fps=10)
    for client in clients[count // 2 :]:
        client.request(Leave())
    game.run(5.5)
    assert [result.winners for result in game.logged(Ended)] == [tuple(range(count // 2))]


def test_one_who_began_alone_may_wait_for_company():
    game = MemoryGame(TEAMS, mode="deathmatch")
    game.start(1, fps=10)
    game.run(7)
    assert not game.logged(Ended)


def test_the_next_to_die_on_a_side_that_is_too_big_changes_sides():
    game = MemoryGame(TEAMS, mode="deathmatch", min_players=8)
    clients = game.start(8, fps=5)
    for client in clients[5:]:
        client.request(Leave())
    game.run(0.5)
    assert sizes(game) == [1, 4]
    game.state.pending_damage.append(PendingDamage(0, None, "fall", 500))
    game.run(0.5)
    assert (sizes(game), clients[1].view.team_of(0)) == ([2, 3], 1)


@pytest.mark.parametrize(
    ("mode", "people", "bots"), [("royale", 0, 2), ("deathmatch", 0, 2), ("royale", 1, 1)]
)
def test_a_server_whose_bots_are_kicked_waits_in_its_lobby(mode, people, bots):
    game = MemoryGame(mode=mode, bots=bots, min_players=people)
    game.start(people)
    game.run(0.5)
    for bot in range(bots):
        admin.run(f"kick {bot}", game.host)
    game.run(5)
    assert (len(game.logged(Ended)), game.host.match) == (1, None)


@pytest.mark.parametrize("mode", ["royale", "deathmatch"])
def test_a_bot_gives_up_its_slot_and_takes_it_back(mode):
    game = MemoryGame({"server": {"players_max": 4}}, mode=mode, bots=4, min_players=0)
    game.run(0.5)
    people = [game.join(), game.join()]
    game.run(0.5)
    assert [slot.is_bot for slot in game.host.slots] == [True, True, False, False]
    assert [bool(person.body["stance"]) for person in people] == [mode == "deathmatch"] * 2
    people[0].request(Leave())
    game.run(0.1)
    game.host.match.end()
    game.run(1)
    assert sum(slot.is_bot for slot in game.host.slots) == 3


def test_a_mode_added_to_the_table_can_be_hosted_from_the_menu(monkeypatch, tmp_path):
    class Headhunter(modes.Deathmatch):
        def score(self, state, deaths):
            super().score(state, [death for death in deaths if death.headshot])

    monkeypatch.setitem(BUILT_IN_MODES, "headhunter", listing_of(Headhunter))
    (path := tmp_path / "rules.toml").write_text(HostPlan("headhunter", teams=True).rules_toml())
    assert Headhunter(stack_rules([read_layer(path)])).contest.teams
