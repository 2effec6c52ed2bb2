"""A client: connects, loads the server's map, and runs the `Session` once a frame.

It draws nothing. Whoever does listens for `framed`, and reads `view`.
"""

import dataclasses
import time
from dataclasses import dataclass, field

import numpy as np

from constrictor.client import handshake, reconnection
from constrictor.client.autopilot import Autopilot
from constrictor.client.keepalive import Keepalive
from constrictor.client.reconnection import Reconnection
from constrictor.client.session import NO_ANSWER, CommandSource, Session
from constrictor.client.timeout import Timeout
from constrictor.client.view import View
from constrictor.config.command_line import Address
from constrictor.core.text import plain_line
from constrictor.reporting import client_log, match_log
from constrictor.wire.bad_link import Conditions
from constrictor.wire.map_transfer import MapChunk
from constrictor.wire.messages import (
    REQUESTS,
    SERVER_MESSAGES,
    Accepted,
    Challenge,
    Disconnect,
    Leave,
    MapChange,
    MapLoaded,
    ProtocolError,
    Request,
    StillHere,
    StillLoading,
    Welcome,
    WelcomeReceived,
)
from godot import Node, exposed, signal
from scripts.client import client_transport, tokens
from scripts.client.client_transport import ClientTransport
from scripts.client.map_fetcher import MapFetcher
from scripts.maps.map_world import MapWorld
from scripts.mechanics.clock_sync import ClockSync
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting
from scripts.net.link import Link
from scripts.system.log_file import LogFile
from scripts.system.process import monotonic_us

WELCOME_WAIT_US = 10_000_000
_STILL_HERE = SERVER_MESSAGES.encode(StillHere())
_NARROW_SNAPSHOTS = 90
"""So many have overtaken a Welcome only if it is too large to pass."""
_GOODBYE_US = 700_000
_NARROW_PATH = (
    "Small packets arrive from the server, but large ones do not. "
    "The way to it, perhaps a VPN, must carry packets of 1,200 bytes (its MTU)."
)


@dataclass(frozen=True)
class JoinRequest:
    address: Address
    identity: handshake.Identity
    pilot: CommandSource | None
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
    """`view` has been brought up to date, and its `events` are this frame's."""
    interrupted = signal("text")
    """The connection is lost and `view` is gone. `joined` or `left` will follow."""
    changing = signal("text")
    """The server is changing its game, and `view` is gone. `joined` or `left` will follow."""
    left = signal("reason", "is_error")

    session: Session | None = None
    transport: ClientTransport | None = None
    _visit: JoinRequest
    _is_visiting = False
    is_changing = False
    """From `changing` until `joined` has been emitted."""
    _reconnection: Reconnection | None = None

    def _ready(self) -> None:
        self.world = self.get_node_as("World", MapWorld)
        self._clock_sync = self.get_node_as("ClockSync", ClockSync)
        self._fetcher = MapFetcher(self.world, self._ask_for_map, self._give_up)
        self._clock_sync.jumped.connect(self._note_clock_set)
        self.world.progressed.connect(self.progressed.emit)
        self.world.failed.connect(self._give_up)
        self.world.loaded.connect(self._map_loaded)
        zone = self.get_node_as("SafeZone", SafeZone)
        self.framed.connect(lambda: zone.follow(self.view))
        for view_gone in (self.interrupted, self.changing, self.left):
            view_gone.connect(lambda *_: zone.forget())

    @property
    def view(self) -> View:
        assert self.session is not None, "there is a view only from `joined` until `left`"
        return self.session.view

    def arrival(self) -> str:
        """Put `joined` in words, for a terminal."""
        if self.is_changing:
            return plain_line(f"Now playing {self.view.info.title} on {self.view.layout.name}", 200)
        return f"Joined as player {self.view.player}"

    def join(self, visit: JoinRequest) -> None:
        """Ends in `left`, with or without `joined` before it."""
        self.leave()
        self._visit, self._is_visiting, self._sampled, self._offset_us = visit, True, 0, 0
        self._unlogged: list[match_log.Line] = []
        self._token, self._has_connected, self._has_joined = b"", False, False
        self._dial(client_transport.CONNECT_US)
        self.progressed.emit(f"Connecting to {visit.address}")

    def request(self, message: Request) -> None:
        """Send one of `messages.Request`."""
        if self.transport and self.session:
            self.transport.send("request", REQUESTS.encode(message))

    def leave(self) -> None:
        """Quit for good, or give up connecting. It waits a moment for the server to hear of it."""
        if self.transport and (self.session or self.is_changing):
            self.transport.send("request", REQUESTS.encode(Leave()))
            until_us = monotonic_us() + _GOODBYE_US
            while self.transport.is_connected and monotonic_us() < until_us:
                self.transport.poll()
                time.sleep(0.005)
        self._end(Disconnect("You left.", is_error=False))

    def _process(self, delta: float) -> None:
        for kind, data in self.transport.poll() if self.transport else ():
            if self.transport:
                self._receive(kind, data)
        if self.transport and self.transport.is_connected:
            self._watch_link(self.transport, monotonic_us())
        self._fetcher.poll()
        if self.transport and self.session:
            self._run_frame(self.transport, self.session)
        elif self._reconnection:
            self._reconnect(self._reconnection)

    def _watch_link(self, connection: ClientTransport, local_us: int) -> None:
        self._has_connected = True
        if self._welcome_wait:  # Nothing more can be sent until the engine's handshake has ended.
            if self._welcome_wait.has_expired(local_us):
                self._fail(NO_ANSWER.reason)
        elif self.session and not self.session.is_paused:  # It watches for itself.
            self._keepalive.note_answer(local_us)
        elif self._keepalive.has_expired(local_us):
            self._receive(client_transport.CLOSED, NO_ANSWER.reason)
        elif self._keepalive.should_ask(local_us):
            connection.ask_for_map(StillLoading())

    def _dial(self, wait_us: int) -> None:
        self._challenge: Challenge | None = None
        self._welcome_wait: Timeout | None = None
        """From the hello until the first message."""
        self._keepalive, self._early_snapshots = Keepalive(monotonic_us()), 0
        self.is_changing = False
        self._commands_sent, visit = 0, self._visit
        link = self.get_node_as("Link", Link)
        self.transport = ClientTransport(link, visit.address, visit.conditions, wait_us)

    def _reconnect(self, attempts: Reconnection) -> None:
        local_us = monotonic_us()
        is_hopeless = attempts.is_hopeless(local_us)
        if self.transport and self.transport.is_connected:
            return
        if is_hopeless:
            self._end(Disconnect(attempts.reason, is_error=True))
        elif self.transport is None and attempts.should_dial(local_us):
            self._dial(reconnection.ATTEMPT_US)
        elif self.transport and self.transport.finds_port_closed():
            self._fail("", port_was_closed=True)

    def _fail(self, reason: str, *, port_was_closed: bool = False) -> None:
        """End one attempt to get in, which is the only one unless the server has been reached."""
        if self._early_snapshots > _NARROW_SNAPSHOTS and not self._has_joined:
            self._give_up(_NARROW_PATH)
        elif self._reconnection and not self._keepalive.was_answered:
            self._reconnection.note_failure(port_was_closed=port_was_closed)
            self._hang_up()
        elif self._has_connected:
            self._interrupt(reason)
        else:
            self._give_up(reason)

    def _interrupt(self, reason: str) -> None:
        self._hang_up()
        self._log_now({"event": "reconnecting", "reason": reason})
        session, self.session, self.is_changing = self.session, None, False
        kept_s = (
            session.view.rules.server.reconnect_s if session and not session.is_paused else None
        )
        self._reconnection = Reconnection(reason, self._token, kept_s, monotonic_us())
        self.interrupted.emit(f"{reason} Trying to reconnect")

    def _receive(self, kind: str, data: object) -> None:
        session = self.session
        if kind == client_transport.CLOSED and session:
            session.lose(Disconnect(str(data), is_error=True))
        elif kind == client_transport.CLOSED:
            self._fail(str(data))
        elif kind == client_transport.GREETING:
            self._greeted(handshake.read_greeting(data))
        elif kind == client_transport.RELIABLE and data == _STILL_HERE:
            self._keepalive.note_answer(monotonic_us())
        elif kind == client_transport.RELIABLE and session:
            session.receive_message(data)
            if session.successor:
                self._move_on(session, session.successor)
        elif kind == client_transport.RELIABLE and (self._welcome_wait or self.is_changing):
            self._welcomed(data)
        elif kind == client_transport.SNAPSHOT and session:
            session.receive_snapshot(data, monotonic_us())
        elif kind == client_transport.SNAPSHOT and self._welcome_wait:
            self._early_snapshots += 1

    def _greeted(self, greeting: handshake.Greeting) -> None:
        if isinstance(greeting, Disconnect):
            self._end(greeting)
        elif isinstance(greeting, Accepted):
            self._token = greeting.token
            if self.transport:
                self.transport.enter()
        elif isinstance(greeting, StillHere):
            self._keepalive.note_answer(monotonic_us())
        elif isinstance(greeting, MapChunk):
            self._take_chunk(greeting)
        elif isinstance(greeting, Challenge) and (
            self._challenge is None or self._fetcher.is_downloading
        ):
            self._load(greeting)

    def _take_chunk(self, chunk: MapChunk) -> None:
        self._keepalive.note_answer(monotonic_us())  # The real answer may queue behind many more.
        self._fetcher.receive(chunk)

    def _load(self, challenge: Challenge) -> None:
        self._challenge, visit = challenge, self._visit
        if (self._reconnection or self.is_changing) and self.world.holds(challenge.map_digest):
            self._answer()
        elif self._token and not self.is_changing:
            self._say_hello(None)  # The slot would not be kept for as long as a map can take.
        else:
            password, navigation = visit.identity.password, visit.pilot is None
            self._fetcher.load(challenge, password, drawn=visit.drawn, navigation=navigation)

    def _ask_for_map(self, message: object) -> None:
        if self.transport:
            self.transport.ask_for_map(message)

    def _give_up(self, reason: str) -> None:
        self._end(Disconnect(reason, is_error=True))

    def _map_loaded(self) -> None:
        self.loaded.emit()
        self._answer()

    def _answer(self) -> None:
        if not self.is_changing:
            self._say_hello(self.world.layout.digest)
        elif self.transport and self._challenge:
            answer = MapLoaded(self._challenge.nonce, self.world.layout.digest)
            self.transport.send("request", REQUESTS.encode(answer))

    def _move_on(self, session: Session, successor: Welcome | MapChange) -> None:
        if self.transport:
            self._run_frame(self.transport, session)  # Its last message is still to be shown.
        if self.session is session:
            self.session, self._commands_sent, self.is_changing = None, session.commands_sent, True
            self.changing.emit("The server is changing its game")
            self._follow(successor)

    def _say_hello(self, map_digest: str | None) -> None:
        if self.transport and self._challenge and not self._welcome_wait:
            identity, address, token = self._visit.identity, self._visit.address, self._token
            known = (token,) if token else tokens.recall(address, identity.name)
            identity = dataclasses.replace(identity, tokens=known, resuming=bool(token))
            self.transport.say_hello(handshake.answer(self._challenge, identity, map_digest))
            self._welcome_wait = Timeout(WELCOME_WAIT_US, monotonic_us())
            self.progressed.emit("Joining")

    def _welcomed(self, data: object) -> None:
        try:
            welcome = SERVER_MESSAGES.decode(data)
        except ProtocolError as refusal:
            welcome = Disconnect(f"The server sent {refusal}.", is_error=True)
        if isinstance(welcome, Disconnect):
            self._end(welcome)
        elif isinstance(welcome, MapChunk):
            self._take_chunk(welcome)
        elif isinstance(welcome, Welcome | MapChange):
            self._follow(welcome)

    def _follow(self, welcome: Welcome | MapChange) -> None:
        self._welcome_wait, self._early_snapshots = None, 0
        self._keepalive.note_answer(monotonic_us())
        if isinstance(welcome, MapChange):
            self.is_changing, self._challenge = True, None
            if welcome.challenge:
                self._load(welcome.challenge)
            else:
                self.progressed.emit("The server is loading the next map")
        else:
            visit, world = self._visit, self.world
            tokens.remember(visit.address, visit.identity.name, welcome.token)
            clock, shooting = self._clock_sync.estimate, self.get_node_as("Shooting", Shooting)
            self._pilot = visit.pilot or Autopilot(world, np.random.default_rng())
            self.session = Session(welcome, world.layout, world, clock, monotonic_us(), shooting)
            self.session.continue_numbering(self._commands_sent)
            self.request(WelcomeReceived())
            if self._reconnection or not self._has_joined:
                self._unlogged, self.is_changing = (
                    [{"event": "joined", "player": welcome.player}],
                    False,
                )
            lost, self._reconnection, self._token = self._reconnection, None, welcome.token
            self._has_joined = True
            self.session.is_resumed = lost is not None and lost.token == welcome.token
            self.joined.emit()
            self.is_changing = False

    def _run_frame(self, connection: ClientTransport, session: Session) -> None:
        local_us = self._clock_sync.steer()
        for packet in session.frame(local_us, self._pilot):
            connection.send("commands", packet)
        if not session.is_paused:
            if self._visit.log.is_open:
                self._write_log(session, local_us)
            self.framed.emit()
        if session.disconnect and session.is_lost and self.session is session:
            self._interrupt(session.disconnect.reason)
        elif session.disconnect:
            self._end(session.disconnect)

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
        local_us = monotonic_us()
        if self.session:
            self._offset_us = self.session.clock.now_us(local_us) - local_us
        server_us = local_us + self._offset_us if self._offset_us else 0
        self._visit.log.write([*self._unlogged, line], server_us, local_us)
        self._unlogged = []

    def _hang_up(self) -> None:
        self._fetcher.note_hang_up()
        connection, self.transport = self.transport, None
        if connection is not None:
            connection.close()

    def _end(self, disconnect: Disconnect) -> None:
        if not self._is_visiting:
            return
        self._hang_up()
        self._fetcher.cancel()
        self._log_now({"event": "left", "reason": disconnect.reason})
        self._clock_sync.reset()
        self.is_changing = False
        self._is_visiting, self.session, self._reconnection = False, None, None
        self.left.emit(plain_line(disconnect.reason, 400), disconnect.is_error)
        if self.transport is None:  # Unless a listener has already joined somewhere else.
            self.world.unload()

    def _exit_tree(self) -> None:
        self._hang_up()
