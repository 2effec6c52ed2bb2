"""Nothing from a client reaches the server's state without passing these checks.

It checks each message's type, size, range and rate. A bad message is ignored and counts as a
strike; strikes fade, and a client that gathers too many is dropped.
"""

import hmac
import ipaddress
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from constrictor.config.rules import ServerRules
from constrictor.core.ticks import tick_at, tick_start_us, unwrap
from constrictor.server.moderation import AddressList
from constrictor.server.rate_limits import AddressLimiter, TokenBucket
from constrictor.wire import packets
from constrictor.wire import password as passwords
from constrictor.wire.map_transfer import MapReceipt, MapRequest
from constrictor.wire.messages import (
    HELLOS,
    PROTOCOL,
    REQUESTS,
    Challenge,
    Hello,
    MapLoaded,
    ProtocolError,
    Request,
    StillLoading,
    WelcomeReceived,
    protocol_of,
    version_mismatch,
)
from constrictor.world.layout import Layout
from constrictor_kit.timed import SECOND_US

HANDSHAKE_US = 120 * SECOND_US
"""Of silence. Long, because a game may stall as it loads the map."""
ABANDONED_US = 5 * SECOND_US
"""A handshake this quiet gives way to a caller from its address, who is likely its own client."""
QUIET_US = SECOND_US
"""A token takes a slot only from a connection this quiet, never from a game that is running."""
HANDSHAKES_MAX = 300
_ROUND_TRIP_MAX_US = SECOND_US
_FETCH_IDS = [bytes([HELLOS.id_of(kind)]) for kind in (MapRequest, MapReceipt, StillLoading)]
_LOADING_IDS = [
    bytes([REQUESTS.id_of(kind)])
    for kind in (MapRequest, MapReceipt, StillLoading, MapLoaded, WelcomeReceived)
]
"""These count as packets, of which a loading client sends no others. None is sent twice, so one
that was refused after a stall, or after a burst of chat, would leave its client waiting."""


@dataclass(slots=True)
class Connection:
    """One connection."""

    peer: int
    address: str
    nonce: bytes
    heard_us: int
    packets: TokenBucket
    requests: TokenBucket
    strikes: TokenBucket
    hello: Hello | None = None
    token: bytes = b""
    """As its hello was answered with."""
    player: int | None = None
    round_trip_us: int = 0
    seen_tick: int | None = None
    """As the latest packet gave it, until that has gone into `round_trip_us`."""
    uplink_us: int | None = None
    map_digest: str = ""
    """Of the map that the client has, or was last told to load."""
    is_loading: bool = False
    """It has been told of a change of map, and has not yet been welcomed to the new one."""
    fetching_since_us: int | None = None
    welcomes_unanswered: int = 0
    """A count, since the answer to an earlier one must not pass for the answer to the latest."""
    welcomed_us: int = 0

    def measure_round_trip(self) -> int:
        """Take in the latest packet's sample, and return the smoothed figure."""
        if self.seen_tick is not None:
            seen_us = tick_start_us(unwrap(self.seen_tick, 16, tick_at(self.heard_us)))
            sample_us = max(0, min(self.heard_us - seen_us, _ROUND_TRIP_MAX_US))
            self.round_trip_us += (sample_us - self.round_trip_us) // 2
            self.seen_tick = None
        return self.round_trip_us


class PacketValidator:
    """Each check returns what was sent, or raises `ProtocolError` with words fit for the player."""

    def __init__(
        self, rules: ServerRules, layout: Layout, password: str, entropy: Callable[[int], bytes]
    ) -> None:
        self.connections: dict[int, Connection] = {}
        self.banned = AddressList()
        self._rules, self._layout, self._entropy = rules, layout, entropy
        self._salt = entropy(16) if password else b""
        self._key = passwords.stretch(password, self._salt) if password else b""
        self._attempts = AddressLimiter(rules.attempts_per_minute / 60, rules.attempts_per_minute)

    def reconfigure(self, rules: ServerRules, layout: Layout) -> None:
        if (limit := rules.attempts_per_minute) != self._rules.attempts_per_minute:
            self._attempts = AddressLimiter(limit / 60, limit)
        self._rules, self._layout = rules, layout

    def knock(self, peer: int, address: str, now_us: int) -> Challenge:
        if address in self.banned:
            raise ProtocolError("You are banned from this server.")
        if not _is_loopback(address):
            self._limit_address(address, now_us)
        if (
            sum(connection.player is None for connection in self.connections.values())
            >= HANDSHAKES_MAX
        ):
            raise ProtocolError("The server is busy. Try again in a moment.")
        self.connections[peer] = connection = Connection(
            peer,
            address,
            b"",
            now_us,
            packets=TokenBucket(per_second=60, burst=240, now_us=now_us),
            requests=TokenBucket(per_second=3, burst=8, now_us=now_us),
            strikes=TokenBucket(per_second=1, burst=30, now_us=now_us),
        )
        return self.challenge(connection)

    def challenge(self, connection: Connection) -> Challenge:
        """Name the map to load. From now on, only the answer to this one counts."""
        layout = self._layout
        connection.nonce, connection.map_digest = self._entropy(16), layout.digest
        return Challenge(PROTOCOL, layout.name, layout.digest, self._salt, connection.nonce)

    def check_hello(self, connection: Connection, data: object) -> Hello:
        if (version := protocol_of(data)) not in (PROTOCOL, None):
            raise ProtocolError(version_mismatch(server=PROTOCOL, client=version))
        if connection.hello is not None:
            raise ProtocolError("The server was greeted twice.")
        try:
            hello = HELLOS.decode(data)
        except ProtocolError as refusal:
            raise ProtocolError(f"The server was greeted with {refusal}.") from None
        if not isinstance(hello, Hello):
            raise ProtocolError("The server was not greeted.")
        self.check_proof(connection, hello.proof)
        if hello.map_digest is not None or not hello.resuming:
            self.check_map(connection, hello.map_digest)
        return hello

    def check_proof(self, connection: Connection, proof: bytes) -> None:
        if self._key and not hmac.compare_digest(
            proof, passwords.prove(self._key, connection.nonce)
        ):
            raise ProtocolError("Wrong password." if proof else "This server needs a password.")

    def check_fetch(
        self, connection: Connection, data: object, now_us: int
    ) -> MapRequest | MapReceipt | StillLoading | None:
        """Return a handshake's message about the map, or None if it is something else."""
        if not (isinstance(data, bytes) and data[:1] in _FETCH_IDS):
            return None
        if not connection.packets.spend(now_us):
            raise ProtocolError("Too many requests.")
        try:
            message: MapRequest | MapReceipt | StillLoading = HELLOS.decode(data)
        except ProtocolError as refusal:
            raise ProtocolError(f"The server was greeted with {refusal}.") from None
        if isinstance(message, MapRequest):
            self.check_proof(connection, message.proof)
        return message

    def check_map(self, connection: Connection, digest: str | None) -> None:
        if digest != connection.map_digest:
            raise ProtocolError(
                f"Your copy of the map {self._layout.name} differs from the server's."
            )

    def check_request(self, connection: Connection, data: object, now_us: int) -> Request:
        is_about_map = isinstance(data, bytes) and data[:1] in _LOADING_IDS
        if not (connection.packets if is_about_map else connection.requests).spend(now_us):
            raise ProtocolError("too many requests")
        request: Request = REQUESTS.decode(data)
        return request

    def abandoned_handshake(self, address: str, now_us: int) -> Connection | None:
        """Return one to close, if that makes room for another connection from this address."""
        own = [each for each in self._active(now_us) if each.address == address]
        if len(own) < self._rules.connections_per_address or _is_loopback(address):
            return None
        quietest = min(own, key=lambda connection: connection.heard_us)
        return quietest if now_us - quietest.heard_us > ABANDONED_US else None

    def _limit_address(self, address: str, now_us: int) -> None:
        if not self._attempts.spend(address, now_us):
            raise ProtocolError("Too many attempts from your address. Wait a minute.")
        self.check_room(address, (connection.address for connection in self._active(now_us)))

    def _active(self, now_us: int) -> list[Connection]:
        # A quiet connection may be this caller's own. Its slot is counted if another is asked for.
        return [
            connection
            for connection in self.connections.values()
            if connection.player is None or now_us - connection.heard_us <= QUIET_US
        ]

    def check_room(self, address: str, holders: Iterable[str]) -> None:
        """Refuse an address that already has its share of the connections or of the slots."""
        held = sum(holder == address for holder in holders)
        if held >= self._rules.connections_per_address and not _is_loopback(address):
            raise ProtocolError("Too many connections from your address.")


def commands_fault(connection: Connection, data: Any, now_us: int) -> str:
    """Say why a packet of commands is refused, if it is."""
    if not connection.packets.spend(now_us):
        return "too many packets"
    return packets.form_fault(data) or packets.range_fault(data, packets.COMMANDS_HEADER_BYTES)


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False
