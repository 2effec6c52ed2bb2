"""A client's whole visit to one server, as a state machine with no engine, socket or clock.

    DIALLING > GREETING > LOADING > JOINING > ACCEPTED > PLAYING <> PAUSED
                                                  v        ^ v
                                                 CHANGING_MAP

A link that is lost leads to WAITING, and from there to DIALLING. A refusal, the server's goodbye
and giving up lead to CLOSED, as does LEAVING. Call `start`, and then `update` once a frame.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import Generic

from constrictor.client import handshake, silence
from constrictor.client.listener import ConnectionListener, SessionT
from constrictor.client.map_fetcher import MapFetcher
from constrictor.client.reconnection import ATTEMPT_US, Reconnection
from constrictor.client.silence import SilenceWatch
from constrictor.client.transport import LinkEvent, PacketKind, Transport
from constrictor.reporting import network_advice
from constrictor.wire import messages
from constrictor.wire.fragments import Reassembler
from constrictor.wire.map_transfer import CHUNK_BYTES, MapChunk
from constrictor.wire.messages import (
    SERVER_MESSAGES,
    Challenge,
    Disconnect,
    MapChange,
    Paused,
    StillHere,
    Welcome,
)
from constrictor_kit.address import Address
from constrictor_kit.timed import SECOND_US

GOODBYE_US = 700_000
STEP_MAX_US = SECOND_US
"""A longer gap between two updates means that this process was not listening."""
NO_ANSWER = "The server stopped answering."
_LEFT = Disconnect("You left.", is_error=False)
_STARVED_LINKS_MAX = 2
"""In a row, each lost as it waited for a Welcome or a map, which are the first large packets."""
_OWN_IDS = {
    bytes([SERVER_MESSAGES.id_of(kind)])
    for kind in (Welcome, MapChange, MapChunk, Paused, StillHere, Disconnect)
}
"""The session is handed every other message undecoded, since a drone has no use for them."""


class ConnectionState(Enum):
    DIALLING = auto()
    GREETING = auto()
    """Connected. The server speaks first, with its challenge."""
    LOADING = auto()
    """Downloading or loading the map that the challenge names."""
    JOINING = auto()
    """The hello is sent. From here until the first message, nothing more can be."""
    ACCEPTED = auto()
    PLAYING = auto()
    PAUSED = auto()
    CHANGING_MAP = auto()
    """It has a slot but no session, while the server and then this client load a map."""
    WAITING = auto()
    """It has no link, and will dial again."""
    LEAVING = auto()
    """It waits for the server to hear of that."""
    CLOSED = auto()


_State = ConnectionState
_WITH_SLOT = _State.PLAYING, _State.PAUSED, _State.CHANGING_MAP
_KEPT_ALIVE = _State.GREETING, _State.LOADING, _State.PAUSED, _State.CHANGING_MAP
"""No Commands and snapshots flow in these, so keepalives do."""
_OVER = _State.LEAVING, _State.CLOSED


class ClientConnection(Generic[SessionT]):
    def __init__(
        self,
        address: Address,
        identity: handshake.Identity,
        dial: Callable[[], Transport],
        maps: MapFetcher,
        listener: ConnectionListener[SessionT],
        system: str = "",
    ) -> None:
        """`system` is as `sys.platform`."""
        self.state = _State.CLOSED
        self._address, self._identity, self._system = address, identity, system
        self._new_transport, self._maps, self._listener = dial, maps, listener
        self._transport: Transport | None = None
        self._session: SessionT | None = None
        self._welcome: Welcome | None = None
        self._reconnection: Reconnection | None = None
        """From the loss of a link until the next Welcome."""
        self._token = b""
        self._starved_links, self._has_had_large_packet = 0, False
        self._now_us = 0
        """Time spent listening. Every limit is set in it, so that no stall here can use one up."""

    def start(self, local_us: int) -> None:
        self._local_us = local_us
        self._dial(silence.CONNECT_US)
        self._listener.on_progress(f"Connecting to {self._address}")

    def update(self, local_us: int) -> None:
        elapsed_us, self._local_us = local_us - self._local_us, local_us
        self._now_us += min(elapsed_us, STEP_MAX_US)
        session = self._session
        self._read()
        # After so long a frame the server is hanging up, whatever old packets still say.
        has_slept = elapsed_us > silence.SILENCE_US and self._session is session
        if self.state is _State.PLAYING and has_slept:
            self._lose(NO_ANSWER)
        self._keep_watch()
        if self._challenge and self.state in (_State.LOADING, _State.CHANGING_MAP):
            self._fetch_map(self._challenge)
        if self._session:
            self._listener.run_frame(self._session)

    def send_commands(self, packet: bytes) -> None:
        if self._session:
            self._send(PacketKind.UNRELIABLE, packet)

    def request(self, message: messages.Request) -> None:
        if self._session:
            self._tell(message)

    def leave(self, wait_us: int = GOODBYE_US) -> None:
        """Quit for good, or give up connecting. Go on calling `update` while it is LEAVING."""
        if self.state in _WITH_SLOT:
            self._tell(messages.Leave())
            self.state, self._session = _State.LEAVING, None
            self._watch.expect(wait_us, self._now_us)
        elif self.state is not _State.LEAVING:
            self._close(_LEFT)

    def _dial(self, wait_us: int) -> None:
        self.state, self._transport = _State.DIALLING, self._new_transport()
        wait_us += silence.BY_CODE_US * bool(self._address.code)
        self._watch = SilenceWatch(wait_us, self._now_us)
        self._reassembler = Reassembler()
        self._challenge: Challenge | None = None
        """Until it is answered."""
        self._commands_sent = 0

    def _keep_watch(self) -> None:
        now_us, attempts = self._now_us, self._reconnection
        is_redialling = self.state in (_State.WAITING, _State.DIALLING)
        if attempts and is_redialling and attempts.is_hopeless(now_us):
            self._give_up(attempts.reason)
        elif self._transport is None:
            if attempts and self.state is _State.WAITING and attempts.should_dial(now_us):
                self._dial(ATTEMPT_US)
        elif attempts and is_redialling and self._transport.finds_port_closed():
            self._lose("", port_was_closed=True)
        elif self._watch.has_expired(now_us) and self.state is _State.DIALLING:
            was_blocked = self._watch.was_blocked
            self._lose(network_advice.no_server(self._address, self._system, was_blocked))
        elif self._watch.has_expired(now_us):
            self._lose(NO_ANSWER)
        elif self.state in _KEPT_ALIVE and self._watch.should_ask(now_us):
            self._tell(messages.StillLoading())

    def _read(self) -> None:
        transport = self._transport
        for kind, data, local_us in transport.poll() if transport else ():
            if self._transport is not transport:
                return
            self._has_had_large_packet |= isinstance(data, bytes) and len(data) > CHUNK_BYTES
            try:
                self._receive(kind, data, local_us)
            except messages.ProtocolError as refusal:
                self._give_up(f"The server sent {refusal}.")

    def _receive(self, kind: PacketKind | LinkEvent, data: object, local_us: int) -> None:
        match kind:
            case PacketKind.UNRELIABLE if self._session:
                self._session.receive_snapshot(data, local_us)
                self._watch.note_answer(self._now_us)
            case PacketKind.RELIABLE:
                for message in self._reassembler.add(data):
                    self._hear(message, local_us)
            case PacketKind.GREETING:
                self._greeted(handshake.read_greeting(data))
            case LinkEvent.BLOCKED:
                self._watch.note_blocked(self._system, self._now_us)
            case LinkEvent.REACHED:
                self._watch.expect(silence.SILENCE_US, self._now_us)
            case LinkEvent.CONNECTED:
                self._connected(str(data))
            case LinkEvent.OTHER_VERSION if isinstance(data, int):
                self._give_up(messages.version_mismatch(server=data, client=messages.PROTOCOL))
            case LinkEvent.CLOSED:
                self._lose(str(data))

    def _connected(self, fingerprint: str) -> None:
        """A token goes only to the key that gave it."""
        if self._identity.fingerprint not in ("", fingerprint):
            self._give_up("The server's key has changed. Ask its host for a new invitation.")
            return
        tokens = self._identity.tokens or self._listener.recall_tokens(fingerprint)
        self._identity = replace(self._identity, fingerprint=fingerprint, tokens=tokens)
        self.state = _State.GREETING
        self._watch.expect(silence.SILENCE_US, self._now_us)

    def _greeted(self, greeting: messages.Greeting) -> None:
        match greeting:
            case Challenge() if self.state in (_State.GREETING, _State.LOADING):
                if self._token and not self._maps.holds(greeting):
                    # The slot would not be kept for as long as a map can take.
                    self._say_hello(greeting, None)
                else:
                    self.state = _State.LOADING
                    self._begin_map(greeting)
            case messages.Accepted() if self.state is _State.JOINING:
                self.state, self._token = _State.ACCEPTED, greeting.token
                self._watch.expect(silence.WELCOME_US, self._now_us)
                self._send(PacketKind.ENTER, b"")
            case _:
                self._hear_any_time(greeting)

    def _hear(self, data: object, local_us: int) -> None:
        if self._session and not (isinstance(data, bytes) and data[:1] in _OWN_IDS):
            self._session.receive_message(data)
            return
        match message := SERVER_MESSAGES.decode(data):
            case Paused() if self._session:
                self.state = _State.PAUSED if message.is_paused else _State.PLAYING
                self._session.receive_message(data)
            case Welcome() | MapChange() if self.state in (_State.ACCEPTED, *_WITH_SLOT):
                self._move_on(message, local_us)
            case _:
                self._hear_any_time(message)

    def _hear_any_time(self, message: object) -> None:
        """These come both in the handshake and after it."""
        if isinstance(message, Disconnect):
            self._close(message)
        elif isinstance(message, StillHere | MapChunk) and self.state not in _OVER:
            self._watch.note_answer(self._now_us)  # A StillHere may queue behind many chunks.
            if isinstance(message, MapChunk):
                self._report(self._maps.receive(message, self._tell, self._now_us))

    def _begin_map(self, challenge: Challenge) -> None:
        self._challenge = challenge
        self._report(self._maps.begin(challenge))

    def _fetch_map(self, challenge: Challenge) -> None:
        digest = self._maps.poll(challenge, self._identity, self._tell, self._now_us)
        if self._maps.failure:
            self._give_up(self._maps.failure)
        elif digest and self.state is _State.LOADING:
            self._say_hello(challenge, digest)
        elif digest:
            self._challenge = None
            self._tell(messages.MapLoaded(challenge.nonce, digest))

    def _say_hello(self, challenge: Challenge, map_digest: str | None) -> None:
        identity = self._identity
        if self._token:
            identity = replace(identity, tokens=(self._token,), resuming=True)
        self._send(PacketKind.GREETING, handshake.answer(challenge, identity, map_digest))
        self.state, self._challenge = _State.JOINING, None
        self._watch.expect(silence.WELCOME_US, self._now_us)
        self._report("Joining")

    def _move_on(self, message: Welcome | MapChange, local_us: int) -> None:
        had_session = self._session is not None
        self._end_session()
        if self.state in _OVER:
            return
        self.state, self._challenge = _State.CHANGING_MAP, None
        self._watch.expect(silence.SILENCE_US, self._now_us)
        self._watch.note_answer(self._now_us)
        if had_session:
            self._listener.on_changing()
        if self.state in _OVER:
            return
        if isinstance(message, Welcome):
            self._begin_session(message, local_us)
        elif message.challenge:
            self._begin_map(message.challenge)
        else:
            self._report("The server is loading the next map")

    def _begin_session(self, welcome: Welcome, local_us: int) -> None:
        lost, self._reconnection = self._reconnection, None
        is_change = self._welcome is not None and lost is None
        is_resumed = lost is not None and lost.token == welcome.token
        self._welcome, self._token = welcome, welcome.token
        self._session = session = self._listener.begin_session(welcome, local_us)
        session.follow_on(self._commands_sent, is_resumed=is_resumed)
        self.state = _State.PLAYING
        self._tell(messages.WelcomeReceived())
        self._listener.on_joined(session, is_change=is_change)

    def _end_session(self) -> None:
        """The listener may leave during this, so look at the state afterwards."""
        if session := self._session:
            self._listener.run_frame(session)
            self._session, self._commands_sent = None, session.commands_sent

    def _lose(self, reason: str, *, port_was_closed: bool = False) -> None:
        """End this link, which is the last only if the server has never been reached."""
        self._end_session()
        state, welcome = self.state, self._welcome
        is_starved = state is _State.ACCEPTED or self._maps.is_downloading(self._tell)
        self._starved_links = self._starved_links + 1 if is_starved else 0
        if state in _OVER or (state is _State.DIALLING and not self._reconnection):
            self._give_up(reason)
            return
        if self._starved_links >= _STARVED_LINKS_MAX and not self._has_had_large_packet:
            self._give_up(network_advice.NARROW_PATH)
            return
        self._hang_up(_State.WAITING)
        if self._reconnection and not self._watch.was_answered:
            self._reconnection.note_failure(port_was_closed=port_was_closed)
            return
        kept_s = welcome.rules.server.reconnect_s if welcome and state is _State.PLAYING else None
        self._reconnection = Reconnection(reason, self._token, kept_s, self._now_us)
        self._listener.on_interrupted(reason)

    def _give_up(self, reason: str) -> None:
        self._close(Disconnect(reason, is_error=True))

    def _close(self, disconnect: Disconnect) -> None:
        self._end_session()
        if self.state is not _State.CLOSED:
            disconnect = _LEFT if self.state is _State.LEAVING else disconnect
            self._hang_up(_State.CLOSED)
            self._listener.on_closed(disconnect)

    def _hang_up(self, state: ConnectionState) -> None:
        self._maps.note_hang_up(self._tell)
        if self._transport:
            self._transport.close()
        self.state, self._transport = state, None

    def _tell(self, message: messages.Request) -> None:
        if self.state in _WITH_SLOT:
            self._send(PacketKind.RELIABLE, messages.REQUESTS.encode(message))
        else:
            self._send(PacketKind.GREETING, messages.HELLOS.encode(message))

    def _send(self, kind: PacketKind, data: bytes) -> None:
        if self._transport:
            self._transport.send(kind, data)

    def _report(self, progress: str) -> None:
        if progress:
            self._listener.on_progress(progress)
