"""No snapshot goes to a client before it has answered its latest Welcome."""

from dataclasses import replace

import pytest

from constrictor.client import handshake
from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.server import idle_watch
from constrictor.server.outbox import Channel
from constrictor.shared.commands import Intent
from constrictor.wire import packets
from constrictor.wire.messages import (
    GREETINGS,
    REQUESTS,
    SERVER_MESSAGES,
    Disconnect,
    MapChange,
    MapLoaded,
    PlayerLeft,
    Said,
    Say,
    StillLoading,
    Welcome,
    WelcomeReceived,
)
from support.memory_game import MemoryGame

HEADER = bytes(packets.COMMANDS_HEADER_BYTES)
RESTING = HEADER + bytes(Intent().command())


class Visitor:
    """One client of a host, driven by hand. Unless told to, it sends only resting Commands."""

    def __init__(self, **options):
        self.host = MemoryGame(**{"min_players": 9} | options).host
        self.handler, self.tick, self.peer, self.token = self.host.connection_handler, 0, 1, b""
        self.messages = []

    @property
    def now_us(self):
        return tick_start_us(self.tick)

    def enter(self, *, has_map=True):
        self.token = self.greet(has_map=has_map).token
        self.handler.entered(self.peer, self.now_us)

    def greet(self, *, has_map):
        self.peer += 1
        self.handler.connected(self.peer, "127.0.0.1", self.now_us)
        challenge = self._greeting()
        identity = handshake.Identity("Ann", tokens=(self.token,), resuming=bool(self.token))
        hello = handshake.answer(challenge, identity, challenge.map_digest if has_map else None)
        self.handler.greeted(self.peer, hello, self.now_us)
        return self._greeting()

    def _greeting(self):
        (data,) = (out.data for out in self.host.outbox.take() if out.channel is Channel.GREETING)
        return GREETINGS.decode(data)

    def send(self, request):
        self.handler.request(self.peer, REQUESTS.encode(request), self.now_us)

    def run(self, seconds):
        """Return how many snapshots came."""
        snapshots = 0
        for _ in range(ticks_in(seconds)):
            self.tick += 1
            if self.tick % 30 == 0:
                self.handler.commands(self.peer, RESTING, self.now_us)
            self.host.tick(self.tick, self.now_us)
            for _, channel, data in self.host.outbox.take():
                snapshots += channel is Channel.SNAPSHOT
                if channel is Channel.RELIABLE:
                    self.messages.append(SERVER_MESSAGES.decode(data))
        return snapshots

    def stall(self, minutes):
        """Say only that the map is still loading, once a minute."""
        for _ in range(minutes):
            self.tick += ticks_in(59.8)
            self.send(StillLoading())
            self.run(0.2)

    def heard(self, kind):
        return [message for message in self.messages if isinstance(message, kind)]

    def change_mode(self, mode):
        self.host.reconfigure(replace(self.host.config, mode=mode))

    def change_map(self):
        layout = replace(self.host.config.layout, name="next", digest="next")
        self.host.begin_map_change()
        self.host.reconfigure(replace(self.host.config, layout=layout))

    def load_map(self):
        challenge = self.heard(MapChange)[-1].challenge
        self.send(MapLoaded(challenge.nonce, challenge.map_digest))

    @property
    def reasons_for_leaving(self):
        return [entry.reason for entry in self.host.journal if isinstance(entry, PlayerLeft)]


@pytest.mark.parametrize("occasion", ["join", "join a match", "resume", "mode", "map"])
def test_snapshots_wait_for_the_answer(occasion):
    in_match = {"mode": "deathmatch", "bots": 2, "min_players": 0}
    ann = Visitor(**in_match if occasion == "join a match" else {})
    ann.run(0.2)
    ann.enter()
    if not occasion.startswith("join"):
        ann.run(0.1)
        ann.send(WelcomeReceived())
        assert ann.run(0.1) == 3
    if occasion == "resume":
        ann.enter()
    elif occasion == "mode":
        ann.change_mode("deathmatch")
    elif occasion == "map":
        ann.change_map()
        assert ann.run(0.2) == 0
        ann.load_map()
    assert ann.run(0.2) == 0
    assert len(ann.heard(Welcome)) == (1 if occasion.startswith("join") else 2)
    ann.send(WelcomeReceived())
    assert ann.run(0.2) == 6


def test_only_the_answer_to_the_latest_welcome_counts():
    ann = Visitor()
    ann.enter()
    ann.run(0.1)
    ann.change_mode("deathmatch")
    ann.run(0.1)
    ann.send(WelcomeReceived())
    assert (len(ann.heard(Welcome)), ann.run(0.2)) == (2, 0)
    ann.send(WelcomeReceived())
    assert ann.run(0.2) == 6


def test_an_answer_cannot_be_given_ahead():
    ann = Visitor()
    ann.enter()
    ann.run(0.1)
    for _ in range(3):
        ann.send(WelcomeReceived())
    ann.change_mode("deathmatch")
    assert ann.run(0.2) == 0


def test_an_answer_neither_takes_nor_needs_the_ration_of_requests():
    ann = Visitor()
    ann.enter()
    ann.run(0.1)
    ann.change_mode("deathmatch")
    ann.run(0.1)
    for request in (WelcomeReceived(), *[Say("Hello", False)] * 9, WelcomeReceived()):
        ann.send(request)
    assert (ann.run(0.2), len(ann.heard(Said))) == (6, 8)


def test_a_client_that_talks_but_never_answers_loses_its_slot_after_fifteen_seconds():
    ann = Visitor()
    ann.enter()
    ann.run(14.8)
    assert len(ann.host.slots) == 1
    ann.run(0.6)
    assert ann.reasons_for_leaving == ["did not answer its welcome"]
    assert ann.heard(Disconnect)[0].reason == "Your game did not answer the server."


def test_an_answer_may_wait_behind_the_load_of_a_map():
    ann = Visitor()
    ann.enter()
    ann.run(0.1)
    ann.change_map()
    ann.run(16)
    ann.send(WelcomeReceived())
    ann.load_map()
    assert ann.run(0.4) == 0
    ann.send(WelcomeReceived())
    assert ann.run(0.2) == 6


@pytest.mark.parametrize("dodge", ["silence", "answers", "reconnecting"])
def test_no_play_on_the_welcome_holds_up_the_lobby_or_the_idle_kick(dodge):
    ann = Visitor(mode="deathmatch", min_players=1, idle_kick_s=1)
    ann.enter()
    ann.run(0.2)
    assert ann.host.match
    for _ in range(4):
        if dodge == "answers":
            ann.send(WelcomeReceived())
        elif dodge == "reconnecting" and len(ann.host.slots):
            ann.handler.disconnected(ann.peer, ann.now_us)
            ann.run(0.2)
            ann.enter()
        ann.run(0.4)
    assert ann.reasons_for_leaving == ["idle"]


def test_the_wait_for_an_answer_uses_none_of_the_room_for_late_commands():
    ann = Visitor()
    ann.enter()
    ann.run(0.4)
    grants = ann.handler.ring.queues["grants"]
    assert grants[0] == 24
    ann.send(WelcomeReceived())
    ann.run(0.05)
    ann.send(WelcomeReceived())
    assert grants[0] == 3


@pytest.mark.parametrize("has_slot", [False, True])
def test_a_claim_to_be_loading_holds_up_neither_the_lobby_nor_the_idle_kick(has_slot):
    ann = Visitor(mode="deathmatch", min_players=1, idle_kick_s=1)
    if has_slot:
        ann.enter()
        ann.run(0.05)
    ann.token = ann.token or b"invented"
    ann.enter(has_map=False)
    assert (ann.run(0.2), bool(ann.host.match)) == (0, True)
    for _ in range(3):
        ann.send(StillLoading())
        ann.run(0.4)
    assert ann.reasons_for_leaving == ["idle"]


def test_the_lobby_waits_for_someone_who_was_away_when_the_map_changed():
    ann = Visitor(mode="deathmatch", min_players=1)
    ann.enter()
    ann.run(0.05)
    ann.handler.disconnected(ann.peer, ann.now_us)
    ann.change_map()
    ann.enter(has_map=False)
    ann.run(0.5)
    assert ann.host.match is None
    ann.load_map()
    ann.run(0.2)
    assert ann.host.match


@pytest.mark.parametrize("dodge", ["commands", "reconnecting", "loading", "the next map"])
def test_nothing_that_a_client_says_stretches_its_half_hour_of_loading(dodge):
    ann = Visitor()
    ann.enter()
    ann.run(0.1)
    ann.send(WelcomeReceived())
    ann.change_map()
    ann.run(0.1)
    ann.stall(29)
    if dodge == "loading":
        ann.load_map()
        ann.run(0.1)
    if dodge in ("reconnecting", "loading"):
        ann.enter(has_map=False)
    elif dodge == "the next map":
        ann.change_map()
    ann.run(59 if dodge == "commands" else 0.2)
    assert not ann.reasons_for_leaving
    ann.stall(1)
    assert ann.reasons_for_leaving == ["did not load the map"]
    assert ann.heard(Disconnect)[-1].reason == "The map took too long to load."


def test_someone_who_has_long_had_the_map_cannot_claim_to_lack_it_but_has_time_for_the_next():
    ann = Visitor()
    ann.token = b"invented"
    ann.enter(has_map=False)
    ann.run(0.1)
    ann.load_map()
    ann.run(0.1)
    ann.tick += ticks_in(31 * 60)
    assert ann.greet(has_map=False) == Disconnect("The map took too long to load.", is_error=True)
    ann.change_map()
    ann.enter(has_map=False)
    ann.stall(29)
    assert not ann.reasons_for_leaving


def test_loading_each_map_only_as_its_match_ends_does_not_escape_the_idle_kick(monkeypatch):
    monkeypatch.setattr(idle_watch, "LOADING_TICKS_MAX", ticks_in(5))
    ann = Visitor(mode="deathmatch", min_players=0, bots=1, idle_kick_s=1)
    ann.enter()
    ann.run(0.05)
    for _ in range(2):
        assert not ann.reasons_for_leaving
        ann.change_map()
        ann.run(60 + 4)  # The lobby waits a minute for her.
        ann.host.end_match()
        ann.load_map()
        ann.run(0.05)
    assert ann.reasons_for_leaving == ["idle"]


def test_chat_puts_the_idle_kick_off():
    ann = Visitor(mode="deathmatch", min_players=1, idle_kick_s=1)
    ann.enter()
    for _ in range(4):
        ann.run(0.5)
        ann.send(Say("Still here", False))
    assert not ann.reasons_for_leaving
    ann.run(1.5)
    assert ann.reasons_for_leaving == ["idle"]


def test_nothing_of_the_next_game_comes_before_its_welcome():
    ann = Visitor()
    ann.enter()
    ann.run(0.1)
    ann.messages.clear()
    ann.change_mode("deathmatch")
    ann.run(0.1)
    assert isinstance(ann.messages[0], Welcome)


def test_a_new_connection_numbers_its_commands_afresh():
    ann = Visitor()
    ann.enter()
    ann.handler.ring.queues["newest"][0] = 5000
    ann.enter()
    assert ann.handler.ring.queues["newest"][0] == 0
