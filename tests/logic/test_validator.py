"""A dishonest client gains nothing, and the others notice nothing."""

import math
import os
from types import SimpleNamespace

import msgpack
import numpy as np
import pytest

from constrictor.server import command_buffer, packet_batches
from constrictor.server.admission import admit
from constrictor.server.connection import Connection
from constrictor.server.rate_limits import ADDRESSES_MAX
from constrictor.shared.body import BODY
from constrictor.shared.commands import COMMAND, FIRE, SPRINT, Intent
from constrictor.shared.events import Shots
from constrictor.testing.box_world import flat_layout
from constrictor.wire import messages
from constrictor.wire.messages import REQUESTS, PlayerLeft, Said, Say
from constrictor.wire.packets import CommandPacket
from constrictor_kit.token_bucket import TokenBucket
from support.fuzzing import fuzz_client, fuzz_server
from support.memory_game import MemoryGame


def cheat_and_bystander():
    layout = flat_layout(300, spawns=[(0, 0, 0), (0, 0, 200)])
    game = MemoryGame(
        {"weapons": {"rifle": {"magazine": 999}}}, mode="deathmatch", layout=layout, min_players=2
    )
    cheat, bystander = game.start(2)
    game.run(0.5)
    cheat.frozen = True
    return game, cheat, bystander


def test_twenty_commands_a_tick_are_no_faster():
    game, cheat, _ = cheat_and_bystander()
    game.run(0.45)
    start, number = cheat.body["position"].copy(), cheat.session.prediction.predictor.number
    queues = game.host.connection_handler.ring.queues
    for _ in range(300):
        number += 20
        commands = np.array([(FIRE, 100, 100, 0, 0, 0, 0)] * 20, COMMAND).tobytes()
        cheat.send("commands", CommandPacket(number, 0, 0, commands).encode())
        game.run_until(lambda tick=game.tick: game.tick > tick, 1)
        assert queues["depth"][cheat.player] <= command_buffer.QUEUE_MAX
    assert 4.8 * 4.5 < math.dist(start, cheat.body["position"]) <= 4.8 * 5.5
    assert len(game.logged(Shots)) <= 1 + 5.5 / 0.12


class OneQueue:
    """One client's commands, through the loops that a server runs them through."""

    def __init__(self):
        self.ring = command_buffer.CommandRing.of(1)
        unlimited = TokenBucket(per_second=1, burst=10**6, now_us=0)
        self.connection = Connection(1, "", 0, unlimited, unlimited, unlimited, player=0)

    def put(self, newest, commands):
        arrival = 1, CommandPacket(newest, 0, 0, commands).encode(), 0
        assert packet_batches.receive([arrival], {1: self.connection}, *self.ring) == []

    def take(self):
        """Return the buttons of each command run in this tick."""
        slot = SimpleNamespace(player=0, connection=self.connection)
        batches = admit([slot], self.ring, {}, np.zeros(1, BODY), 0, 0)
        return [int(batch.commands["buttons"][0]) for batch in batches]


def test_a_new_connection_inherits_no_commands_or_grants():
    queue = OneQueue()
    for _ in range(20):
        queue.take()
    queue.put(30, Intent(SPRINT).command().tobytes() * 30)
    queue.ring.clear(0)
    assert not any(any(array.tobytes()) for array in queue.ring)


@pytest.mark.parametrize("seed", range(6))
def test_no_pattern_of_sending_runs_a_player_fast_or_slow(seed):
    random, queue, number, ran = np.random.default_rng(seed), OneQueue(), 0, 0
    chance, burst = random.choice([0.01, 0.04, 0.5]), int(random.choice([1, 5, 36]))
    for tick in range(1, 2000):
        if random.random() < chance:
            number += burst + int(random.choice([0, 0, 500]))
            queue.put(number, Intent(SPRINT).command().tobytes() * burst)
        taken = queue.take()
        ran += len(taken)
        assert len(taken) <= 2
        assert tick - 30 <= ran <= tick


def test_the_buffer_deepens_with_jitter_and_drains_without():
    queue, command, depths = OneQueue(), Intent(SPRINT).command().tobytes(), []
    for tick in range(1, 900):
        if tick > 300 or tick % 12 == 0:
            queue.put(tick, command * min(tick, 12))
        taken = queue.take()
        assert tick < 13 or set(taken) == {SPRINT}
        depths.append(queue.ring.queues["depth"][0])
    assert (max(depths[200:300]), max(depths[620:])) == (11, 0)


BAD_COMMANDS = [
    None,
    1e308,
    "text",
    [1, 2],
    b"",
    bytes(22),
    bytes(10 + 11 * 37),
    *(
        CommandPacket(10**6, 0, 0, np.array([row], COMMAND).tobytes()).encode()
        for row in [(0xFFFF, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, -32768, 0, 0), (0, 0, 0, 0, 0, 4, 0)]
    ),
]
BAD_REQUESTS = [
    math.nan,
    bytes(5000),
    b"\x63\x90",
    b"\x00" + msgpack.packb(["x" * 161, False]),
    b"\x02" + msgpack.packb([1e308]),
    *(b"\x01" + msgpack.packb([[0, value, 0]]) for value in (math.nan, math.inf, 1e308, "1")),
]


@pytest.mark.parametrize(
    ("method", "data"),
    [("commands", data) for data in BAD_COMMANDS] + [("request", data) for data in BAD_REQUESTS],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_message_changes_nothing_and_a_habit_of_them_is_dropped(method, data):
    game = MemoryGame(min_players=9)
    cheat, bystander = game.join(), game.join()
    game.run(0.1)
    heard = len(bystander.events)
    cheat.send(method, data)
    game.run(0.1)
    assert (len(bystander.events), cheat.disconnect) == (heard, None)
    assert game.host.connection_handler.ring.queues["newest"][cheat.player] < 100
    for _ in range(40):
        cheat.send(method, data)
    game.run(0.1)
    assert cheat.disconnect.reason.startswith("Dropped for sending")
    assert [left.player for left in game.logged(PlayerLeft)] == [cheat.player]


def test_chat_is_rationed_and_made_plain():
    game, cheat, bystander = cheat_and_bystander()
    for _ in range(20):
        cheat.send("request", REQUESTS.encode(Say("hi\n\x1b[2J", team_only=False)))
    game.run(0.1)
    assert [h.text for h in bystander.events if isinstance(h, Said)] == ["hi [2J"] * 8


def refusal_of(game, **client):
    client = game.join(**client)
    game.run(0.2)
    assert bool(client.refusal) != bool(client.session)
    return client.refusal


def test_the_password_is_checked_but_never_sent():
    game = MemoryGame(password="sésame ouvre-toi", min_players=9)
    assert refusal_of(game) == "This server needs a password."
    assert refusal_of(game, password="sesame") == "Wrong password."
    assert refusal_of(game, password="sésame ouvre-toi") is None
    friend = game.clients[4]
    assert not any(b"ouvre" in data for data in friend.sent + [data for _, data in friend.received])
    eavesdropper = game.join()
    eavesdropper.send("greeted", friend.sent[0])
    game.run(0.2)
    assert eavesdropper.refusal == "Wrong password."


def test_another_version_or_map_is_named():
    game = MemoryGame()
    newer = game.join()
    newer.send("greeted", b"\x00" + msgpack.packb([messages.PROTOCOL + 1, "anything"]))
    other_map = game.join()
    other_map.loader.edited_digest = "1" * 64
    game.run(0.2)
    assert f"this game speaks {messages.PROTOCOL + 1}" in newer.refusal
    assert "map flat differs" in other_map.refusal


def test_a_full_server_says_so_even_to_two_who_knock_at_once():
    game = MemoryGame({"server": {"players_max": 3}}, mode="deathmatch")
    game.start(2)
    first, second = game.join(), game.join()
    game.run(0.2)
    assert (first.refusal, second.refusal, refusal_of(game)) == (None, *["The server is full."] * 2)


def test_addresses_are_capped_but_loopback_is_not():
    game = MemoryGame(
        {"server": {"connections_per_address": 2, "attempts_per_minute": 3}}, min_players=99
    )
    refusals = [refusal_of(game, address="192.0.2.1") for _ in range(4)]
    assert [text and text[:15] for text in refusals] == [
        None,
        None,
        "Too many connec",
        "Too many attemp",
    ]
    assert [refusal_of(game) for _ in range(5)] == [None] * 5


def test_a_flood_of_knocks_is_bounded():
    game = MemoryGame()
    handler = game.host.connection_handler
    for peer in range(10_000):
        handler.connected(peer, f"2001:db8::{peer}", 0)
    assert (len(handler.connections), len(handler._validator._attempts)) == (300, ADDRESSES_MAX)
    handler.expire(121_000_000)
    assert not handler.connections


@pytest.mark.parametrize(
    ("field", "value"),
    [("loaded", 31), ("kick", 60_000), ("wait_us", -1), ("task", 3), ("position", math.nan)],
)
def test_a_client_refuses_an_impossible_body(field, value):
    game = MemoryGame(mode="deathmatch")
    (client,) = game.start(1)
    game.host.match.step = lambda *_: []
    client.body[field] = value
    game.host.replicator.sight.update = lambda *_: None
    with np.errstate(invalid="ignore"):
        game.run(0.1)
    assert client.disconnect.reason == "The server sent a snapshot out of range."


FUZZED = int(os.environ.get("CONSTRICTOR_FUZZ", 8_000))
"""Messages in all. Each seed plays the next of the three modes."""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(math.ceil(FUZZED / 20_000)))
def test_fuzzed_messages_raise_nothing(seed):
    size = min(FUZZED, 20_000)
    for outcomes in (fuzz_server(seed, size * 3 // 4), fuzz_client(seed, size // 4)):
        assert min(outcomes["accepted"], outcomes["refused"]) > 300


def test_reloaded_rules_change_the_limits_on_an_address():
    host = MemoryGame().host
    stricter = MemoryGame({"server": {"connections_per_address": 1}}).config
    host.reconfigure(stricter)
    for peer in (2, 3):
        host.connection_handler.connected(peer, "192.0.2.7", 0)
    assert list(host.connection_handler.connections) == [2]
