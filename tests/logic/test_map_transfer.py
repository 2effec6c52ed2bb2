"""A server hands its map file out: whole, at a bounded rate, and only to those it would admit."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest

from constrictor.client import handshake
from constrictor.client.map_download import MapDownload
from constrictor.core.limits import MAP_BYTES_MAX
from constrictor.server.outbox import Channel
from constrictor.wire.bad_link import BAD_LINK
from constrictor.wire.map_transfer import MapChunk, MapReceipt, MapRequest
from constrictor.wire.messages import (
    GREETINGS,
    HELLOS,
    SERVER_MESSAGES,
    Challenge,
    MapChange,
    MapLoaded,
    ProtocolError,
    Say,
    StillLoading,
)
from support.fuzzing import mutate
from support.memory_game import MemoryGame

FILE, OTHER = (np.random.default_rng(seed).bytes(300_000) for seed in (1, 2))


def serve(game, file):
    layout = replace(game.config.layout, name="a.glb", digest=hashlib.sha256(file).hexdigest())
    game.host.begin_map_change()
    game.host.reconfigure(replace(game.config, layout=layout, map_file=file))
    game.config = game.host.config
    return game


def lobby(kb_per_s=1000, **options):
    rules = {"server": {"map_upload_kb_per_s": kb_per_s}}
    return serve(MemoryGame(rules, **{"min_players": 9, **options}), FILE)


def fetching(client, answer=lambda receipt: receipt):
    """Have a client download each map that it is told of before it says that it has it."""
    usual, client.download, client.bytes_in = client._receive, None, 0

    def send(message):
        if client.token:
            client.request(message)
        else:
            client.send("greeted", HELLOS.encode(message))

    def receive(channel, data):
        codec = {Channel.GREETING: GREETINGS, Channel.RELIABLE: SERVER_MESSAGES}.get(channel)
        message = codec.decode(data) if codec else None
        challenge = message.challenge if isinstance(message, MapChange) else message
        if isinstance(challenge, Challenge):
            client.challenge, client.download = challenge, MapDownload(challenge.map_digest, 0)
            proof = handshake.proof_for(challenge, client.identity.password)
            send(MapRequest(challenge.map_digest, proof))
        elif isinstance(message, MapChunk):
            client.bytes_in += len(message.data)
            if receipt := client.download.receive(message, 0):
                send(answer(receipt))
            if client.download.file and client.token:
                client.request(MapLoaded(client.challenge.nonce, client.download.digest))
            elif client.download.file:
                hello = handshake.answer(client.challenge, client.identity, client.download.digest)
                client.send("greeted", hello)
        else:
            usual(channel, data)

    client._receive = receive
    return client


def test_a_newcomer_fetches_the_map_over_a_bad_link_while_the_match_goes_on():
    game = lobby(min_players=1, bots=1)
    (player,) = game.start(1)
    newcomer = fetching(game.join("Bob", link=BAD_LINK))
    game.run_until(lambda: newcomer.session, 6)
    assert newcomer.download.file == FILE and player.session.prediction.corrections == 0


def test_all_downloads_share_one_rate_evenly():
    game = lobby(kb_per_s=200)
    clients = [fetching(game.join(f"P{number}")) for number in range(4)]
    game.run(2)
    counts = [client.bytes_in for client in clients]
    assert 370_000 < sum(counts) <= 400_000 and np.ptp(counts) < 2000


def test_a_client_that_guesses_its_receipts_or_asks_again_is_sent_no_more():
    game = lobby()
    again = MapRequest(game.config.layout.digest, b"")
    cheats = [fetching(game.join("A"), lambda _: MapReceipt(b"1234"))]
    cheats.append(fetching(game.join("B"), lambda _: again))
    game.run(2)
    assert [client.bytes_in for client in cheats] == [122_880] * 2


@pytest.mark.parametrize(
    ("options", "refusal"),
    [({"password": "secret"}, "Wrong password"), ({"kb_per_s": 0}, "it does not send it")],
)
def test_a_map_is_withheld_with_the_reason(options, refusal):
    game = lobby(**options)
    client = fetching(game.join(password="guess"))
    game.run(0.5)
    assert refusal in client.refusal and client.bytes_in == 0


def test_a_change_of_map_is_fetched_by_the_seated_and_by_those_still_fetching_the_last():
    game = lobby(password="secret")
    admitted = fetching(game.join("Ann", password="secret"))
    game.run_until(lambda: admitted.session, 2)
    late = fetching(game.join("Bob", password="secret"))
    game.run_until(lambda: late.bytes_in, 1)
    serve(game, OTHER).run_until(lambda: not admitted.session, 1)
    game.run_until(lambda: admitted.session and late.session, 3)
    assert admitted.download.file == late.download.file == OTHER


@pytest.mark.parametrize("backlog", [StillLoading(), Say("Hello", team_only=False)])
def test_a_download_outlasts_requests_that_arrive_in_a_heap(backlog):
    """As they do after a stall. One receipt that was refused would stop the download for good."""
    game = lobby()
    admitted = fetching(game.join())
    game.run_until(lambda: admitted.session, 2)
    serve(game, OTHER).run_until(lambda: admitted.bytes_in > len(FILE) + 10_000, 1)
    for _ in range(15):
        admitted.request(backlog)
    game.run_until(lambda: admitted.session, 3)
    assert admitted.download.file == OTHER


def test_a_client_that_is_still_busy_outlasts_the_handshake_but_not_for_ever():
    handler = (game := lobby()).host.connection_handler
    peer, still_here, kept = game.join().peer, HELLOS.encode(MapReceipt(b"")), []
    for minute in range(40):
        handler.greeted(peer, still_here, minute * 60_000_000)
        handler.expire(minute * 60_000_000)
        kept.append(peer in handler.validator.connections)
    assert kept == [True] * 32 + [False] * 8


def test_a_damaged_or_oversized_download_is_refused():
    download = MapDownload(hashlib.sha256(b"map").hexdigest(), 0)
    with pytest.raises(ProtocolError, match="does not match its digest"):
        download.receive(MapChunk(3, b"mop", b""), 0)
    assert download.file is None
    with pytest.raises(ProtocolError, match="over 64 MB"):
        MapDownload("", 0).receive(MapChunk(MAP_BYTES_MAX + 1, b"m", b""), 0)


def test_fuzzed_requests_for_the_map_raise_nothing():
    handler, random = (game := lobby()).host.connection_handler, np.random.default_rng(0)
    sound = [HELLOS.encode(m) for m in (MapRequest(handler.uploads.digest, b""), MapReceipt(b"1"))]
    turned_away = 0
    for number in range(1000):
        handler.connected(7, "127.0.0.1", 0)
        handler.greeted(7, mutate(random, sound[number % 2]), 0)
        handler.settle(0)
        turned_away += 7 not in handler.validator.connections
        game.host.outbox.take()
    assert 100 < turned_away < 950
