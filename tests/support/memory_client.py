"""A client of a `MemoryGame`."""

from constrictor.client import handshake
from constrictor.client.session import Session
from constrictor.server.outbox import Channel
from constrictor.shared.commands import Intent
from constrictor.shared.step import Triggers
from constrictor.wire.bad_link import BadLink
from constrictor.wire.messages import (
    REQUESTS,
    SERVER_MESSAGES,
    Challenge,
    Disconnect,
    MapChange,
    MapLoaded,
    Welcome,
    WelcomeReceived,
)
from constrictor_kit.clock import ClockEstimate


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
        self.clock, self.session, self.refusal, self.token = ClockEstimate(), None, None, None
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
            self.session = Session(
                message, config.layout, config.world, self.clock, self.local_us, Triggers()
            )
            self.session.continue_numbering(self.commands_sent)
            self.request(WelcomeReceived())
        elif isinstance(message, MapChange) and message.challenge:
            self.load_map(message.challenge)

    def load_map(self, challenge):
        self.request(MapLoaded(challenge.nonce, challenge.map_digest))
