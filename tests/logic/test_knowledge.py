"""A client knows only what its player may, and a slot keeps nothing of its last life or owner."""

import pytest

from constrictor.match.state import PendingDamage
from constrictor.shared import body
from constrictor.shared.commands import DROP, USE, Intent
from constrictor.shared.events import Corpse, Spawned
from constrictor.testing.box_world import flat_layout
from constrictor.wire.messages import Leave, Mark, WatchNext
from constrictor_kit.bad_link import Conditions
from support.memory_game import MemoryGame

WALL = ((-300, 0, -0.5), (300, 9, 0.5))
SLOW_RETURN = {"respawn": {"delay_s": 10}}


def kill(game, client, by=None):
    game.state.pending_damage.append(PendingDamage(client.player, by and by.player, "rifle", 500))
    game.run(0.1)


def subjects_shown(game, client):
    seen = set()
    for _ in range(4):
        client.request(WatchNext(1))
        game.run(0.4)
        seen.add(client.view.subject)
    return seen


@pytest.mark.parametrize("wait_s", [0.5, 5])
def test_the_killed_learn_nothing_more_of_their_killer(wait_s):
    layout = flat_layout(300, spawns=[(x, 0, 200) for x in (-40, 0, 40)])
    game = MemoryGame(mode="deathmatch", boxes=[WALL], layout=layout, min_players=2)
    ann, killer = game.join("Ann", link=Conditions(300)), game.join("Bob")
    game.run(2)
    killer.body["position"] = 0, 0, -200
    game.run(1)
    kill(game, ann, by=killer)
    game.run(wait_s)
    assert game.host.latencies_s[killer.player] < 0.1
    kill(game, killer)
    game.run(1)
    assert [message.player for message in ann.events if isinstance(message, Corpse)] == [ann.player]


def royale_of_three(*rules):
    game = MemoryGame(*rules, min_players=3)
    players = [game.join(f"P{n}", address=f"192.0.2.{n}", party=f"word{n}") for n in range(3)]
    game.run(0.3)
    return game, players


@pytest.mark.parametrize("link", [{"address": "192.0.2.1"}, {"party": "word1"}])
def test_a_player_s_second_connection_watches_only_that_player(link):
    game, players = royale_of_three()
    game.bystanders(*players)
    assert subjects_shown(game, game.join("Spy", **link)) == {players[1].player}
    assert subjects_shown(game, game.join("Stranger", address="192.0.2.9")) == {0, 1, 2}


def test_quitting_a_squad_is_no_way_to_scout_for_it():
    game = MemoryGame({"royale": {"squad_size": 2}}, min_players=4)
    scout, mate, *_ = (game.join(f"P{n}", address=f"192.0.2.{n}") for n in range(4))
    game.run(1)
    scout.request(Leave())
    game.run(0.2)
    assert subjects_shown(game, game.join("Again", address="192.0.2.0")) == {mate.player}


def test_with_late_spectating_off_a_latecomer_gets_nothing_of_the_slot_s_last_holder():
    game, players = royale_of_three({"server": {"late_spectating": False, "players_max": 3}})
    players[2].request(Leave())
    late = game.join("Late", address="192.0.2.9")
    assert subjects_shown(game, late) == {late.player} == {players[2].player}
    assert not late.view.body["position"].any()
    assert not len(late.view.avatars)
    assert not any(isinstance(message, Corpse) for message in late.events)
    assert late.player not in players[0].view.standings


def knowledge(view):
    names = ("slots", "phase", "started", "standings", "status", "zones", "flight", "airdrops")
    names += ("hills", "marks", "returns_us", "result", "zones_were_fair", "subject")
    known = {name: getattr(view, name) for name in names}
    return known | {"items": view.items[view.items["kind"] > 0].tobytes()}


@pytest.mark.parametrize("mode", ["royale", "hill"])
@pytest.mark.parametrize("phase", ["alive", "dead", "results", "lobby"])
def test_a_resumed_client_knows_exactly_what_one_that_stayed_does(mode, phase):
    quick = [
        {"radius_share": share, "wait_s": 0.5, "shrink_s": 0.5, "damage_per_s": 0, "airdrop": True}
        for share in (0.9, 0.8)
    ]
    last = {"radius_share": 0, "wait_s": 99, "shrink_s": 1, "damage_per_s": 1}
    rules = {
        "server": {"results_s": 3},
        "zone": {"phases": [*quick, last]},
        "hill": {"move_every_s": 1, "notice_s": 0.5},
        "loot": {"filled_share": 1, "weights": {"armour": 1000}},
        "royale": {"second_life_phases": 9},
    }
    layout = flat_layout(loot=[(0, 0, -6), (9, 0, 9), (80, 0, 20)])

    def play(drops_out):
        game = MemoryGame(rules, SLOW_RETURN, mode=mode, boxes=[WALL], layout=layout, min_players=4)
        ann, thief, leaver, other = game.start(4, fps=30)
        game.bystanders(leaver, other)
        ann.body["position"], thief.body["position"] = (80, 0, 22), (0, 0, -6)
        game.run(0.6)
        ann.body["position"] = 0, 0, 8
        game.run(0.6)
        ann.request(Mark((1, 2, 3)))
        game.run(0.1)
        if drops_out:
            ann.frozen = True
            game.host.connection_handler.disconnected(ann.peer, game.now_us)
        for buttons in (USE, DROP):
            thief.pilot.intent = Intent(buttons)
            game.run(0.5)
        game.bystanders(thief)
        leaver.request(Leave())
        if phase == "dead":
            kill(game, ann)
        game.run(0.5)
        if phase in ("results", "lobby"):
            game.host.end_match()
            game.host.running.results_until_tick = game.tick + (180 if phase == "results" else 0)
        game.run(0.1)
        ann = game.join("P0", tokens=(ann.token,), fps=30) if drops_out else ann
        game.run(0.6)
        return ann.view

    stayed, resumed = play(drops_out=False), play(drops_out=True)
    assert knowledge(resumed) == knowledge(stayed)
    assert phase == "lobby" or (stayed.items["kind"] > 0).sum() == 3


@pytest.mark.parametrize(
    ("name", "has_token", "deaths"), [("P0", True, 1), ("P0", False, 1), ("Other", False, 0)]
)
@pytest.mark.parametrize("dies_first", [True, False])
def test_quitting_skips_no_respawn_delay(name, has_token, deaths, dies_first):
    game = MemoryGame({"respawn": {"delay_s": 2}}, mode="deathmatch", min_players=2)
    quitter, _ = game.start(2, fps=10)
    if dies_first:
        kill(game, quitter)
    quitter.request(Leave())
    game.run(0.2)
    address = "192.0.2.5" if has_token else "127.0.0.1"
    again = game.join(name, tokens=(quitter.token,) * has_token, address=address, fps=10)
    game.run(1.4)
    assert (again.body["stance"], game.state.deaths[again.player]) == (body.DEAD, deaths)
    assert again.view.returns_us > again.view.now_us
    game.run(0.6)
    assert game.logged(Spawned)[-1].player == again.player


def test_kept_slots_count_against_their_address_and_can_still_be_resumed():
    game, outcomes = MemoryGame({"server": {"players_max": 16}}, min_players=16), []
    for _ in range(16):
        outcomes.append(client := game.join(address="192.0.2.1"))
        game.run(0.1)
        game.host.connection_handler.disconnected(client.peer, game.now_us)
    assert [c.refusal for c in outcomes[7:9]] == [None, "Too many connections from your address."]
    back = game.join(address="192.0.2.1", tokens=(outcomes[0].token,))
    game.run(0.1)
    assert (len(game.host.slots), back.player) == (8, 0)
