"""The client's real state machine follows the real host from one mode or map to the next."""

from dataclasses import replace

import pytest

from constrictor.client.connection import ConnectionState as State
from constrictor.client.map_fetcher import MapFetcher
from constrictor.core.limits import MAP_BYTES_MAX
from constrictor.server import admin
from constrictor.server.outbox import Channel
from constrictor.shared.events import Ended
from constrictor.wire.map_transfer import MapChunk
from constrictor.wire.messages import (
    GREETINGS,
    HELLOS,
    PROTOCOL,
    Challenge,
    PlayerLeft,
    StillLoading,
)
from constrictor_kit.bad_link import BAD_LINK
from support.memory_game import MemoryGame
from support.memory_link import MemoryLoader
from support.visits import FILES, MOMENTS, finish, plays, run_to, serve, visit


def chunks_to(client):
    chunk_ids = (Channel.GREETING, 3), (Channel.RELIABLE, 50)
    return sum(bool(data) and (channel, data[0]) in chunk_ids for channel, data in client.received)


def test_a_change_of_map_is_told_step_by_step_and_keeps_the_link():
    game, ann = visit("waiting for the server's load", link=BAD_LINK)
    serve(game, FILES[0])
    game.run_until(lambda: plays(ann), 10)
    assert ann.progress[2:4] == ["The server is loading the next map", "Asking for a.glb"]
    assert ann.progress[-1] == "Downloading a.glb: 100% of 0.1 MB"
    assert (ann.story, len(game.links)) == (["joined", "changing", "changed"], 1)


def test_a_change_of_mode_loads_nothing_and_numbers_its_commands_on():
    game, ann = visit("playing", link=BAD_LINK)
    game.run(2)
    sent = ann.session.commands_sent
    game.host.reconfigure(replace(game.config, mode="practice"))
    game.run_until(lambda: "changed" in ann.story, 2)
    assert ann.session.commands_sent >= sent > 100
    game.run_until(lambda: plays(ann), 5)
    assert (ann.view.mode, len(ann.loader.loads)) == ("practice", 1)


def test_the_result_is_shown_although_the_change_comes_in_the_same_frame():
    game, ann = visit("playing", fps=1)
    admin.run("end", game.host)
    game.run_until(lambda: game.logged(Ended), 1)
    serve(game)
    game.run_until(lambda: ann.story[1:], 2)
    assert any(isinstance(event, Ended) for event in ann.events)


@pytest.mark.parametrize("file", [b"", FILES[1]], ids=["scene", "file"])
@pytest.mark.parametrize("moment", [moment for moment in MOMENTS if moment != "paused"])
def test_a_map_may_change_at_any_moment(moment, file):
    game, ann = visit(moment, link=BAD_LINK)
    ann.loader.load_s = 0.5
    serve(game, file, name="another")
    game.run_until(lambda: plays(ann), 30)
    assert "interrupted" not in ann.story and game.logged(PlayerLeft) == []


def test_a_client_that_was_away_takes_its_slot_before_it_loads_the_new_map():
    game, ann = visit("playing")
    ann.cut(10)
    ann.loader.load_s = 25
    serve(game)
    run_to(ann, State.CHANGING_MAP, 13)
    game.run_until(lambda: plays(ann), 30)
    assert (ann.story, game.logged(PlayerLeft)) == (["joined", "interrupted", "joined"], [])


def test_a_newcomer_waits_for_a_server_that_is_loading():
    game = MemoryGame(mode="deathmatch")
    game.host.begin_map_change()
    ann = game.join(fps=10)
    run_to(ann, State.CHANGING_MAP)
    finish(game)
    game.run_until(lambda: plays(ann), 3)
    assert ann.story == ["joined"]


@pytest.mark.parametrize("moment", ["loading", "loading the next map"])
def test_a_map_that_does_not_load_ends_it_with_the_reason(moment):
    game, ann = visit(moment)
    ann.loader.failure = "Cannot load the map."
    game.run(0.2)
    assert ann.refusal == "Cannot load the map."


@pytest.mark.parametrize(
    ("chunk", "reason"),
    [
        (MapChunk(3, b"mop", b""), "The map arrived damaged: it does not match its digest."),
        (MapChunk(MAP_BYTES_MAX + 1, b"m", b""), "The map is over 64 MB, which is the limit."),
    ],
)
def test_a_damaged_or_oversized_download_is_refused(chunk, reason):
    ann = (game := serve(MemoryGame(), b"map")).join()
    run_to(ann, State.LOADING)
    ann.link.down.send((Channel.GREETING, GREETINGS.encode(chunk)), 0)
    game.run(0.1)
    assert (ann.refusal, ann.loader.files) == (reason, {})


def test_a_server_that_answers_but_sends_no_more_of_its_map_is_given_a_minute():
    game, ann = visit("downloading", fps=2)
    game.host.offer.uploads.tick = lambda *_: None
    game.run(59)
    assert ann.disconnect is None
    game.run(3)
    assert ann.refusal == "The server has stopped sending its map."


def test_a_slow_download_lasts_as_long_as_chunks_come_although_no_keepalive_is_answered():
    game = serve(MemoryGame({"server": {"map_upload_kb_per_s": 1}}), FILES[0] + FILES[1][:5000])
    ann = game.join(fps=2)
    send, keepalive = ann.link.send, HELLOS.encode(StillLoading())
    ann.link.send = lambda kind, data: data == keepalive or send(kind, data)
    game.run_until(lambda: ann.story, 70)
    assert (ann.story, game.now_us > 62_000_000) == (["joined"], True)


def test_a_map_s_name_is_shown_as_plain_text():
    challenge = Challenge(PROTOCOL, "a\x1b[2J\nb.glb", "1", b"", b"")
    words = MapFetcher(MemoryLoader(MemoryGame())).begin(challenge)
    assert words.startswith("Asking for a") and words.isprintable()


def test_a_connection_that_shares_a_fetcher_does_not_wait_for_a_map_that_was_replaced():
    maps = MapFetcher(loader := MemoryLoader(MemoryGame()))
    old, new = (Challenge(PROTOCOL, name, name, b"", b"") for name in ("old", "new"))
    loader.load_s = 9
    maps.begin(old)
    maps.begin(new)
    assert [maps.poll(challenge, "", print, 0) for challenge in (old, new)] == ["old", ""]


def test_connections_that_share_a_fetcher_download_once_even_if_the_first_leaves():
    game = serve(MemoryGame({"server": {"map_upload_kb_per_s": 100}}, mode="deathmatch"), FILES[0])
    maps = MapFetcher(loader := MemoryLoader(game))
    first, *others = swarm = [game.join(f"P{n}", fps=10, connects=False) for n in range(3)]
    for client in swarm:
        client.loader = loader
        client.connect(maps=maps)
    game.run_until(lambda: chunks_to(first) > 20, 2)
    first.connection.leave()
    game.run_until(lambda: all(map(plays, others)), 5)
    serve(game, FILES[1]).run_until(lambda: all(map(plays, others)), 5)
    assert sum(map(chunks_to, swarm)) == 2 * 63
    assert list(loader.files.values()) == FILES[:2]
