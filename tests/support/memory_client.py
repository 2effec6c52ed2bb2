"""A client of a `MemoryGame`: the real `ClientConnection`, with a record of all that it is told."""

from constrictor.client.connection import ClientConnection
from constrictor.client.map_fetcher import MapFetcher
from constrictor.client.session import Session
from constrictor.shared.commands import Intent
from constrictor.shared.step import Triggers
from constrictor.wire.messages import REQUESTS
from constrictor_kit.address import Address
from constrictor_kit.clock import ClockEstimate
from support.memory_link import MemoryLink, MemoryLoader


class Steady:
    """A pilot who holds whatever `intent` is set to."""

    def __init__(self):
        self.intent = Intent()

    def command(self, view):
        return self.intent.command()


class Client:
    """Its last session outlasts the connection, so that a test can look at how that ended."""

    def __init__(self, game, identity, address, link, fps, pilot, clock_offset_us, clock_rate):
        self.game, self.identity, self.address = game, identity, address
        self.conditions, self.pilot = link, pilot
        self.clock, self.loader = ClockEstimate(), MemoryLoader(game)
        self.session = self.token = self.disconnect = None
        self.frame_us, self.next_frame_us = 1e6 / fps, game.now_us
        self.offset_us, self.rate = clock_offset_us, clock_rate
        self.received, self.sent, self.events = [], [], []
        self.progress, self.story = [], []
        """The story has a word for each other thing that the listener was told."""
        self.frozen, self.is_blocked, self.cut_until_us = False, False, 0
        self.after_frame = lambda: None

    def connect(self, server="127.0.0.1", system="linux", maps=None):
        maps = maps or MapFetcher(self.loader)
        self.connection = ClientConnection(
            Address(server, 1), self.identity, self._dial, maps, self, system
        )
        self.connection.start(self.local_us)

    @property
    def view(self):
        return self.session.view

    @property
    def player(self):
        return self.session.player

    @property
    def peer(self):
        return self.link.peer

    @property
    def refusal(self):
        return self.disconnect.reason if self.disconnect and not self.session else None

    @property
    def body(self):
        """As the server has it."""
        return self.game.state.bodies[self.player]

    @property
    def local_us(self):
        return round(self.game.now_us * self.rate) + self.offset_us

    def cut(self, seconds):
        self.cut_until_us = self.game.now_us + seconds * 1e6

    def send(self, method, *data, reliable=True):
        """Go below the connection, which sends nothing odd."""
        self.sent += data
        self.link.carry(self.link.up, (method, data), reliable)

    def request(self, message):
        self.send("request", REQUESTS.encode(message))

    def frame(self):
        self.next_frame_us = max(self.next_frame_us + self.frame_us, self.game.now_us)
        self.connection.update(self.local_us)

    def begin_session(self, welcome, local_us):
        config, self.token = self.game.host.config, welcome.token
        self.session = Session(
            welcome, config.layout, config.world, self.clock, local_us, Triggers()
        )
        return self.session

    def run_frame(self, session):
        self.clock.steer(self.local_us)
        for packet in session.frame(self.local_us, self.pilot):
            self.connection.send_commands(packet)
        self.events += session.view.events
        self.after_frame()

    def recall_tokens(self, fingerprint):
        return ()

    def on_progress(self, text):
        self.progress.append(text)

    def on_joined(self, session, *, is_change):
        self.story.append("changed" if is_change else "joined")

    def on_changing(self):
        self.session = None
        self.story.append("changing")

    def on_interrupted(self, reason):
        self.session, self.interruption = None, reason
        self.story.append("interrupted")

    def on_closed(self, disconnect):
        self.disconnect = disconnect
        self.story.append("closed")

    def _dial(self):
        self.link = MemoryLink(self)
        return self.link
