"""Nothing from a client reaches the server's state without passing these checks.

It checks each message's type, size, range and rate. A bad message is ignored and counts as a
strike; strikes fade, and a client that gathers too many is dropped.
"""

import hmac
import ipaddress
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from constrictor.layout import Layout
from constrictor.rules import Server
from constrictor.server.command_buffer import CommandBuffer
from constrictor.ticks import SECOND_US, tick_at, tick_start_us, unwrap
from constrictor.wire import password as passwords
from constrictor.wire.messages import (
    HELLOS,
    PROTOCOL,
    REQUESTS,
    Challenge,
    Hello,
    ProtocolError,
    protocol_of,
    version_mismatch,
)
from constrictor.wire.packets import CommandPacket, check_commands, decode_commands

HANDSHAKE_US = 120 * SECOND_US
"""Long, because a first visit may have to bake the map."""
QUIET_US = SECOND_US
"""A token takes a seat only from a connection this quiet, never from a game that is running."""
HANDSHAKES_MAX = 300
ADDRESSES_MAX = 4096
BANS_MAX = 10_000
_ROUND_TRIP_MAX_US = SECOND_US


class TokenBucket:
    """A token bucket, kept as the time at which it will be full again."""

    __slots__ = ("_each_us", "_full_us", "_room_us")

    def __init__(self, per_second: float, burst: float, now_us: int) -> None:
        self._each_us = round(SECOND_US / per_second)
        self._room_us, self._full_us = round(burst * self._each_us), now_us

    def has_any(self, now_us: int) -> bool:
        self._full_us = max(self._full_us, now_us)
        return self._full_us + self._each_us - now_us <= self._room_us

    def charge(self, count: int) -> None:
        self._full_us += count * self._each_us

    def spend(self, now_us: int, count: int = 1) -> bool:
        full_us = (self._full_us if self._full_us > now_us else now_us) + count * self._each_us
        if full_us - now_us > self._room_us:
            return False
        self._full_us = full_us
        return True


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
    player: int | None = None
    command_buffer: CommandBuffer = field(default_factory=CommandBuffer)
    round_trip_us: int = 0
    seen_tick: int | None = None
    """As the latest packet gave it, until that has gone into `round_trip_us`."""
    uplink_us: int | None = None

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
        self, rules: Server, layout: Layout, password: str, entropy: Callable[[int], bytes]
    ) -> None:
        self.connections: dict[int, Connection] = {}
        self.banned: set[str] = set()
        self._rules, self._layout, self._entropy = rules, layout, entropy
        self._salt = entropy(16) if password else b""
        self._key = passwords.stretch(password, self._salt) if password else b""
        self._attempts: OrderedDict[str, TokenBucket] = OrderedDict()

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
        nonce = self._entropy(16)
        self.connections[peer] = Connection(
            peer,
            address,
            nonce,
            now_us,
            packets=TokenBucket(per_second=60, burst=240, now_us=now_us),
            requests=TokenBucket(per_second=3, burst=8, now_us=now_us),
            strikes=TokenBucket(per_second=1, burst=30, now_us=now_us),
        )
        return Challenge(PROTOCOL, self._layout.name, self._layout.digest, self._salt, nonce)

    def check_hello(self, connection: Connection, data: object) -> Hello:
        if (version := protocol_of(data)) not in (PROTOCOL, None):
            raise ProtocolError(version_mismatch(server=PROTOCOL, client=version))
        if connection.hello is not None:
            raise ProtocolError("The server was greeted twice.")
        try:
            hello: Hello = HELLOS.decode(data)
        except ProtocolError as refusal:
            raise ProtocolError(f"The server was greeted with {refusal}.") from None
        if self._key and not hmac.compare_digest(
            hello.proof, passwords.prove(self._key, connection.nonce)
        ):
            raise ProtocolError(
                "Wrong password." if hello.proof else "This server needs a password."
            )
        if hello.map_digest != self._layout.digest:
            raise ProtocolError(
                f"Your copy of the map {self._layout.name} differs from the server's."
            )
        return hello

    def check_commands(self, connection: Connection, data: object, now_us: int) -> CommandPacket:
        if not connection.packets.spend(now_us):
            raise ProtocolError("too many packets")
        packet = decode_commands(data)
        check_commands(connection.command_buffer.unseen(packet))  # Repeats are never run.
        return packet

    def check_request(self, connection: Connection, data: object, now_us: int) -> object:
        if not connection.requests.spend(now_us):
            raise ProtocolError("too many requests")
        return REQUESTS.decode(data)

    def _limit_address(self, address: str, now_us: int) -> None:
        limit = self._rules.attempts_per_minute
        attempts = self._attempts.pop(address, None) or TokenBucket(limit / 60, limit, now_us)
        self._attempts[address] = attempts
        if len(self._attempts) > ADDRESSES_MAX:
            self._attempts.popitem(last=False)
        if not attempts.spend(now_us):
            raise ProtocolError("Too many attempts from your address. Wait a minute.")
        # A quiet connection may be this caller's own. Its seat is counted if another is asked for.
        active = [
            g
            for g in self.connections.values()
            if g.player is None or now_us - g.heard_us <= QUIET_US
        ]
        self.check_room(address, (connection.address for connection in active))

    def check_room(self, address: str, holders: Iterable[str]) -> None:
        """Refuse an address that already has its share of the connections or of the seats."""
        held = sum(holder == address for holder in holders)
        if held >= self._rules.connections_per_address and not _is_loopback(address):
            raise ProtocolError("Too many connections from your address.")


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False
