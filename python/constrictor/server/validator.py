"""Nothing from a client reaches the server's state without passing these checks.

It checks each message's type, size, range and rate. A bad message is ignored and counts as a
strike; strikes fade, and a client that gathers too many is dropped.
"""

import hmac
import ipaddress
from collections.abc import Collection, Iterable
from typing import Any

from constrictor.config.rules import ServerRules
from constrictor.server.connection import QUIET_US, Connection
from constrictor.server.moderation import Moderation
from constrictor.server.rate_limits import AddressLimiter
from constrictor.wire import messages, packets
from constrictor.wire import password as passwords
from constrictor.wire.lobby import AskInfo
from constrictor.wire.map_transfer import MapReceipt, MapRequest
from constrictor.wire.messages import HELLOS, PROTOCOL, REQUESTS, Hello, ProtocolError, StillLoading
from constrictor_kit.timed import SECOND_US
from constrictor_kit.token_bucket import TokenBucket

ABANDONED_US = 5 * SECOND_US
"""A handshake this quiet gives way to a caller from its address, who is likely its own client."""
HANDSHAKES_MAX = 300
_LOADING = MapRequest, MapReceipt, StillLoading, messages.MapLoaded, messages.WelcomeReceived
"""These count as packets, of which a loading client sends no others. None is sent twice, so one
that was refused after a stall, or after a burst of chat, would leave its client waiting."""
_LOADING_IDS = [bytes([REQUESTS.id_of(kind)]) for kind in _LOADING]

Greeting = Hello | AskInfo | MapRequest | MapReceipt | StillLoading


class PacketValidator:
    """Each check returns what was sent, or raises `ProtocolError` with words fit for the player."""

    def __init__(
        self,
        rules: ServerRules,
        moderation: Moderation,
        password: str,
        salt: bytes,
        fingerprint: str,
    ) -> None:
        self._rules, self._moderation, self._fingerprint = rules, moderation, fingerprint
        self._key = passwords.stretch(password, salt) if password else b""
        self._attempts = AddressLimiter(rules.attempts_per_minute / 60, rules.attempts_per_minute)

    def reconfigure(self, rules: ServerRules) -> None:
        if (limit := rules.attempts_per_minute) != self._rules.attempts_per_minute:
            self._attempts = AddressLimiter(limit / 60, limit)
        self._rules = rules

    def check_caller(
        self, peer: int, address: str, others: Collection[Connection], now_us: int
    ) -> Connection:
        if self._moderation.holds("bans", address):
            raise ProtocolError("You are banned from this server.")
        if not (_is_loopback(address) or self._attempts.spend(address, now_us)):
            raise ProtocolError("Too many attempts from your address. Wait a minute.")
        self.check_share(address, len(_active_at(address, others, now_us)))
        if sum(other.player is None for other in others) >= HANDSHAKES_MAX:
            raise ProtocolError("The server is busy. Try again in a moment.")
        return Connection(
            peer,
            address,
            now_us,
            packets=TokenBucket(per_second=60, burst=240, now_us=now_us),
            requests=TokenBucket(per_second=3, burst=8, now_us=now_us),
            strikes=TokenBucket(per_second=1, burst=30, now_us=now_us),
        )

    def check_share(self, address: str, held: int) -> None:
        """Refuse an address that already has its share of the connections or of the slots."""
        if self._has_its_share(address, held):
            raise ProtocolError("Too many connections from your address.")

    def check_greeting(self, connection: Connection, data: object, now_us: int) -> Greeting:
        if (version := messages.protocol_of(data)) not in (PROTOCOL, None):
            raise ProtocolError(messages.version_mismatch(server=PROTOCOL, client=version))
        try:
            greeting: Greeting = HELLOS.decode(data)
        except ProtocolError as refusal:
            raise ProtocolError(f"The server was greeted with {refusal}.") from None
        ration = connection.requests if isinstance(greeting, AskInfo) else connection.packets
        if not isinstance(greeting, Hello) and not ration.spend(now_us):
            raise ProtocolError("Too many requests.")
        if isinstance(greeting, Hello) and connection.hello:
            raise ProtocolError("The server was greeted twice.")
        if isinstance(greeting, Hello | MapRequest) and self._key:
            proof = greeting.proof
            wanted = passwords.prove(self._key, connection.nonce, self._fingerprint)
            if not hmac.compare_digest(proof, wanted):
                raise ProtocolError("Wrong password." if proof else "This server needs a password.")
        return greeting

    def check_request(self, connection: Connection, data: object, now_us: int) -> messages.Request:
        is_about_loading = isinstance(data, bytes) and data[:1] in _LOADING_IDS
        if not (connection.packets if is_about_loading else connection.requests).spend(now_us):
            raise ProtocolError("too many requests")
        request: messages.Request = REQUESTS.decode(data)
        return request

    def abandoned_handshake(
        self, address: str, connections: Iterable[Connection], now_us: int
    ) -> Connection | None:
        """Return one to close, if that makes room for another connection from this address."""
        own = _active_at(address, connections, now_us)
        if not self._has_its_share(address, len(own)):
            return None
        quietest = min(own, key=lambda connection: connection.heard_us)
        return quietest if now_us - quietest.heard_us > ABANDONED_US else None

    def _has_its_share(self, address: str, held: int) -> bool:
        return held >= self._rules.connections_per_address and not _is_loopback(address)


def commands_fault(connection: Connection, data: Any, now_us: int) -> str:
    """Say why a packet of commands is refused, if it is."""
    if not connection.packets.spend(now_us):
        return "too many packets"
    return packets.form_fault(data) or packets.range_fault(data, packets.COMMANDS_HEADER_BYTES)


def _active_at(address: str, connections: Iterable[Connection], now_us: int) -> list[Connection]:
    # A quiet connection may be this caller's own. Its slot is counted if another is asked for.
    own = (connection for connection in connections if connection.address == address)
    return [each for each in own if each.player is None or now_us - each.heard_us <= QUIET_US]


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False
