"""A link that dies in a handshake, a load or a pause is noticed, and costs nobody their slot."""

import hashlib
from dataclasses import replace

import pytest

from constrictor.client import handshake
from constrictor.server.outbox import Channel
from constrictor.wire.map_transfer import CHUNK_BYTES, MapRequest
from constrictor.wire.messages import (
    GREETINGS,
    HELLOS,
    REQUESTS,
    SERVER_MESSAGES,
    Disconnect,
    MapLoaded,
    StillHere,
    StillLoading,
    Welcome,
)
from constrictor_kit.timed import SECOND_US
from support.memory_game import MemoryGame

FILE = bytes(range(256)) * 40
DIGEST = hashlib.sha256(FILE).hexdigest()


class Door:
    """A server's connections, driven by hand. No tick is run, so minutes cost nothing."""

    def __init__(self):
        self.host, self.now_us = MemoryGame(min_players=9).host, 0
        self.handler, self.heard = self.host.connection_handler, {}

    def wait(self, seconds):
        self.now_us += round(seconds * SECOND_US)
        self.handler.expire(self.now_us)
        self.host.stand_by(self.now_us)
        for peer, channel, data in self.host.outbox.take():
            codec = {Channel.GREETING: GREETINGS, Channel.RELIABLE: SERVER_MESSAGES}.get(channel)
            self.heard.setdefault(peer, []).append(codec.decode(data) if codec else channel)

    def take(self, peer):
        self.wait(0)
        return self.heard.pop(peer, [])

    def knock(self, peer, address="127.0.0.1"):
        self.handler.connected(peer, address, self.now_us)
        return self.take(peer)[0]

    def enter(self, peer, token=b"", *, has_map=True):
        """Return the answer to the hello."""
        challenge = self.knock(peer)
        identity = handshake.Identity("Ann", tokens=(token,), resuming=bool(token))
        hello = handshake.answer(challenge, identity, challenge.map_digest if has_map else None)
        self.handler.greeted(peer, hello, self.now_us)
        answer = self.take(peer)[0]
        self.handler.entered(peer, self.now_us)
        return answer

    def send(self, peer, message):
        if self.handler.connections[peer].player is None:
            self.handler.greeted(peer, HELLOS.encode(message), self.now_us)
        else:
            self.handler.request(peer, REQUESTS.encode(message), self.now_us)

    def change_map(self):
        config = self.host.config
        layout = replace(config.layout, name="a.glb", digest=DIGEST)
        self.host.begin_map_change()
        self.host.reconfigure(replace(config, layout=layout, map_file=FILE))


@pytest.mark.parametrize("moment", ["handshake", "server's load", "client's load"])
def test_a_busy_client_is_answered_and_kept_for_ten_minutes(moment):
    door = Door()
    door.knock(2) if moment == "handshake" else door.enter(2)
    if moment == "server's load":
        door.host.begin_map_change()
    elif moment == "client's load":
        door.change_map()
    door.take(2)
    for _ in range(10):
        door.send(2, StillLoading())
        door.wait(60)
    assert door.take(2) == [StillHere()] * 10


def test_a_slot_outlasts_a_load_that_comes_an_hour_after_its_handshake():
    door = Door()
    door.knock(2)
    door.send(2, StillLoading())
    challenge = door.host.offer.challenge(connection := door.handler.connections[2])
    hello = handshake.answer(challenge, handshake.Identity("Ann"), challenge.map_digest)
    door.handler.greeted(2, hello, 0)
    door.handler.entered(2, 0)
    door.now_us = connection.heard_us = 3600 * SECOND_US
    door.host.begin_map_change()
    for _ in range(10):
        door.send(2, StillLoading())
        door.wait(60)
    assert door.host.slots[0].connection is connection


def test_asking_for_another_map_does_not_prolong_a_handshake():
    door = Door()
    door.knock(2)
    while Channel.HANG_UP not in door.take(2) and door.now_us < 3600 * SECOND_US:
        door.send(2, StillLoading())
        door.send(2, MapRequest("another", b""))
        door.wait(60)
    assert door.now_us == 32 * 60 * SECOND_US


@pytest.mark.parametrize(("is_loading", "kept_s"), [(False, 20), (True, 140)])
def test_a_client_that_hangs_up_in_a_load_is_waited_for_as_long_as_it_redials(is_loading, kept_s):
    door = Door()
    door.enter(2)
    if is_loading:
        door.host.begin_map_change()
    door.handler.disconnected(2, door.now_us)
    door.wait(kept_s - 1)
    assert len(door.host.slots) == 1
    door.wait(1)
    assert len(door.host.slots) == 0


def test_keepalives_are_free_while_the_clock_is_paused_but_a_flood_is_not():
    door = Door()
    door.enter(2)
    door.take(2)
    for _ in range(300):
        door.send(2, StillLoading())
        assert door.take(2) == [StillHere()]
    for _ in range(300):
        door.handler.request(2, REQUESTS.encode(StillLoading()), door.now_us)
    assert "too many requests" in door.take(2)[0].reason


def test_no_answer_follows_the_end_of_the_handshake():
    """The engine would refuse to send it."""
    door = Door()
    challenge = door.knock(2)
    door.send(2, StillLoading())
    hello = handshake.answer(challenge, handshake.Identity("Ann"), challenge.map_digest)
    door.handler.greeted(2, hello, 0)
    assert door.take(2)[1:] == [Channel.ADMIT]


def test_a_newcomer_who_was_never_welcomed_wins_its_slot_back():
    door = Door()
    door.host.begin_map_change()
    token = door.enter(2).token
    assert not any(isinstance(message, Welcome) for message in door.take(2))
    assert door.enter(3, token).token == token
    assert [(slot.name, slot.connection.peer) for slot in door.host.slots] == [("Ann", 3)]


def test_a_slot_is_kept_while_its_client_fetches_the_map_that_came_while_it_was_away():
    door = Door()
    token = door.enter(2).token
    door.wait(10)
    door.change_map()
    door.enter(3, token, has_map=False)
    challenge = door.take(3)[1].challenge
    for _ in range(5):
        door.send(3, StillLoading())
        door.wait(60)
    door.take(3)
    door.send(3, MapLoaded(challenge.nonce, DIGEST))
    welcome = door.take(3)[1]
    assert (welcome.player, welcome.token, len(door.host.slots)) == (0, token, 1)


def test_only_a_client_that_resumes_may_come_without_the_map():
    assert "Your copy of the map" in Door().enter(2, has_map=False).reason


def test_a_download_goes_on_from_where_its_link_was_lost():
    door = Door()
    door.change_map()
    door.knock(2)
    door.send(2, MapRequest(DIGEST, b"", 2))
    assert b"".join(chunk.data for chunk in door.take(2)) == FILE[2 * CHUNK_BYTES :]
    door.knock(3)
    door.send(3, MapRequest(DIGEST, b"", 2**31))
    assert door.take(3) == []


def test_dead_handshakes_do_not_shut_their_address_out_and_live_ones_are_not_closed():
    door, home = Door(), "192.0.2.1"
    for peer in range(2, 10):
        door.knock(peer, home)
    assert isinstance(door.knock(10, home), Disconnect)
    door.wait(7)
    for peer in range(3, 10):
        door.send(peer, StillLoading())
    answers = [isinstance(door.knock(peer, home), Disconnect) for peer in (11, 12)]
    assert (answers, door.take(2)) == ([False, True], [Channel.HANG_UP])
