"""A server hands its map file out: whole, at a bounded rate, and only to those it would admit."""

import numpy as np
import pytest

from constrictor.server.outbox import Channel
from constrictor.wire.map_transfer import MapChunk, MapReceipt, MapRequest
from constrictor.wire.messages import (
    GREETINGS,
    HELLOS,
    SERVER_MESSAGES,
    Say,
    StillLoading,
)
from constrictor_kit.bad_link import BAD_LINK
from support.fuzzing import mutate
from support.memory_game import MemoryGame
from support.visits import serve

FILE, OTHER = (np.random.default_rng(seed).bytes(300_000) for seed in (1, 2))


def lobby(kb_per_s=1000, **options):
    rules = {"server": {"map_upload_kb_per_s": kb_per_s}}
    return serve(MemoryGame(rules, **{"min_players": 9, **options}), FILE)


def bytes_in(client):
    codecs = {Channel.GREETING: GREETINGS, Channel.RELIABLE: SERVER_MESSAGES}
    heard = [codecs[channel].decode(data) for channel, data in client.received if channel in codecs]
    return sum(len(message.data) for message in heard if isinstance(message, MapChunk))


def answering(client, answer):
    """Have a client send this in place of each receipt."""
    send = client.link.send

    def swap(kind, data):
        send(kind, HELLOS.encode(answer) if isinstance(HELLOS.decode(data), MapReceipt) else data)

    client.link.send = swap
    return client


def files(client):
    return list(client.loader.files.values())


def test_a_newcomer_fetches_the_map_over_a_bad_link_while_the_match_goes_on():
    game = lobby(min_players=1, bots=1)
    (player,) = game.start(1)
    newcomer = game.join("Bob", link=BAD_LINK)
    game.run_until(lambda: newcomer.session, 6)
    assert files(newcomer) == [FILE] and player.session.prediction.corrections == 0


def test_all_downloads_share_one_rate_evenly():
    game = lobby(kb_per_s=200)
    clients = [game.join(f"P{number}") for number in range(4)]
    game.run(2)
    counts = [bytes_in(client) for client in clients]
    assert 370_000 < sum(counts) <= 400_000 and np.ptp(counts) < 2000


def test_a_client_that_guesses_its_receipts_or_asks_again_is_sent_no_more():
    game = lobby()
    again = MapRequest(game.config.layout.digest, b"")
    cheats = [answering(game.join("A"), MapReceipt(b"1234")), answering(game.join("B"), again)]
    game.run(2)
    assert [bytes_in(client) for client in cheats] == [122_880] * 2


@pytest.mark.parametrize(
    ("options", "refusal"),
    [({"password": "secret"}, "Wrong password"), ({"kb_per_s": 0}, "it does not send it")],
)
def test_a_map_is_withheld_with_the_reason(options, refusal):
    game = lobby(**options)
    client = game.join(password="guess")
    game.run(0.5)
    assert refusal in client.refusal and bytes_in(client) == 0


def test_a_change_of_map_is_fetched_by_those_with_a_slot_and_those_still_fetching_the_last():
    game = lobby(password="secret")
    admitted = game.join("Ann", password="secret")
    game.run_until(lambda: admitted.session, 2)
    late = game.join("Bob", password="secret")
    game.run_until(lambda: bytes_in(late), 1)
    serve(game, OTHER).run_until(lambda: not admitted.session, 1)
    game.run_until(lambda: admitted.session and late.session, 3)
    assert files(admitted)[-1] == files(late)[-1] == OTHER


@pytest.mark.parametrize("backlog", [StillLoading(), Say("Hello", team_only=False)])
def test_a_download_outlasts_requests_that_arrive_in_a_heap(backlog):
    """As they do after a stall. One receipt that was refused would stop the download for good."""
    game = lobby()
    admitted = game.join()
    game.run_until(lambda: admitted.session, 2)
    serve(game, OTHER).run_until(lambda: bytes_in(admitted) > len(FILE) + 10_000, 1)
    for _ in range(15):
        admitted.request(backlog)
    game.run_until(lambda: admitted.session, 3)
    assert files(admitted) == [FILE, OTHER]


def test_a_client_that_is_still_busy_outlasts_the_handshake_but_not_for_ever():
    handler = (game := lobby()).host.connection_handler
    peer, still_here, kept = game.join().peer, HELLOS.encode(MapReceipt(b"")), []
    for minute in range(40):
        handler.greeted(peer, still_here, minute * 60_000_000)
        handler.expire(minute * 60_000_000)
        kept.append(peer in handler.connections)
    assert kept == [True] * 32 + [False] * 8


def test_fuzzed_requests_for_the_map_raise_nothing():
    handler, random = (game := lobby()).host.connection_handler, np.random.default_rng(0)
    sound = [
        HELLOS.encode(m)
        for m in (MapRequest(game.host.offer.uploads.digest, b""), MapReceipt(b"1"))
    ]
    turned_away = 0
    for number in range(1000):
        handler.connected(7, "127.0.0.1", 0)
        handler.greeted(7, mutate(random, sound[number % 2]), 0)
        handler.settle(0)
        turned_away += 7 not in handler.connections
        game.host.outbox.take()
    assert 100 < turned_away < 950
