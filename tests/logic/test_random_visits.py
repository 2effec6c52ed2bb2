"""Seeded walks of what players and a host can do. Afterwards everyone must agree."""

import random
from dataclasses import replace

import pytest

from constrictor.client.connection import ConnectionState as State
from constrictor.match.mechanics import pure_mechanics
from constrictor.replay.verification import verify
from constrictor.server import admin
from constrictor.server.outbox import Channel
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor.wire import messages
from constrictor.wire.lobby import PickTeam, SetReady
from constrictor_kit.bad_link import PERFECT, Conditions
from support import recordings, visits
from support.memory_game import MemoryGame

REQUESTS = [
    *(messages.Say("Hello", False), messages.Say("Hello", True), messages.Mark((1.0, 2.0, 3.0))),
    *(messages.WatchNext(1), PickTeam(1), SetReady(True), messages.Leave()),
    *(messages.MapLoaded(bytes(16), "next"), messages.StillLoading()),
]
COMMANDS = "pause", "resume", "end", "restart", "bots 0", "bots 4", "say Hello"


def join(game, dice):
    link = dice.choice([PERFECT, PERFECT, Conditions(120, 20)])
    look, party = dice.randrange(1, 9), dice.choice(["", "red"])
    client = game.join(dice.choice(["Ann", "Bob"]), link, look=look, party=party)
    client.loader.load_s = dice.choice([0, 0, 0.3])


def act(game, dice):
    host, roll = game.host, dice.random()
    clients = [each for each in game.clients.values() if each.connection.state is not State.CLOSED]
    if roll < 0.3 or not clients:
        join(game, dice)
    elif roll < 0.55:
        dice.choice(clients).request(dice.choice(REQUESTS))
    elif roll < 0.65:
        dice.choice(clients).connection.leave()
    elif roll < 0.75:
        peer = dice.choice(clients).peer
        host.connection_handler.disconnected(peer, game.server_us)
        host.outbox.send(peer, Channel.HANG_UP)
    elif roll < 0.82:
        admin.run(f"kick {dice.randrange(5)}", host)
    elif roll < 0.9:
        admin.run(dice.choice(COMMANDS), host)
    elif host.is_changing_map:
        visits.serve(game, name=dice.choice(["next", "other"]))
    elif host.match is None and dice.random() < 0.5:
        host.begin_map_change()
    elif host.match is None:
        host.reconfigure(host.config)


@pytest.mark.parametrize("seed", range(6))
def test_everyone_agrees_on_who_is_here_and_on_their_sides(seed):
    dice, mode = random.Random(seed), ("royale", "hill", "deathmatch")[seed % 3]
    rules = {"server": {"players_max": 5, "reconnect_s": 1, "countdown_s": 0.2}}
    game = MemoryGame(rules, mode=mode, layout=flat_layout(40), seed=seed, bots=2)
    host, files = game.host, recordings.record(game)
    for _ in range(150):
        act(game, dice)
        game.run(dice.choice([0, 0, 0, 0.02, 0.05, 0.3]))
    visits.finish(game)
    visits.finish(game)
    game.run(3)

    present = {}
    for entry in game.logged(messages.PlayerJoined | messages.PlayerLeft):
        assert (entry.player in present) == isinstance(entry, messages.PlayerLeft)
        if not present.pop(entry.player, None):
            present[entry.player] = entry
    assert present == {slot.player: slot.arrival for slot in host.slots}
    clients = [each for each in game.clients.values() if each.connection.state is not State.CLOSED]
    assert {each.peer for each in clients} == set(host.connection_handler.connections)
    kept = [slot for slot in host.slots if (slot.lost_us or 0) > game.server_us]  # Lost in a load.
    assert len(clients) + len(kept) == host.slots.people
    for client in clients:
        view = client.view
        assert view.slots.items() >= present.items()
        assert view.phase == host.phase
        if host.phase == "playing":
            assert [view.team_of(each) for each in present] == game.state.teams[[*present]].tolist()
    if host.phase == "playing":
        assert set(game.state.in_play().nonzero()[0].tolist()) <= present.keys()
    host.end_match()
    for file in files:
        recording = recordings.read(file.getvalue())
        layout = replace(game.config.layout, digest=recording.header.map_digest)
        list(verify(recording, layout, BoxWorld(), pure_mechanics(), recordings.BUILD))
