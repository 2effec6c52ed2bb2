"""A server and its clients in one process, on a fake clock, joined by in-memory bad links."""

import numpy as np

from constrictor.client import handshake
from constrictor.client.autopilot import Autopilot
from constrictor.client.clock import ServerClock
from constrictor.client.session import Session
from constrictor.config.rules_file import make_rules
from constrictor.core.ticks import tick_at, tick_start_us
from constrictor.match.match import MatchConfig
from constrictor.server.host import Host, Options
from constrictor.server.outbox import Channel
from constrictor.shared.commands import Intent
from constrictor.testing.box_world import FLOOR, BoxWorld, flat_layout
from constrictor.wire.bad_link import PERFECT, BadLink
from constrictor.wire.messages import (
    REQUESTS,
    SERVER_MESSAGES,
    Challenge,
    Disconnect,
    MapChange,
    MapLoaded,
    Welcome,
)
from constrictor_kit.secret import secret_from_seed

ARMED = {
    "server": {"countdown_s": 0.1, "results_s": 0.5},
    "royale": {"plane": False, "loadout": ["rifle", "pistol"], "second_life_phases": 0},
    "respawn": {"protection_s": 0},
    "loot": {"filled_share": 0},
}


class Steady:
    """A pilot who holds whatever `intent` is set to."""

    def __init__(self):
        self.intent = Intent()

    def command(self, view):
        return self.intent.command()


class Client:
    def __init__(self, game, peer, identity, link, fps, pilot, clock_offset_us, clock_rate):
        self.game, self.peer, self.identity, self.pilot = game, peer, identity, pilot
        self.up, self.down = BadLink(link, game.random), BadLink(link, game.random)
        self.clock, self.session, self.refusal, self.token = ServerClock(), None, None, None
        self.digest = game.config.layout.digest
        self.frame_us, self.next_frame_us = 1e6 / fps, game.now_us
        self.offset_us, self.rate = clock_offset_us, clock_rate
        self.received, self.sent, self.events = [], [], []
        self.frozen, self.commands_sent = False, 0
        self.after_frame = lambda: None

    @property
    def view(self):
        return self.session.view

    @property
    def player(self):
        return self.session.player

    @property
    def body(self):
        """As the server has it."""
        return self.game.state.bodies[self.player]

    @property
    def local_us(self):
        return round(self.game.now_us * self.rate) + self.offset_us

    def send(self, method, *data, reliable=True):
        self.sent += data
        self.up.send((method, data), self.game.now_us, reliable=reliable)

    def request(self, message):
        self.send("request", REQUESTS.encode(message))

    def frame(self):
        self.next_frame_us = max(self.next_frame_us + self.frame_us, self.game.now_us)
        for channel, data in self.down.receive(self.game.now_us):
            self.received.append((channel, data))
            self._receive(channel, data)
        if self.session and not self.session.disconnect:
            self.clock.steer(self.local_us)
            for packet in self.session.frame(self.local_us, self.pilot):
                self.send("commands", packet, reliable=False)
            self.events += self.view.events
            self.after_frame()

    def _receive(self, channel, data):
        if channel is Channel.GREETING:
            greeting = handshake.read_greeting(data)
            if isinstance(greeting, Disconnect):
                self.refusal = greeting.reason
            elif isinstance(greeting, Challenge):
                self.send("greeted", handshake.answer(greeting, self.identity, self.digest))
        elif channel is Channel.ADMIT:
            self.send("entered")
        elif channel is Channel.RELIABLE and self.session is None:
            if isinstance(welcome := SERVER_MESSAGES.decode(data), Disconnect):
                self.refusal = welcome.reason
                return
            self._follow(welcome)
        elif channel is Channel.RELIABLE:
            self.session.receive_message(data)
            if successor := self.session.successor:
                self.commands_sent, self.session = self.session.commands_sent, None
                self._follow(successor)
        elif channel is Channel.SNAPSHOT and self.session:
            self.session.receive_snapshot(data, self.local_us)

    def _follow(self, message):
        config = self.game.host.config
        if isinstance(message, Welcome):
            self.token = message.token
            self.session = Session(message, config.layout, config.world, self.clock, self.local_us)
            self.session.continue_numbering(self.commands_sent)
        elif isinstance(message, MapChange) and message.challenge:
            self.load_map(message.challenge)

    def load_map(self, challenge):
        self.request(MapLoaded(challenge.nonce, challenge.map_digest))


class MemoryGame:
    def __init__(
        self,
        *rules,
        mode="royale",
        mode_class=None,
        boxes=(),
        floor=FLOOR,
        layout=None,
        seed=0,
        start_us=0,
        **options,
    ):
        layout = layout or flat_layout()
        setting = make_rules(ARMED, *rules), layout, BoxWorld(boxes, floor)
        self.config = MatchConfig(mode, *setting, mode_class=mode_class)
        self.random = np.random.default_rng(seed)
        options = Options(secret_from_seed(seed), **options)
        self.host = Host(self.config, options, np.random.default_rng(seed + 1).bytes)
        self.now_us, self.tick = start_us, tick_at(start_us)
        self.clients, self.journal = {}, []
        self.after_tick = lambda: None

    @property
    def state(self):
        return self.host.match.state

    def logged(self, kind):
        return [entry for entry in self.journal if isinstance(entry, kind)]

    def join(
        self,
        name="Ann",
        link=PERFECT,
        fps=30,
        pilot=None,
        address="127.0.0.1",
        clock_offset_us=987_654_321,
        clock_rate=1.0,
        **identity,
    ):
        if pilot == "auto":
            pilot = Autopilot(self.config.world, self.random)
        peer, identity = len(self.clients) + 2, handshake.Identity(name, **identity)
        client = Client(
            self, peer, identity, link, fps, pilot or Steady(), clock_offset_us, clock_rate
        )
        self.clients[peer] = client
        self.host.connection_handler.connected(peer, address, self.now_us)
        return client

    def start(self, count=2, **client):
        """Join some clients, and run until they are all in play."""
        clients = [self.join(f"P{number}", **client) for number in range(count)]
        self.run_until(lambda: all(c.session and c.view.body["stance"] for c in clients), 10)
        return clients

    def bystanders(self, *clients):
        """Stop drawing clients whose bodies are all that a test needs, for up to 8 s."""
        for client in clients:
            client.frozen = True

    def run(self, seconds):
        self.run_until(lambda: False, seconds, must=False)

    def run_until(self, done, seconds, must=True):
        end_us = self.now_us + round(seconds * 1e6)
        while not done():
            if self.now_us >= end_us:
                assert not must, f"not within {seconds} s"
                return
            self._step()

    def _step(self):
        clients = [client for client in self.clients.values() if not client.frozen]
        tick_us = tick_start_us(self.tick + 1)
        self.now_us = max(min([tick_us, *(round(c.next_frame_us) for c in clients)]), self.now_us)
        if self.now_us >= tick_us:
            self._tick()
        for client in clients:
            if round(client.next_frame_us) <= self.now_us:
                client.frame()

    def _tick(self):
        """Like the real server, read the sockets only as a tick starts."""
        self.tick += 1
        for peer, client in self.clients.items():
            for method, data in client.up.receive(self.now_us):
                getattr(self.host.connection_handler, method)(peer, *data, self.now_us)
        if self.host.is_paused:
            self.host.stand_by(self.now_us)
        elif not self.host.is_finished:
            self.host.tick(self.tick, self.now_us)
        self.journal += self.host.journal
        self.host.journal.clear()
        for peer, channel, data in self.host.outbox.take():
            reliable = channel is not Channel.SNAPSHOT
            self.clients[peer].down.send((channel, data), self.now_us, reliable=reliable)
        self.after_tick()
