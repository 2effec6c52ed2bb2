"""Connections' comings and goings: the handshake, seating, losing and resuming."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from constrictor.core.limits import PLAYERS_MAX
from constrictor.server import packet_batches
from constrictor.server.command_buffer import CommandRing
from constrictor.server.map_uploads import MapUploads
from constrictor.server.outbox import Outbox, Outgoing, Route
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.validator import HANDSHAKE_US, Connection, PacketValidator
from constrictor.wire.lobby import AskInfo, ServerInfo
from constrictor.wire.map_transfer import MapReceipt, MapRequest
from constrictor.wire.messages import (
    GREETINGS,
    HELLOS,
    NEWS,
    TOKEN_BYTES,
    Accepted,
    Challenge,
    Disconnect,
    Hello,
    Leave,
    MapChange,
    MapLoaded,
    ProtocolError,
    Request,
    StillHere,
    StillLoading,
)
from constrictor_kit.timed import SECOND_US, microseconds

SILENCE_US = 8 * SECOND_US
"""A connection that sends no commands for this long is lost."""
LOADING_US = 2 * HANDSHAKE_US
"""The same during a change of map, which the server and then the client may have to bake."""
FETCHING_US = 1800 * SECOND_US
"""A client that keeps answering may take this long to download, bake and load a map."""
MADE_ROOM = "made room for a player"
_ASK_INFO = HELLOS.encode(AskInfo())


class Listener(Protocol):
    def seated(self, seat: PlayerSlot, *, resumed: bool) -> None: ...
    def unseated(self, seat: PlayerSlot, reason: str) -> None: ...
    def requested(self, seat: PlayerSlot, request: Request) -> None: ...


@dataclass
class ConnectionHandler:
    """The transport calls the public methods. A peer that is not known here is ignored."""

    validator: PacketValidator
    seats: PlayerSlots
    outbox: Outbox
    listener: Listener
    entropy: Callable[[int], bytes]
    reconnect_s: float
    spare_bot: Callable[[], PlayerSlot | None] = lambda: None
    """Names the bot, if any, that gives its seat up when a person finds none."""
    describe: Callable[[], ServerInfo] | None = None
    """Answers a list of servers, which asks in place of a Hello."""
    _waiting: list[int] = field(default_factory=list, init=False)
    _asking: set[int] = field(default_factory=set, init=False)
    """The peers whose keepalives are answered after this tick."""
    _is_settled: bool = field(default=True, init=False)
    """No seat has been given up since the last tick."""

    def __post_init__(self) -> None:
        self.uploads = MapUploads(self.outbox, self.entropy)
        self.ring = CommandRing.of(PLAYERS_MAX)

    @property
    def has_queue(self) -> bool:
        """Tell whether someone is about to be seated."""
        return bool(self._waiting)

    def connected(self, peer: int, address: str, now_us: int) -> None:
        if abandoned := self.validator.abandoned_handshake(address, now_us):
            self._lose(abandoned, now_us)
        try:
            challenge = self.validator.knock(peer, address, now_us)
        except ProtocolError as refusal:
            self._turn_away(peer, str(refusal))
        else:
            self._greet(peer, challenge)

    def greeted(self, peer: int, data: object, now_us: int) -> None:
        if (
            connection := self.validator.connections.get(peer)
        ) is None or connection.player is not None:
            return
        if self.describe and data == _ASK_INFO and connection.requests.spend(now_us):
            info = GREETINGS.encode(self.describe())
            self.outbox.outgoing.append(Outgoing(peer, Route.GREETING, info))
            return
        try:
            message = self.validator.check_fetch(connection, data, now_us)
            if isinstance(message, StillLoading):
                self._keep_alive(connection, now_us)
                return
            if message:
                self._serve_map(connection, message, now_us)
                return
            connection.hello = self.validator.check_hello(connection, data)
            if not (former := self._former_seat(connection.hello, now_us)):
                self._check_room(connection)
        except ProtocolError as refusal:
            self._turn_away(peer, str(refusal))
        else:
            connection.token = former.token if former else self.entropy(TOKEN_BYTES)
            connection.is_loading = connection.hello.map_digest is None
            self._greet(peer, Accepted(connection.token))
            self.outbox.outgoing.append(Outgoing(peer, Route.ADMIT))

    def entered(self, peer: int, now_us: int) -> None:
        """Both sides have completed the handshake."""
        connection = self.validator.connections.get(peer)
        if connection is None or connection.hello is None or connection.player is not None:
            return
        seat = self._former_seat(connection.hello, now_us)
        resumed = seat is not None
        if seat is None:
            try:
                self._check_room(connection)  # Again, since others were in their handshakes too.
            except ProtocolError as refusal:
                self._hang_up(connection, Disconnect(str(refusal), is_error=True))
                return
            if self.seats.is_full and (bot := self.spare_bot()):
                self.dismiss(bot, MADE_ROOM, Disconnect("", is_error=False))
            if not self._is_settled:
                self._waiting.append(peer)
                return
            seat = self.seats.add(connection.hello.name, connection.hello.party, connection.token)
            seat.former_tokens, seat.joined_us = connection.hello.tokens, now_us
            seat.look = connection.hello.look
        elif seat.connection:
            self._hang_up(seat.connection, Disconnect("You joined again elsewhere.", is_error=True))
        seat.connection, seat.address, seat.lost_us = connection, connection.address, None
        connection.player, connection.heard_us = seat.player, now_us
        self.ring.clear(seat.player)
        self.listener.seated(seat, resumed=resumed)

    def settle(self, now_us: int) -> None:
        """Call after each tick. A leaver's death is told before anyone new can take their slot."""
        waiting, self._waiting, self._is_settled = self._waiting, [], True
        for peer in waiting:
            self.entered(peer, now_us)
        self.uploads.tick(self.validator.connections)
        while self._asking:
            connection = self.validator.connections.get(self._asking.pop())
            if connection and connection.player is not None:
                self.outbox.tell([self.seats[connection.player]], StillHere())
            elif connection and not connection.hello:
                self._greet(connection.peer, StillHere())

    def commands(self, peer: int, data: object, now_us: int) -> None:
        self.all_commands([(peer, data, now_us)])

    def all_commands(self, arrivals: list[packet_batches.Arrival]) -> None:
        for refusal in packet_batches.receive(arrivals, self.validator.connections, *self.ring):
            self.strike(*refusal)

    def request(self, peer: int, data: object, now_us: int) -> None:
        if (
            connection := self.validator.connections.get(peer)
        ) is None or connection.player is None:
            return
        try:
            request = self.validator.check_request(connection, data, now_us)
        except ProtocolError as refusal:
            self.strike(peer, str(refusal), now_us)
            return
        if isinstance(request, Leave):
            self.dismiss(
                self.seats[connection.player], "quit", Disconnect("You left.", is_error=False)
            )
        elif isinstance(request, MapRequest | MapReceipt):
            try:
                if connection.is_loading:
                    self._serve_map(connection, request, now_us)
            except ProtocolError as refusal:
                farewell = Disconnect(str(refusal), is_error=True)
                self.dismiss(self.seats[connection.player], "lacks the map", farewell)
        elif isinstance(request, StillLoading):
            self._keep_alive(connection, now_us)
        elif isinstance(request, MapLoaded):
            self._map_loaded(self.seats[connection.player], connection, request, now_us)
        else:
            self.listener.requested(self.seats[connection.player], request)

    def change_map(self, seat: PlayerSlot, *, is_loaded_here: bool) -> None:
        """Tell a client to wait for the server's next map, or else to load it."""
        if connection := seat.connection:
            connection.is_loading, connection.nonce, connection.fetching_since_us = True, b"", None
            challenge = self.validator.challenge(connection) if is_loaded_here else None
            self.outbox.outgoing.append(Outgoing(connection.peer, Route.LOADING))
            self.outbox.tell([seat], MapChange(challenge))

    def offer_map(self, digest: str, file: bytes, kb_per_s: int) -> None:
        """Call after the validator has the map. A handshake that was fetching the last restarts."""
        for peer in self.uploads.offer(digest, file, kb_per_s):
            if (connection := self.validator.connections.get(peer)) and not connection.hello:
                self._greet(peer, self.validator.challenge(connection))

    def _keep_alive(self, connection: Connection, now_us: int) -> None:
        if connection.player is None or connection.is_loading:
            _keep_waiting_for(connection, now_us)
        if connection.peer not in self._asking:
            self._asking.add(connection.peer)
            connection.packets.charge(-1)  # One a tick is free, since a pause refills nothing.

    def _serve_map(
        self, connection: Connection, message: MapRequest | MapReceipt, now_us: int
    ) -> None:
        peer, is_seated = connection.peer, connection.player is not None
        if self.uploads.file:
            _keep_waiting_for(connection, now_us)
        if isinstance(message, MapReceipt):
            if self.uploads.confirm(peer, message.receipt):
                connection.packets.charge(-1)  # It was the server that asked for this one.
        elif message.map_digest == self.uploads.digest:
            route = Route.NEWS if is_seated else Route.GREETING
            self.uploads.start(peer, route, message.first_chunk)
        elif not is_seated:  # The map has changed since its challenge. The seated are told anyway.
            self._greet(peer, self.validator.challenge(connection))

    def _greet(self, peer: int, greeting: Challenge | Accepted | StillHere) -> None:
        self.outbox.outgoing.append(Outgoing(peer, Route.GREETING, GREETINGS.encode(greeting)))

    def _map_loaded(
        self, seat: PlayerSlot, connection: Connection, answer: MapLoaded, now_us: int
    ) -> None:
        if not (connection.is_loading and answer.nonce and answer.nonce == connection.nonce):
            return  # The map has changed again meanwhile.
        try:
            self.validator.check_map(connection, answer.map_digest)
        except ProtocolError as refusal:
            self.dismiss(seat, "has another map", Disconnect(str(refusal), is_error=True))
            return
        connection.is_loading, connection.heard_us = False, now_us
        self.outbox.outgoing.append(Outgoing(connection.peer, Route.LOADED))
        self.listener.seated(seat, resumed=True)

    def strike(self, peer: int, fault: str, now_us: int, weight: int = 1) -> None:
        """Count a bad message against a peer, be it found by the validator or by the engine."""
        if (connection := self.validator.connections.get(peer)) is None:
            return
        if connection.strikes.spend(now_us, weight):
            return
        farewell = Disconnect(f"Dropped for sending {fault}.", is_error=True)
        if connection.player is None:
            self._turn_away(peer, farewell.reason)
        else:
            self.dismiss(self.seats[connection.player], f"dropped for sending {fault}", farewell)

    def disconnected(self, peer: int, now_us: int) -> None:
        connection = self.validator.connections.pop(peer, None)
        if connection and connection.player is not None:
            seat = self.seats[connection.player]
            seat.connection, seat.lost_us = None, now_us
            if connection.is_loading:  # A server that stalls in a load makes every client redial.
                seat.lost_us = max(now_us, connection.heard_us + HANDSHAKE_US)

    def dismiss(self, seat: PlayerSlot, reason: str, farewell: Disconnect) -> None:
        if seat.connection:
            self._hang_up(seat.connection, farewell)
        seat.connection, self._is_settled = None, False
        self.seats.remove(seat.player)
        self.listener.unseated(seat, reason)

    def expel(self, address: str, farewell: Disconnect) -> None:
        for seat in self.seats:
            if seat.address == address:
                self.dismiss(seat, "banned", farewell)
        for connection in list(self.validator.connections.values()):
            if connection.address == address:
                self._turn_away(connection.peer, farewell.reason)

    def expire(self, now_us: int) -> None:
        for connection in list(self.validator.connections.values()):
            if connection.player is None and now_us - connection.heard_us > HANDSHAKE_US:
                self._turn_away(connection.peer, "The handshake took too long.")
            elif connection.player is not None and now_us - connection.heard_us > (
                LOADING_US if connection.is_loading else SILENCE_US
            ):
                self._lose(connection, now_us)
        for seat in self.seats:
            if seat.lost_us is not None and now_us - seat.lost_us >= microseconds(self.reconnect_s):
                self.dismiss(seat, "connection lost", Disconnect("", is_error=True))

    def close(self, farewell: Disconnect) -> None:
        for seat in self.seats:
            if not seat.is_bot:
                self.dismiss(seat, "server stopped", farewell)
        for peer in list(self.validator.connections):
            self._turn_away(peer, farewell.reason)

    def _former_seat(self, hello: Hello, now_us: int) -> PlayerSlot | None:
        return self.seats.resumable(hello.tokens, now_us, resuming=hello.resuming)

    def _check_room(self, connection: Connection) -> None:
        self.validator.check_room(connection.address, (seat.address for seat in self.seats))
        if self.seats.is_full and self.spare_bot() is None:
            raise ProtocolError("The server is full.")

    def _lose(self, connection: Connection, now_us: int) -> None:
        """Hang up with no reason, so that a client that is still there reconnects."""
        self.disconnected(connection.peer, now_us)
        self.outbox.outgoing.append(Outgoing(connection.peer, Route.HANG_UP))

    def _turn_away(self, peer: int, reason: str) -> None:
        self.validator.connections.pop(peer, None)
        data = GREETINGS.encode(Disconnect(reason, is_error=True))
        self.outbox.outgoing += [
            Outgoing(peer, Route.GREETING, data),
            Outgoing(peer, Route.HANG_UP),
        ]

    def _hang_up(self, connection: Connection, farewell: Disconnect) -> None:
        self.validator.connections.pop(connection.peer, None)
        self.outbox.outgoing.append(Outgoing(connection.peer, Route.NEWS, NEWS.encode(farewell)))
        self.outbox.outgoing.append(Outgoing(connection.peer, Route.HANG_UP))


def _keep_waiting_for(connection: Connection, now_us: int) -> None:
    if connection.fetching_since_us is None:
        connection.fetching_since_us = now_us
    if now_us - connection.fetching_since_us < FETCHING_US:
        connection.heard_us = now_us
