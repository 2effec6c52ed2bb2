"""A client: connects, loads the server's map, and runs the `Session` once a frame.

It draws nothing. Whoever does listens for `framed`, and reads `view`.
"""

import dataclasses
import time
from dataclasses import dataclass, field

import numpy as np

from constrictor import match_log
from constrictor.client import handshake
from constrictor.client.autopilot import Autopilot
from constrictor.client.session import Pilot, Session
from constrictor.client.view import View
from constrictor.command_line import Address
from constrictor.text import plain_line
from constrictor.wire.bad_link import Conditions
from constrictor.wire.messages import (
    NEWS,
    REQUESTS,
    Accepted,
    Challenge,
    Farewell,
    Leave,
    Refusal,
    Welcome,
)
from godot import Node, exposed, signal
from scripts.client import caller, tokens
from scripts.client.caller import Caller
from scripts.log_file import LogFile
from scripts.maps.map_world import MapWorld
from scripts.mechanics.clock_sync import ClockSync
from scripts.mechanics.shooting import Shooting
from scripts.net.link import Link
from scripts.process import monotonic_us

WELCOME_WAIT_US = 10_000_000
_GOODBYE_US = 700_000


@dataclass(frozen=True)
class Visit:
    address: Address
    identity: handshake.Identity
    pilot: Pilot | None
    """None puts a bot at the controls."""
    drawn: bool
    conditions: Conditions = field(default_factory=Conditions)
    log: LogFile = field(default_factory=lambda: LogFile(None))
    """Its owner closes it."""


@exposed
class Client(Node):
    progressed = signal("text")
    loaded = signal()
    """The map is in. A listener may take long over it, since the server is not yet waiting."""
    joined = signal()
    framed = signal()
    """`view` has been brought up to date, and its `happenings` are this frame's."""
    left = signal("reason", "is_error")

    session: Session | None = None
    caller: Caller | None = None

    def _ready(self) -> None:
        self.world = self.get_node_as("World", MapWorld)
        self._clock_sync = self.get_node_as("ClockSync", ClockSync)
        self.world.progressed.connect(self.progressed.emit)
        self.world.failed.connect(lambda reason: self._end(Farewell(reason, is_error=True)))
        self.world.loaded.connect(self._say_hello)

    @property
    def view(self) -> View:
        assert self.session is not None, "there is a view only from `joined` until `left`"
        return self.session.view

    def join(self, visit: Visit) -> None:
        """Ends in `left`, with or without `joined` before it."""
        self.leave()
        self._visit, self._sampled = visit, 0
        self._challenge: Challenge | None = None
        self._due_us: int | None = None
        self.caller = Caller(self.get_node_as("Link", Link), visit.address, visit.conditions)
        self.progressed.emit(f"Connecting to {visit.address}")

    def request(self, message: object) -> None:
        """Send a `Say`, `Mark` or `WatchNext`."""
        if self.caller and self.session:
            self.caller.send("request", REQUESTS.encode(message))

    def leave(self) -> None:
        """Quit for good, or give up connecting. It waits a moment for the server to hear of it."""
        if self.caller and self.session:
            self.request(Leave())
            until_us = monotonic_us() + _GOODBYE_US
            while self.caller.is_connected and monotonic_us() < until_us:
                self.caller.poll()
                time.sleep(0.005)
        self._end(Farewell("You left.", is_error=False))

    def _process(self, delta: float) -> None:
        for kind, data in self.caller.poll() if self.caller else ():
            if self.caller:
                self._receive(kind, data)
        if self.caller and self.session:
            self._run_frame(self.caller, self.session)
        elif self.caller and self._due_us is not None and monotonic_us() > self._due_us:
            self._end(Farewell("The server did not let this game in.", is_error=True))

    def _receive(self, kind: str, data: object) -> None:
        session = self.session
        if kind == caller.CLOSED and session:
            session.farewell = session.farewell or Farewell(str(data), is_error=True)
        elif kind == caller.CLOSED:
            self._end(Farewell(str(data), is_error=True))
        elif kind == caller.GREETING:
            self._greeted(handshake.read_greeting(data))
        elif kind == caller.NEWS and session:
            session.receive_news(data)
        elif kind == caller.NEWS and self._due_us is not None:
            self._welcomed(data)
        elif kind == caller.SNAPSHOT and session:
            session.receive_snapshot(data, monotonic_us())

    def _greeted(self, greeting: handshake.Greeting) -> None:
        if isinstance(greeting, Farewell):
            self._end(greeting)
        elif isinstance(greeting, Accepted):
            if self.caller:
                self.caller.enter()
        elif self._challenge is None:
            self._challenge, visit = greeting, self._visit
            self.world.load_map(greeting.map, drawn=visit.drawn, navigation=visit.pilot is None)

    def _say_hello(self) -> None:
        self.loaded.emit()
        if self.caller and self._challenge:
            identity, address = self._visit.identity, self._visit.address
            identity = dataclasses.replace(identity, tokens=tokens.recall(address, identity.name))
            self.caller.say_hello(
                handshake.answer(self._challenge, identity, self.world.layout.digest)
            )
            self._due_us = monotonic_us() + WELCOME_WAIT_US
            self.progressed.emit("Joining")

    def _welcomed(self, data: object) -> None:
        try:
            welcome = NEWS.decode(data)
        except Refusal as refusal:
            welcome = Farewell(f"The server sent {refusal}.", is_error=True)
        if isinstance(welcome, Farewell):
            self._end(welcome)
        elif isinstance(welcome, Welcome):
            visit, world = self._visit, self.world
            tokens.remember(visit.address, visit.identity.name, welcome.token)
            clock, shooting = self._clock_sync.restart(), self.get_node_as("Shooting", Shooting)
            self._pilot = visit.pilot or Autopilot(world, np.random.default_rng())
            self.session = Session(
                welcome, world.layout, world, clock, monotonic_us(), shooting.use_hands
            )
            self._unlogged: list[match_log.Line] = [{"event": "joined", "player": welcome.player}]
            self.joined.emit()

    def _run_frame(self, connection: Caller, session: Session) -> None:
        local_us = self._clock_sync.steer()
        for packet in session.frame(local_us, self._pilot):
            connection.send("commands", packet)
        if self._visit.log.is_open:
            self._write_log(session, local_us)
        self.framed.emit()
        if session.farewell:
            self._end(session.farewell)

    def _write_log(self, session: Session, local_us: int) -> None:
        """Lines wait for the clock, so that every `t` is a real estimate."""
        view = session.view
        for happening in view.happenings:
            self._unlogged += match_log.client_lines(happening, view)
        if session.clock.is_synced:
            if (sample := local_us // match_log.SAMPLE_EVERY_US) != self._sampled:
                self._sampled = sample
                self._unlogged.append(match_log.client_sample(session))
            self._visit.log.write(self._unlogged, view.now_us, local_us)
            self._unlogged = []

    def _end(self, farewell: Farewell) -> None:
        connection, self.caller = self.caller, None
        if connection is None:
            return
        connection.close()
        lines = [
            *(self._unlogged if self.session else []),
            {"event": "left", "reason": farewell.reason},
        ]
        local_us = monotonic_us()
        server_us = self.session.clock.now_us(local_us) if self.session else 0
        self._visit.log.write(lines, server_us, local_us)
        self.session = None
        self.left.emit(plain_line(farewell.reason, 400), farewell.is_error)
        if self.caller is None:  # Unless a listener has already joined somewhere else.
            self.world.unload()

    def _exit_tree(self) -> None:
        if self.caller:
            self.caller.close()
