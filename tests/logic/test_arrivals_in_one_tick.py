"""What a host makes of comings and goings that reach it together, between two ticks."""

import pytest

from constrictor.match.match import Match
from constrictor.server import admin
from constrictor.server.outbox import Channel
from constrictor.shared.events import Casualty
from constrictor.wire.messages import (
    REQUESTS,
    SERVER_MESSAGES,
    Leave,
    PlayerJoined,
    PlayerLeft,
    Said,
    Say,
    Welcome,
)
from support import recordings
from support.memory_game import MemoryGame


def messages_to(client):
    reliable = [data for channel, data in client.received if channel is Channel.RELIABLE]
    return [SERVER_MESSAGES.decode(data) for data in reliable]


def accepted(game, name):
    """Return a client that is one step short of a slot."""
    client = game.join(name)
    game.run_until(lambda: game.host.connection_handler.connections[client.peer].hello, 1)
    return client


def test_those_who_join_together_are_welcomed_first_and_hear_of_each_other_once():
    game = MemoryGame(min_players=9, bots=1)
    clients = [game.join(name) for name in ("Ann", "Bob", "Cat")]
    game.run(0.3)
    for client in clients:
        heard = messages_to(client)
        assert isinstance(heard[0], Welcome)
        assert [each.player for each in heard if isinstance(each, PlayerJoined)] == [0, 1, 2, 3]


def test_someone_can_join_speak_and_leave_a_recorded_match_within_a_tick():
    game = MemoryGame(mode="deathmatch", bots=2, min_players=0)
    files, handler = recordings.record(game), game.host.connection_handler
    game.run(0.3)
    ann = accepted(game, "Ann")
    handler.entered(ann.peer, game.now_us)
    for request in (Say("Goodbye", False), Leave()):
        handler.request(ann.peer, REQUESTS.encode(request), game.now_us)
    game.run(0.1)
    game.host.end_match()
    told = game.logged(PlayerJoined | Said | PlayerLeft)[2:]
    assert told == [PlayerJoined(2, "Ann", False), Said(2, "Goodbye", False), PlayerLeft(2, "quit")]
    assert recordings.read(files[0].getvalue()).is_complete


def test_someone_who_left_since_the_last_tick_can_be_banned_by_name():
    game = MemoryGame(min_players=9)
    ann = game.join("Ann", address="192.0.2.7")
    game.run(0.3)
    game.host.connection_handler.request(ann.peer, REQUESTS.encode(Leave()), game.now_us)
    assert admin.run("ban Ann", game.host) == "Banned 192.0.2.7."


@pytest.mark.parametrize("change", ["mode", "map"])
def test_what_is_said_as_the_game_changes_is_heard(change):
    game = MemoryGame(min_players=9)
    host, ann, bob = game.host, game.join("Ann"), game.join("Bob")
    game.run(0.3)
    host.connection_handler.request(ann.peer, REQUESTS.encode(Say("Hello", False)), game.now_us)
    if change == "mode":
        host.reconfigure(host.config)
    else:
        host.begin_map_change()
    game.run(0.1)
    assert Said(0, "Hello", False) in bob.events


def test_a_leavers_death_is_told_before_a_newcomer_takes_their_slot():
    game = MemoryGame({"server": {"players_max": 3}}, mode="deathmatch", bots=2)
    (ann,), handler = game.start(1), game.host.connection_handler
    bob = accepted(game, "Bob")
    game.journal.clear()
    handler.dismiss(game.host.slots[0], "kicked")
    handler.entered(bob.peer, game.now_us)
    game.run(0.3)
    kinds = PlayerLeft | Casualty | PlayerJoined
    told = [(type(each), each.player) for each in game.logged(kinds)]
    assert told == [(PlayerLeft, 0), (Casualty, 0), (PlayerJoined, 0)]
    assert bob.view.body["stance"] and ann.view.name_of(0) == "Bob"


def test_a_newcomer_who_waits_for_a_freed_slot_costs_no_bot_its_own():
    game = MemoryGame({"server": {"players_max": 3}}, bots=2, waits_for_start=True)
    ann, handler = game.join("Ann"), game.host.connection_handler
    game.run(0.3)
    bob = accepted(game, "Bob")
    handler.request(ann.peer, REQUESTS.encode(Leave()), game.now_us)
    handler.entered(bob.peer, game.now_us)
    game.run(0.3)
    assert (game.logged(PlayerLeft), bob.player) == ([PlayerLeft(2, "quit")], 2)


def test_a_bot_that_makes_room_does_not_take_the_slot_back():
    game = MemoryGame({"server": {"players_max": 3}}, bots=2, waits_for_start=True)
    clients = [game.join("Ann"), game.join("Bob")]
    game.run(0.3)
    assert game.logged(PlayerLeft) == [PlayerLeft(1, "made room for a player")]
    assert all(client.session for client in clients)


def test_the_bot_that_makes_room_is_one_that_is_out():
    game = MemoryGame({"server": {"players_max": 4}}, bots=3)
    (ann,) = game.start(1)
    game.hit(game.host.slots[0], ann, 999)
    game.join("Bob")
    game.run(0.3)
    assert game.logged(PlayerLeft) == [PlayerLeft(0, "made room for a player")]


def test_a_bot_makes_room_in_a_pause_which_then_ends():
    game = MemoryGame({"server": {"players_max": 3}}, mode="deathmatch", bots=2)
    game.start(1)
    assert admin.run("pause", game.host) == "Paused."
    bob = game.join("Bob")
    game.run_until(lambda: bob.session and bob.view.body["stance"], 2)
    assert not game.host.pause.is_on


def test_bots_that_are_added_as_a_match_starts_arrive_before_it():
    game = MemoryGame({"server": {"countdown_s": 0}}, min_players=0)
    admin.run("bots 2", game.host)
    game.run(0.1)
    assert list(map(type, game.logged(PlayerJoined | Match))) == [PlayerJoined, PlayerJoined, Match]


def test_someone_who_joins_during_the_results_is_given_no_side():
    game = MemoryGame(mode="deathmatch", min_players=2)
    game.start(2)
    game.host.end_match()
    game.host.running.results_until_tick = game.tick + 300
    teams, cat = game.state.teams.tolist(), game.join("Cat")
    game.run(0.3)
    assert (cat.view.phase, game.state.teams.tolist()) == ("results", teams)


def test_a_server_that_stops_logs_its_leavers_at_once():
    game = MemoryGame(min_players=9)
    game.join("Ann")
    game.run(0.3)
    game.host.stop("Goodbye.")
    assert game.host.journal == [PlayerLeft(0, "server stopped")]
