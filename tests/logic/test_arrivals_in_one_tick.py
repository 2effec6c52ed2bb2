"""What a host makes of comings and goings that reach it together, between two ticks."""

import pytest

from constrictor.server import admin
from constrictor.server.outbox import Channel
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
    ann = game.join("Ann")
    game.run_until(lambda: handler.connections[ann.peer].hello, 1)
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
