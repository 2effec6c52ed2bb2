"""A client in the scene tree: gives a `ClientConnection` its socket, map, clock and log.

It draws nothing. Whoever does listens for `framed`, and reads `view`.
"""

import sys
import time
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from constrictor.bots.bot import Bot
from constrictor.bots.standard.levels import HardBot
from constrictor.client.autopilot import Autopilot
from constrictor.client.connection import ClientConnection, ConnectionState
from constrictor.client.handshake import Identity
from constrictor.client.map_fetcher import MapFetcher
from constrictor.client.session import CommandSource, Session
from constrictor.client.view import View
from constrictor.core.text import plain_line
from constrictor.reporting import bot_errors, client_log, match_log
from constrictor.wire.messages import Disconnect, Request, Welcome
from constrictor_kit.address import Address
from constrictor_kit.bad_link import Conditions
from godot import Node, exposed, signal
from scripts.client import tokens
from scripts.client.client_transport import ClientTransport
from scripts.client.map_loader import WorldLoader
from scripts.maps.map_world import MapWorld
from scripts.mechanics.clock_sync import ClockSync
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting
from scripts.net.link import Link
from scripts.system.log_file import LogFile
from scripts.system.process import monotonic_us


@dataclass(frozen=True)
class JoinRequest:
    address: Address
    identity: Identity
    pilot: CommandSource | None
    """None puts a bot at the controls."""
    drawn: bool
    conditions: Conditions = field(default_factory=Conditions)
    log: LogFile = field(default_factory=lambda: LogFile(None))
    """Its owner closes it."""
    bot: type[Bot] = HardBot
    """Plays if there is no pilot."""


@exposed
class Client(Node):
    """It is its connection's `ConnectionListener`."""

    progressed = signal("text")
    loaded = signal()
    """The map is in. A listener may take long over it, since the server is not yet waiting."""
    joined = signal()
    framed = signal()
    """`view` has been brought up to date, and its `events` are this frame's."""
    interrupted = signal("text")
    """The connection is lost and `view` is gone. `joined` or `left` will follow."""
    changing = signal("text")
    """The server is changing its game, and `view` is gone. `joined` or `left` will follow."""
    left = signal("reason", "is_error")

    session: Session | None = None
    transport: ClientTransport | None = None
    _connection: ClientConnection[Session] | None = None

    def _ready(self) -> None:
        self.world = self.get_node_as("World", MapWorld)
        self._loader = WorldLoader(self.world)
        self._clock_sync = self.get_node_as("ClockSync", ClockSync)
        self._clock_sync.jumped.connect(self._note_clock_set)
        self.world.progressed.connect(self.progressed.emit)
        self.world.loaded.connect(self.loaded.emit)
        zone = self.get_node_as("SafeZone", SafeZone)
        self.framed.connect(lambda: zone.follow(self.view))
        for view_gone in (self.interrupted, self.changing, self.left):
            view_gone.connect(lambda *_: zone.forget())

    @property
    def view(self) -> View:
        assert self.session is not None, "there is a view only from `joined` until `left`"
        return self.session.view

    @property
    def route(self) -> str:
        """From `joined` on: direct, punched or relayed."""
        return self.transport.route if self.transport else ""

    def arrival(self) -> str:
        """Put `joined` in words, for a terminal."""
        if self._is_change:
            return plain_line(f"Now playing {self.view.info.title} on {self.view.layout.name}", 200)
        route = f" ({self.route})" if self._visit.address.code else ""
        return f"Joined as player {self.view.player}{route}"

    def join(self, visit: JoinRequest) -> None:
        """Ends in `left`, with or without `joined` before it."""
        self.leave()
        self._visit, self._sampled = visit, 0
        self._addresses, self.transport = cycle((visit.address,)), None
        self._unlogged: list[match_log.Line] = []
        self._loader.drawn, self._loader.navigation = visit.drawn, visit.pilot is None
        self._connection = ClientConnection(
            visit.address, visit.identity, self._dial, MapFetcher(self._loader), self, sys.platform
        )
        self._connection.start(monotonic_us())

    def request(self, message: Request) -> None:
        """Send one of `messages.Request`."""
        if self._connection:
            self._connection.request(message)

    def leave(self) -> None:
        """Quit for good, or give up connecting. It waits a moment for the server to hear of it."""
        if connection := self._connection:
            connection.leave()
            while connection.state is ConnectionState.LEAVING:
                time.sleep(0.005)
                connection.update(monotonic_us())

    def _process(self, delta: float) -> None:
        if self._connection:
            self._connection.update(monotonic_us())

    def _dial(self) -> ClientTransport:
        """The relay may be down, so every other try takes a direct route that has worked."""
        if self.transport and (direct := self.transport.direct_address):
            self._addresses = cycle((self._visit.address, direct))
        link = self.get_node_as("Link", Link)
        self.transport = ClientTransport(link, next(self._addresses), self._visit.conditions)
        return self.transport

    def recall_tokens(self, fingerprint: str) -> tuple[bytes, ...]:
        self._server = self._visit.address._replace(fingerprint=fingerprint)
        return tokens.recall(self._server, self._visit.identity.name)

    def begin_session(self, welcome: Welcome, local_us: int) -> Session:
        visit, world = self._visit, self.world
        tokens.remember(self._server, visit.identity.name, welcome.token)
        self._pilot = visit.pilot or Autopilot(world, np.random.default_rng(), visit.bot)
        clock, shooting = self._clock_sync.estimate, self.get_node_as("Shooting", Shooting)
        return Session(welcome, world.layout, world, clock, local_us, shooting)

    def run_frame(self, session: Session) -> None:
        assert self._connection is not None
        local_us = self._clock_sync.steer()
        for packet in session.frame(local_us, self._pilot):
            self._connection.send_commands(packet)
        for error in self._pilot.take_faults() if isinstance(self._pilot, Autopilot) else ():
            name = session.view.name_of(session.player)
            print(bot_errors.stopped_notice(name, str(error)))
            self._log_now(bot_errors.bot_error_line(session.player, name, str(error)))
        if not session.is_paused:
            if self._visit.log.is_open:
                self._write_log(session, local_us)
            self.framed.emit()

    def on_progress(self, text: str) -> None:
        self.progressed.emit(text)

    def on_joined(self, session: Session, *, is_change: bool) -> None:
        self.session, self._is_change = session, is_change
        if not is_change:
            self._unlogged = [{"event": "joined", "player": session.player, "route": self.route}]
        self.joined.emit()

    def on_changing(self) -> None:
        self.session = None
        self.changing.emit("The server is changing its game")

    def on_interrupted(self, reason: str) -> None:
        self.session = None
        self._log_now({"event": "reconnecting", "reason": reason})
        self.interrupted.emit(f"{reason} Trying to reconnect")

    def on_closed(self, disconnect: Disconnect) -> None:
        self.session = self._connection = None
        self._log_now({"event": "left", "reason": disconnect.reason})
        self._clock_sync.reset()
        self.left.emit(plain_line(disconnect.reason, 400), disconnect.is_error)
        if self._connection is None:  # Unless a listener has already joined somewhere else.
            self._loader.unload()

    def _write_log(self, session: Session, local_us: int) -> None:
        """Lines wait for the clock, so that every `t` is a real estimate."""
        view = session.view
        for event in view.events:
            self._unlogged += client_log.client_lines(event, view)
        if session.clock.is_synced:
            if (sample := local_us // client_log.SAMPLE_EVERY_US) != self._sampled:
                self._sampled = sample
                self._unlogged.append(client_log.client_sample(session))
            self._visit.log.write(self._unlogged, view.now_us, local_us)
            self._unlogged = []

    def _note_clock_set(self) -> None:
        if self._visit.log.is_open and self._clock_sync.estimate.is_synced:
            self._unlogged.append({"event": "clock_set"})

    def _log_now(self, line: match_log.Line) -> None:
        local_us, clock = monotonic_us(), self._clock_sync.estimate
        server_us = clock.now_us(local_us) if clock.is_fed else 0
        self._visit.log.write([*self._unlogged, line], server_us, local_us)
        self._unlogged = []
