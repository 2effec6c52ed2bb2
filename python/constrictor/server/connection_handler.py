"""Connections' comings and goings: the handshake, giving slots, losing and resuming.

It alone changes the table of connections, and who holds each slot. What the rest of the server
must act on waits in a queue, for `take_events`.
"""

from collections.abc import Callable, Iterator
from types import MappingProxyType

from constrictor.core.limits import HANDSHAKE_US, PLAYERS_MAX
from constrictor.match.match import MatchConfig
from constrictor.server import packet_batches
from constrictor.server.command_buffer import CommandRing
from constrictor.server.connection import Connection
from constrictor.server.game_offer import GameOffer
from constrictor.server.outbox import Channel, Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.validator import PacketValidator
from constrictor.shared.mode_info import ModeInfo
from constrictor.wire import messages
from constrictor.wire.lobby import AskInfo
from constrictor.wire.map_transfer import MapReceipt, MapRequest
from constrictor.wire.messages import Disconnect, Hello, PlayerLeft, ProtocolError, StillLoading
from constrictor_kit.timed import SECOND_US, microseconds

SILENCE_US = 8 * SECOND_US
"""A connection that sends no commands for this long is lost."""
LOADING_US = 2 * HANDSHAKE_US
"""The same during a change of map, which the server and then the client may have to bake."""
WELCOME_US = 15 * SECOND_US
"""To answer a Welcome. An honest client whose link is that bad has reconnected before then."""
_TOO_SLOW = "The map took too long to load."

SlotEvent = tuple[PlayerSlot, messages.PlayerJoined | PlayerLeft | messages.Request]


class ConnectionHandler:
    """A peer that is not known here is ignored."""

    def __init__(
        self,
        validator: PacketValidator,
        offer: GameOffer,
        slots: PlayerSlots,
        outbox: Outbox,
        entropy: Callable[[int], bytes],
    ) -> None:
        self._validator, self._offer, self._entropy = validator, offer, entropy
        self._slots, self._outbox = slots, outbox
        self._connections: dict[int, Connection] = {}
        self.connections = MappingProxyType(self._connections)
        self.ring = CommandRing.of(PLAYERS_MAX)
        self._events: list[SlotEvent] = []
        self._waiting: list[int] = []
        """The peers who get a slot after this tick."""
        self._unwelcomed: set[int] = set()
        self._asking: set[int] = set()
        """The peers whose keepalives are answered after this tick."""
        self._is_settled = True
        """No slot has been given up since the last tick."""

    # The transport calls these.

    def connected(self, peer: int, address: str, now_us: int) -> None:
        others = self._connections.values()
        if abandoned := self._validator.abandoned_handshake(address, others, now_us):
            self._lose(abandoned, now_us)
        try:
            connection = self._validator.check_caller(peer, address, others, now_us)
        except ProtocolError as refusal:
            self._turn_away(peer, str(refusal))
        else:
            self._connections[peer] = connection
            self._outbox.send(peer, Channel.GREETING, self._offer.challenge(connection))

    def greeted(self, peer: int, data: object, now_us: int) -> None:
        connection = self._connections.get(peer)
        if connection is None or connection.player is not None:
            return
        try:
            match greeting := self._validator.check_greeting(connection, data, now_us):
                case Hello():
                    self._accept(connection, greeting, now_us)
                case AskInfo():
                    self._outbox.send(peer, Channel.GREETING, self._offer.describe())
                case StillLoading():
                    self._keep_alive(connection, now_us)
                case _:
                    self._offer.serve_map(connection, greeting, now_us)
        except ProtocolError as refusal:
            self._turn_away(peer, str(refusal))

    def entered(self, peer: int, now_us: int) -> None:
        """Both sides have completed the handshake."""
        connection = self._connections.get(peer)
        if connection is None or connection.hello is None or connection.player is not None:
            return
        hello = connection.hello
        try:
            slot = self._former_slot(connection, hello, now_us)  # Others may have come meanwhile.
        except ProtocolError as refusal:
            self._hang_up(peer, Channel.RELIABLE, Disconnect(str(refusal), is_error=True))
            return
        if slot is None and (self._slots.is_full or not self._is_settled):
            self._waiting.append(peer)
            return
        if slot is None:
            slot = self.add_slot(hello.name, hello.party, connection.token, hello.look)
            slot.former_tokens, slot.joined_us = hello.tokens, now_us
        elif slot.connection:
            disconnect = Disconnect("You joined again elsewhere.", is_error=True)
            self._hang_up(slot.connection.peer, Channel.RELIABLE, disconnect)
        slot.connection, slot.address, slot.lost_us = connection, connection.address, None
        connection.player, connection.heard_us = slot.player, now_us
        self.ring.clear(slot.player)
        self._unwelcomed.add(peer)

    def commands(self, peer: int, data: object, now_us: int) -> None:
        self.all_commands([(peer, data, now_us)])

    def all_commands(self, arrivals: list[packet_batches.Arrival]) -> None:
        for refusal in packet_batches.receive(arrivals, self._connections, *self.ring):
            self.strike(*refusal)

    def request(self, peer: int, data: object, now_us: int) -> None:
        connection = self._connections.get(peer)
        if connection is None or connection.player is None:
            return
        try:
            request = self._validator.check_request(connection, data, now_us)
        except ProtocolError as refusal:
            self.strike(peer, str(refusal), now_us)
            return
        slot = self._slots[connection.player]
        match request:
            case messages.Leave():
                self.dismiss(slot, "quit", "You left.", is_error=False)
            case StillLoading():
                self._keep_alive(connection, now_us)
            case MapRequest() | MapReceipt() | messages.MapLoaded():
                if connection.is_loading:
                    self._go_on_loading(slot, connection, request, now_us)
            case messages.WelcomeReceived():
                if connection.welcomes_unanswered:
                    connection.welcomes_unanswered -= 1
                    self.ring.forget_grants(slot.player)
            case _:
                self._events.append((slot, request))

    def strike(self, peer: int, fault: str, now_us: int, weight: int = 1) -> None:
        """Count a bad message against a peer, be it found by the validator or by the engine."""
        connection = self._connections.get(peer)
        if connection is None or connection.strikes.spend(now_us, weight):
            return
        words = f"Dropped for sending {fault}."
        if connection.player is None:
            self._turn_away(peer, words)
        else:
            self.dismiss(self._slots[connection.player], f"dropped for sending {fault}", words)

    def disconnected(self, peer: int, now_us: int) -> None:
        connection = self._connections.pop(peer, None)
        if connection and connection.player is not None:
            slot = self._slots[connection.player]
            slot.connection, slot.lost_us = None, now_us
            if connection.is_loading:  # A server that stalls in a load makes every client redial.
                slot.lost_us = max(now_us, connection.heard_us + HANDSHAKE_US)

    # The host calls these.

    @property
    def has_queue(self) -> bool:
        """Tell whether someone is waiting for a slot."""
        return bool(self._waiting)

    def take_events(self) -> list[SlotEvent]:
        events, self._events = self._events, []
        return events

    def settle(self, now_us: int) -> None:
        """Call after each tick. A leaver's death is told before anyone new can take their slot."""
        waiting, self._waiting, self._is_settled = self._waiting, [], True
        for peer in waiting:
            self.entered(peer, now_us)
        self._offer.uploads.tick(self._connections)
        while self._asking:
            connection = self._connections.get(peer := self._asking.pop())
            if connection and connection.player is not None:
                self._outbox.send(peer, Channel.RELIABLE, messages.StillHere())
            elif connection and not connection.hello:
                self._outbox.send(peer, Channel.GREETING, messages.StillHere())

    def welcome(self, now_us: int) -> Iterator[PlayerSlot]:
        """Call with no events left. Yield each slot as its session begins, to be caught up."""
        while self._unwelcomed:
            connection = self._connections.get(self._unwelcomed.pop())
            if connection and connection.player is not None:
                slot = self._slots[connection.player]
                if self._offer.welcome(slot, connection, now_us):
                    yield slot

    def change_game(self, config: MatchConfig, mode: ModeInfo) -> None:
        """Everyone is welcomed again, and a handshake that was fetching the last map restarts."""
        self._validator.reconfigure(config.rules.server)
        for peer in self._offer.present(config, mode):
            if (connection := self._connections.get(peer)) and not connection.hello:
                self._outbox.send(peer, Channel.GREETING, self._offer.challenge(connection))
        for _, connection in self._slots.connected():
            connection.is_welcomed = False
            self._unwelcomed.add(connection.peer)

    def add_slot(self, name: str, party: str = "", token: bytes = b"", look: int = 0) -> PlayerSlot:
        slot = self._slots.add(name, party, token)
        slot.look = look
        self._events.append((slot, slot.arrival))
        return slot

    def dismiss(
        self, slot: PlayerSlot, reason: str, words: str = "", *, is_error: bool = True
    ) -> None:
        """`reason` is for everyone else, and `words` for the player."""
        if slot.connection:
            self._hang_up(slot.connection.peer, Channel.RELIABLE, Disconnect(words, is_error))
        slot.connection, self._is_settled = None, False
        self._slots.remove(slot.player)
        self._events.append((slot, PlayerLeft(slot.player, reason)))

    def expel(self, address: str, words: str) -> None:
        for slot in self._slots:
            if slot.address == address:
                self.dismiss(slot, "banned", words)
        for connection in list(self._connections.values()):
            if connection.address == address:
                self._turn_away(connection.peer, words)

    def expire(self, now_us: int) -> None:
        for connection in list(self._connections.values()):
            silent_us = now_us - connection.heard_us
            is_unanswered = connection.is_welcomed and connection.welcomes_unanswered
            if connection.player is None:
                if silent_us > HANDSHAKE_US:
                    self._turn_away(connection.peer, "The handshake took too long.")
            elif connection.is_loading and self._slots[connection.player].is_out_of_time(now_us):
                self.dismiss(self._slots[connection.player], "did not load the map", _TOO_SLOW)
            elif silent_us > (LOADING_US if connection.is_loading else SILENCE_US):
                self._lose(connection, now_us)
            elif is_unanswered and now_us - connection.welcomed_us > WELCOME_US:
                words = "Your game did not answer the server."
                self.dismiss(self._slots[connection.player], "did not answer its welcome", words)
        kept_us = microseconds(self._offer.config.rules.server.reconnect_s)
        for slot in self._slots:
            if slot.lost_us is not None and now_us - slot.lost_us >= kept_us:
                self.dismiss(slot, "connection lost")

    def close(self, words: str) -> None:
        for slot in self._slots:
            if not slot.is_bot:
                self.dismiss(slot, "server stopped", words, is_error=False)
        for peer in list(self._connections):
            self._turn_away(peer, words)

    def _accept(self, connection: Connection, hello: Hello, now_us: int) -> None:
        connection.is_loading = hello.resuming and hello.map_digest is None
        if not connection.is_loading:
            self._offer.check_map(connection, hello.map_digest)
        former = self._former_slot(connection, hello, now_us)
        if connection.is_loading and former and former.is_out_of_time(now_us):
            raise ProtocolError(_TOO_SLOW)
        connection.hello = hello
        connection.token = former.token if former else self._entropy(messages.TOKEN_BYTES)
        self._outbox.send(connection.peer, Channel.GREETING, messages.Accepted(connection.token))
        self._outbox.send(connection.peer, Channel.ADMIT)

    def _former_slot(self, connection: Connection, hello: Hello, now_us: int) -> PlayerSlot | None:
        """Raises `ProtocolError` if there is none, and no room for a new one either."""
        slots, address = self._slots, connection.address
        if former := slots.resumable(hello.tokens, now_us, resuming=hello.resuming):
            return former
        self._validator.check_share(address, sum(slot.address == address for slot in slots))
        if slots.is_full and slots.people == len(slots):  # A bot would give its slot up.
            raise ProtocolError("The server is full.")
        return None

    def _keep_alive(self, connection: Connection, now_us: int) -> None:
        if connection.player is None or connection.is_loading:
            connection.note_fetching(now_us)
        if connection.peer not in self._asking:
            self._asking.add(connection.peer)
            connection.packets.charge(-1)  # One a tick is free, since a pause refills nothing.

    def _go_on_loading(
        self,
        slot: PlayerSlot,
        connection: Connection,
        message: MapRequest | MapReceipt | messages.MapLoaded,
        now_us: int,
    ) -> None:
        try:
            if not isinstance(message, messages.MapLoaded):
                self._offer.serve_map(connection, message, now_us)
            elif message.nonce and message.nonce == connection.nonce:  # Or the map changed again.
                self._offer.check_map(connection, message.map_digest)
                connection.is_loading, connection.heard_us = False, now_us
                self._outbox.send(connection.peer, Channel.LOADED)
                self._unwelcomed.add(connection.peer)
        except ProtocolError as refusal:
            is_loaded = isinstance(message, messages.MapLoaded)
            self.dismiss(slot, "has another map" if is_loaded else "lacks the map", str(refusal))

    def _lose(self, connection: Connection, now_us: int) -> None:
        """Hang up with no reason, so that a client that is still there reconnects."""
        self.disconnected(connection.peer, now_us)
        self._outbox.send(connection.peer, Channel.HANG_UP)

    def _turn_away(self, peer: int, words: str) -> None:
        self._hang_up(peer, Channel.GREETING, Disconnect(words, is_error=True))

    def _hang_up(self, peer: int, channel: Channel, disconnect: Disconnect) -> None:
        self._connections.pop(peer, None)
        self._outbox.send(peer, channel, disconnect)
        self._outbox.send(peer, Channel.HANG_UP)
