"""Mutates real traffic and feeds it to a live server or client. Any exception is a fault."""

from collections import Counter

import numpy as np

from constrictor.client import handshake
from constrictor.server.outbox import Channel
from constrictor.testing.box_world import flat_layout
from constrictor.wire.lobby import PickTeam, SetReady
from constrictor.wire.messages import (
    REQUESTS,
    MapLoaded,
    Mark,
    ProtocolError,
    Say,
    StillLoading,
    WatchNext,
)
from support.memory_game import MemoryGame

ODDITIES = [None, True, -1, 2**70, float("nan"), float("inf"), 1e308, "text", [], {"a": 1}]
SPLICES = [
    *(b"\xcb" + np.array(value, ">f8").tobytes() for value in (np.nan, np.inf, 1e308)),
    *(b"\xcf" + b"\xff" * 8, b"\xdd\xff\xff\xff\xff", b"\xdb\x7f\xff\xff\xff", b"\xc0", b"\x80"),
    *(b"\xd7\xff" + b"\xff" * 8, b"\xd4\x05\x00", b"\x91" * 600, b"\x81\x90\x00", b"\xa2\xed\xa0"),
]
SOUND_REQUESTS = [
    *(Say("é", True), Mark((1.0, 2.0, 3.0)), WatchNext(-1), PickTeam(2), SetReady(True)),
    *(MapLoaded(bytes(16), "digest"), StillLoading()),
]


def mutate(random, data):
    def below(count):
        return int(random.random() * count)  # Several times faster than `integers`.

    if random.random() < 0.03:
        return ODDITIES[below(len(ODDITIES))]
    data = bytearray(data)
    for _ in range(1 + below(3)):
        at, way = below(len(data) + 1), random.random()
        if way < 0.7:
            data[at : at + 1] = [below(256)]
        elif way < 0.8:
            del data[at : at + 1 + below(11)]
        else:
            data[at : at + (0, 1, 9)[below(3)]] = SPLICES[below(len(SPLICES))]
    return bytes(data)


def busy_game(seed):
    rules = {"loot": {"filled_share": 1}, "royale": {"second_life_phases": 9, "extra_lives": 999}}
    mode = ("royale", "hill", "deathmatch")[seed % 3]
    game = MemoryGame(rules, mode=mode, layout=flat_layout(40), seed=seed, bots=2)
    (client,) = game.start(1, pilot="auto", fps=30)
    for request in (Say("hello", False), Mark((1.0, 2.0, 3.0)), WatchNext(1)):
        client.request(request)
    game.run(3)
    return game, client


def fuzz_server(seed, messages):
    random, outcomes = np.random.default_rng(seed), Counter()
    game, client = busy_game(seed)
    connection_handler, hello = game.host.connection_handler, client.sent[0]
    requests = list(map(REQUESTS.encode, SOUND_REQUESTS))
    packets = [data for data in client.sent[1:] if len(data) % 11 == 10]
    connection_handler.strike = lambda *_: outcomes.update(
        ["refused"]
    )  # Count, so as never to be dropped.
    connection, client.frozen = connection_handler.connections[client.peer], True
    for number in range(messages):
        connection.packets.charge(-1)
        connection.requests.charge(-1)
        connection.heard_us = game.now_us
        if number % 10 == 0:
            connection_handler.connected(999, "127.0.0.1", game.now_us)
            connection_handler.greeted(999, mutate(random, hello), game.now_us)
            outcomes["refused"] += 999 not in connection_handler.connections
            connection_handler.disconnected(999, game.now_us)
            game.host.outbox.outgoing = [
                out for out in game.host.outbox.outgoing if out.peer != 999
            ]
        elif number % 2 and connection.player is not None:
            # Or one huge number would hide every later packet.
            connection_handler.ring.queues["newest"][connection.player] = 0
            connection_handler.commands(
                client.peer, mutate(random, packets[number // 2 % len(packets)]), game.now_us
            )
        else:
            data = mutate(random, requests[number % len(requests)])
            connection_handler.request(
                client.peer, data if data != b"\x03\x90" else b"", game.now_us
            )
        if number % 20 == 0:
            game.run_until(lambda tick=game.tick: game.tick > tick, 1)
            client.link.down.receive(2**62)
            game.journal.clear()
            if game.host.match:
                assert np.isfinite(game.state.bodies["position"]).all()
    outcomes["accepted"] = messages - outcomes["refused"]
    return outcomes


def fuzz_client(seed, messages):
    random, outcomes = np.random.default_rng(seed), Counter()
    game, client = busy_game(seed)
    game.host.stop("The end.")
    game.run(0.1)
    traffic, session = [entry for entry in client.received if entry[1]], client.session
    reliable = [entry for entry in traffic if entry[0] is not Channel.SNAPSHOT]
    for number in range(messages):
        source = reliable if number % 2 else traffic
        channel, data = source[random.integers(len(source))]
        data = mutate(random, data)
        session._recent_ticks.clear()
        session._body_tick = 0
        try:
            if channel is Channel.GREETING:
                handshake.read_greeting(data)
            elif channel is Channel.RELIABLE:
                session.receive_message(data)
            else:
                session.receive_snapshot(data, client.local_us)
        except ProtocolError:
            outcomes["refused"] += 1
        else:
            outcomes["accepted"] += 1
        if number % 4 == 0:
            game.now_us += 17_000
            session.clock.steer(client.local_us)
            session.frame(client.local_us, client.pilot)
    return outcomes
