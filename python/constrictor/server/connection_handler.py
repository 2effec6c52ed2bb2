"""Connections' comings and goings: the handshake, giving slots, losing and resuming."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from constrictor.core.limits import PLAYERS_MAX
from constrictor.server import packet_batches
from constrictor.server.command_buffer import CommandRing
from constrictor.server.map_uploads import MapUploads
from constrictor.server.outbox import Channel, Outbox, Outgoing
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.validator import HANDSHAKE_US, Connection, PacketValidator
from constrictor.wire.lobby import AskInfo, ServerInfo
from constrictor.wire.map_transfer import MapReceipt, MapRequest
from constrictor.wire.messages import (
    GREETINGS,
    HELLOS,
    SERVER_MESSAGES,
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
    WelcomeReceived,
)
from constrictor_kit.timed import SECOND_US, microseconds

SILENCE_US = 8 * SECOND_US
"""A connection that sends no commands for this long is lost."""
LOADING_US = 2 * HANDSHAKE_US
"""The same during a change of map, which the server and then the client may have to bake."""
FETCHING_US = 1800 * SECOND_US
"""A client that keeps answering may take this long to download, bake and load a map."""
WELCOME_US = 15 * SECOND_US
"""To answer a Welcome. A sound link that cannot do it in this time has been lost before then."""
MADE_ROOM = "made room for a player"
_ASK_INFO = HELLOS.encode(AskInfo())


class SlotListener(Protocol):
    def slot_taken(self, slot: PlayerSlot, *, resumed: bool) -> None: ...
    def slot_released(self, slot: PlayerSlot, reason: str) -> None: ...
    def requested(self, slot: PlayerSlot, request: Request) -> None: ...


@dataclass
class ConnectionHandler:
    """The transport calls the public methods. A peer that is not known here is ignored."""

    validator: PacketValidator
    slots: PlayerSlots
    outbox: Outbox
    listener: SlotListener
    entropy: Callable[[int], bytes]
    reconnect_s: float
    spare_bot: Callable[[], PlayerSlot | None] = lambda: None
    """Names the bot, if any, that gives its slot up when a person finds none."""
    describe: Callable[[], ServerInfo] | None = None
    """Answers a list of servers, which asks in place of a Hello."""
    _waiting: list[int] = field(default_factory=list, init=False)
    _asking: set[int] = field(default_factory=set, init=False)
    """The peers whose keepalives are answered after this tick."""
    _is_settled: bool = field(default=True, init=False)
    """No slot has been given up since the last tick."""

    def __post_init__(self) -> None:
        self.uploads = MapUploads(self.outbox, self.entropy)
        self.ring = CommandRing.of(PLAYERS_MAX)

    @property
    def has_queue(self) -> bool:
        """Tell whether someone is about to be admitted."""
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
            self.outbox.outgoing.append(Outgoing(peer, Channel.GREETING, info))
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
            if not (former := self._former_slot(connection.hello, now_us)):
                self._check_room(connection)
        except ProtocolError as refusal:
            self._turn_away(peer, str(refusal))
        else:
            connection.token = former.token if former else self.entropy(TOKEN_BYTES)
            connection.is_loading = connection.hello.map_digest is None
            self._greet(peer, Accepted(connection.token))
            self.outbox.outgoing.append(Outgoing(peer, Channel.ADMIT))

    def entered(self, peer: int, now_us: int) -> None:
        """Both sides have completed the handshake."""
        connection = self.validator.connections.get(peer)
        if connection is None or connection.hello is None or connection.player is not None:
            return
        slot = self._former_slot(connection.hello, now_us)
        resumed = slot is not None
        if slot is None:
            try:
                self._check_room(connection)  # Again, since others were in their handshakes too.
            except ProtocolError as refusal:
                self._hang_up(connection, Disconnect(str(refusal), is_error=True))
                return
            if self.slots.is_full and (bot := self.spare_bot()):
                self.dismiss(bot, MADE_ROOM, Disconnect("", is_error=False))
            if not self._is_settled:
                self._waiting.append(peer)
                return
            slot = self.slots.add(connection.hello.name, connection.hello.party, connection.token)
            slot.former_tokens, slot.joined_us = connection.hello.tokens, now_us
            slot.look = connection.hello.look
        elif slot.connection:
            self._hang_up(slot.connection, Disconnect("You joined again elsewhere.", is_error=True))
        slot.connection, slot.address, slot.lost_us = connection, connection.address, None
        connection.player, connection.heard_us = slot.player, now_us
        self.ring.clear(slot.player)
        self.listener.slot_taken(slot, resumed=resumed)

    def settle(self, now_us: int) -> None:
        """Call after each tick. A leaver's death is told before anyone new can take their slot."""
        waiting, self._waiting, self._is_settled = self._waiting, [], True
        for peer in waiting:
            self.entered(peer, now_us)
        self.uploads.tick(self.validator.connections)
        while self._asking:
            connection = self.validator.connections.get(self._asking.pop())
            if connection and connection.player is not None:
                self.outbox.tell([self.slots[connection.player]], StillHere())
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
                self.slots[connection.player], "quit", Disconnect("You left.", is_error=False)
            )
        elif isinstance(request, MapRequest | MapReceipt):
            try:
                if connection.is_loading:
                    self._serve_map(connection, request, now_us)
            except ProtocolError as refusal:
                disconnect = Disconnect(str(refusal), is_error=True)
                self.dismiss(self.slots[connection.player], "lacks the map", disconnect)
        elif isinstance(request, StillLoading):
            self._keep_alive(connection, now_us)
        elif isinstance(request, WelcomeReceived):
            if connection.welcomes_unanswered:
                connection.welcomes_unanswered -= 1
                self.ring.forget_grants(connection.player)
        elif isinstance(request, MapLoaded):
            self._map_loaded(self.slots[connection.player], connection, request, now_us)
        else:
            self.listener.requested(self.slots[connection.player], request)

    def change_map(self, slot: PlayerSlot, *, is_loaded_here: bool) -> None:
        """Tell a client to wait for the server's next map, or else to load it."""
        if connection := slot.connection:
            connection.is_loading, connection.nonce, connection.fetching_since_us = True, b"", None
            challenge = self.validator.challenge(connection) if is_loaded_here else None
            self.outbox.outgoing.append(Outgoing(connection.peer, Channel.LOADING))
            self.outbox.tell([slot], MapChange(challenge))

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
        peer, has_slot = connection.peer, connection.player is not None
        if self.uploads.file:
            _keep_waiting_for(connection, now_us)
        if isinstance(message, MapReceipt):
            if self.uploads.confirm(peer, message.receipt):
                connection.packets.charge(-1)  # It was the server that asked for this one.
        elif message.map_digest == self.uploads.digest:
            channel = Channel.RELIABLE if has_slot else Channel.GREETING
            self.uploads.start(peer, channel, message.first_chunk)
        elif not has_slot:  # The map has changed since its challenge. The admitted are told anyway.
            self._greet(peer, self.validator.challenge(connection))

    def _greet(self, peer: int, greeting: Challenge | Accepted | StillHere) -> None:
        self.outbox.outgoing.append(Outgoing(peer, Channel.GREETING, GREETINGS.encode(greeting)))

    def _map_loaded(
        self, slot: PlayerSlot, connection: Connection, answer: MapLoaded, now_us: int
    ) -> None:
        if not (connection.is_loading and answer.nonce and answer.nonce == connection.nonce):
            return  # The map has changed again meanwhile.
        try:
            self.validator.check_map(connection, answer.map_digest)
        except ProtocolError as refusal:
            self.dismiss(slot, "has another map", Disconnect(str(refusal), is_error=True))
            return
        connection.is_loading, connection.heard_us = False, now_us
        self.outbox.outgoing.append(Outgoing(connection.peer, Channel.LOADED))
        self.listener.slot_taken(slot, resumed=True)

    def strike(self, peer: int, fault: str, now_us: int, weight: int = 1) -> None:
        """Count a bad message against a peer, be it found by the validator or by the engine."""
        if (connection := self.validator.connections.get(peer)) is None:
            return
        if connection.strikes.spend(now_us, weight):
            return
        disconnect = Disconnect(f"Dropped for sending {fault}.", is_error=True)
        if connection.player is None:
            self._turn_away(peer, disconnect.reason)
        else:
            self.dismiss(self.slots[connection.player], f"dropped for sending {fault}", disconnect)

    def disconnected(self, peer: int, now_us: int) -> None:
        connection = self.validator.connections.pop(peer, None)
        if connection and connection.player is not None:
            slot = self.slots[connection.player]
            slot.connection, slot.lost_us = None, now_us
            if connection.is_loading:  # A server that stalls in a load makes every client redial.
                slot.lost_us = max(now_us, connection.heard_us + HANDSHAKE_US)

    def dismiss(self, slot: PlayerSlot, reason: str, disconnect: Disconnect) -> None:
        if slot.connection:
            self._hang_up(slot.connection, disconnect)
        slot.connection, self._is_settled = None, False
        self.slots.remove(slot.player)
        self.listener.slot_released(slot, reason)

    def expel(self, address: str, disconnect: Disconnect) -> None:
        for slot in self.slots:
            if slot.address == address:
                self.dismiss(slot, "banned", disconnect)
        for connection in list(self.validator.connections.values()):
            if connection.address == address:
                self._turn_away(connection.peer, disconnect.reason)

    def expire(self, now_us: int) -> None:
        for connection in list(self.validator.connections.values()):
            if connection.player is None and now_us - connection.heard_us > HANDSHAKE_US:
                self._turn_away(connection.peer, "The handshake took too long.")
            elif connection.player is not None and now_us - connection.heard_us > (
                LOADING_US if connection.is_loading else SILENCE_US
            ):
                self._lose(connection, now_us)
        for slot, connection in self.slots.connected():
            is_due = connection.welcomes_unanswered and not connection.is_loading
            if is_due and now_us - connection.welcomed_us > WELCOME_US:
                disconnect = Disconnect("Your game did not answer the server.", is_error=True)
                self.dismiss(slot, "did not answer its welcome", disconnect)
        for slot in self.slots:
            if slot.lost_us is not None and now_us - slot.lost_us >= microseconds(self.reconnect_s):
                self.dismiss(slot, "connection lost", Disconnect("", is_error=True))

    def close(self, disconnect: Disconnect) -> None:
        for slot in self.slots:
            if not slot.is_bot:
                self.dismiss(slot, "server stopped", disconnect)
        for peer in list(self.validator.connections):
            self._turn_away(peer, disconnect.reason)

    def _former_slot(self, hello: Hello, now_us: int) -> PlayerSlot | None:
        return self.slots.resumable(hello.tokens, now_us, resuming=hello.resuming)

    def _check_room(self, connection: Connection) -> None:
        self.validator.check_room(connection.address, (slot.address for slot in self.slots))
        if self.slots.is_full and self.spare_bot() is None:
            raise ProtocolError("The server is full.")

    def _lose(self, connection: Connection, now_us: int) -> None:
        """Hang up with no reason, so that a client that is still there reconnects."""
        self.disconnected(connection.peer, now_us)
        self.outbox.outgoing.append(Outgoing(connection.peer, Channel.HANG_UP))

    def _turn_away(self, peer: int, reason: str) -> None:
        self.validator.connections.pop(peer, None)
        data = GREETINGS.encode(Disconnect(reason, is_error=True))
        self.outbox.outgoing += [
            Outgoing(peer, Channel.GREETING, data),
            Outgoing(peer, Channel.HANG_UP),
        ]

    def _hang_up(self, connection: Connection, disconnect: Disconnect) -> None:
        self.validator.connections.pop(connection.peer, None)
        self.outbox.outgoing.append(
            Outgoing(connection.peer, Channel.RELIABLE, SERVER_MESSAGES.encode(disconnect))
        )
        self.outbox.outgoing.append(Outgoing(connection.peer, Channel.HANG_UP))


def _keep_waiting_for(connection: Connection, now_us: int) -> None:
    if connection.fetching_since_us is None:
        connection.fetching_since_us = now_us
    if now_us - connection.fetching_since_us < FETCHING_US:
        connection.heard_us = now_us
