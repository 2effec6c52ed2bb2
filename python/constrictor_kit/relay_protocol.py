"""What games and a relay say to each other: lines of JSON over TLS, and tickets over UDP.

Both use the relay's one port number. A connection is a host's, a guest's or a browser's, as its
first message says: `Register`, `Lookup` or `Browse`. `Refused` ends any of them.

A *ticket* is a random number, given out over TLS. Sent back in a datagram from the same IP address,
it shows the relay which UDP port is that caller's. A *circuit* is a pair of such ports, between
which the relay passes all other datagrams unchanged.
"""

import hashlib
import ipaddress
import json
import re
import struct
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias, get_args

from constrictor_kit.address import CODE_SYMBOLS, FINGERPRINT

VERSION = 1
LINE_BYTES_MAX = 2048
LISTING_BYTES_MAX = 1024
"""As JSON."""
LISTED_MAX = 100
GAME_CHARS_MAX = 48
LOCAL_ENDPOINTS_MAX = 3
PING_EVERY_S = 10
"""The relay pings each host. Either gives up on a connection that misses three."""
DATAGRAM_BYTES_MAX = 1500
"""On a circuit."""
BIND_EVERY_S = 2
CIRCUIT_SILENCE_S = 15
"""A circuit ends when either of its ends has sent nothing, not even a `BIND`, for this long."""
REPLACED = (
    "Another server with the same key has taken this join code over. "
    "To run both at once, give each a key of its own."
)
"""A host that is refused in these words does not take the code back."""


class RelayError(Exception):
    """The other side's mistake, or its refusal."""


@dataclass(frozen=True)
class Register:
    """Answered with `Registered`. A later one with the same secret and key takes the code over."""

    version: int
    secret: str
    """The code is `code_for(fingerprint, salt_of(secret))`, so it outlasts a relay's restart."""
    fingerprint: str
    game: str
    """Any game may use a relay. Each browses only its own."""
    local_endpoints: list[str]
    """On the host's own network. Only a guest who shares the host's IP address is told them."""


@dataclass(frozen=True)
class Registered:
    code: str
    ticket: str
    """For `OBSERVE`, from the game's own port. A host that never sends it is only relayed."""


@dataclass(frozen=True)
class Publish:
    listing: dict[str, Any]
    """Whatever the game shows in a list. Empty takes it off the list."""


@dataclass(frozen=True)
class Lookup:
    """Answered with `Found`."""

    version: int
    code: str


@dataclass(frozen=True)
class Found:
    fingerprint: str
    salt: str
    local_endpoints: list[str]
    endpoint: str
    """The host's game port as the relay sees it, or empty."""
    ticket: str
    """For `OBSERVE`, from the guest's port, upon which the host is sent a `Punch`."""


@dataclass(frozen=True)
class Punch:
    """Asks the host to send something there, so that its router lets the guest's packets in."""

    endpoint: str


@dataclass(frozen=True)
class AskCircuit:
    """A guest's, once, after `Found`. The guest and the host are each sent a `Circuit`."""


@dataclass(frozen=True)
class Circuit:
    ticket: str
    """For `BIND`."""
    guest_address: str
    """The guest's real IP address."""


@dataclass(frozen=True)
class Browse:
    """Answered with up to `LISTED_MAX` of `Listed`, and then `ListEnd`."""

    version: int
    game: str


@dataclass(frozen=True)
class Listed:
    code: str
    fingerprint: str
    ping_ms: int
    """Between the relay and the host."""
    listing: dict[str, Any]


@dataclass(frozen=True)
class ListEnd:
    pass


@dataclass(frozen=True)
class Ping:
    """Either side may send one at any time after its first message. It is answered with `Pong`."""


@dataclass(frozen=True)
class Pong:
    pass


@dataclass(frozen=True)
class Refused:
    """Its form never changes, so that it can tell any version that the relay's differs."""

    reason: str
    """Sentences for a player, which say what to do."""


ToRelay: TypeAlias = Register | Publish | Lookup | AskCircuit | Browse | Ping | Pong
FromRelay: TypeAlias = (
    Registered | Found | Punch | Circuit | Listed | ListEnd | Ping | Pong | Refused
)


def salt_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def split_endpoint(endpoint: str) -> tuple[str, int]:
    address, _, port = endpoint.partition(":")
    return address, int(port)


def encode(message: ToRelay | FromRelay) -> bytes:
    return _as_json({"kind": type(message).__name__, **asdict(message)}).encode() + b"\n"


def decode(line: bytes, kinds: Any) -> Any:
    """Return one of `kinds`, which is `ToRelay` or `FromRelay`, or raise `RelayError`."""
    if len(line) > LINE_BYTES_MAX:
        raise RelayError("a message that is too long")
    try:
        given = json.loads(line)
        if (version := given.get("version", VERSION)) != VERSION and type(version) is int:
            raise RelayError(f"version {version} of the relay's protocol, and not {VERSION}")
        kind = {each.__name__: each for each in get_args(kinds)}[given["kind"]]
        values = {field.name: given[field.name] for field in fields(kind)}
        if all(_CHECKS[name](value) for name, value in values.items()):
            return kind(**values)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise RelayError("a malformed message")


def is_listing(value: object) -> bool:
    """It is flat, and holds only texts, numbers and booleans that the engine can hold too."""
    return (
        isinstance(value, dict)
        and all(map(_is_plain, (*value, *value.values())))
        and len(_as_json(value)) <= LISTING_BYTES_MAX
    )


def _is_plain(value: object) -> bool:
    if isinstance(value, str):
        return not re.search("[\0\ud800-\udfff]", value)
    return isinstance(value, float) or (isinstance(value, int) and -(2**63) <= value < 2**63)


def _as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _is_address(text: str) -> bool:
    address = ipaddress.IPv4Address(text.strip())
    is_special = address.is_multicast or text in ("0.0.0.0", "255.255.255.255")
    return str(address) == text and not is_special


def _is_endpoint(text: str) -> bool:
    address, port = split_endpoint(text)
    return _is_address(address) and 1 <= port <= 65535 and text == f"{address}:{port}"


_HEX = re.compile("[0-9a-f]{32}").fullmatch
_CHECKS: dict[str, Callable[[Any], object]] = {
    "version": lambda value: value == VERSION,
    "secret": _HEX,
    "salt": _HEX,
    "ticket": _HEX,
    "fingerprint": FINGERPRINT.fullmatch,
    "code": re.compile("-".join([f"[{CODE_SYMBOLS}]{{3}}"] * 3)).fullmatch,
    "game": lambda text: text.isprintable() and len(text) <= GAME_CHARS_MAX,
    "reason": lambda text: text.isprintable() and len(text) <= 400,
    "guest_address": _is_address,
    "endpoint": lambda text: text == "" or _is_endpoint(text),
    "local_endpoints": lambda texts: (
        isinstance(texts, list)
        and len(texts) <= LOCAL_ENDPOINTS_MAX
        and all(map(_is_endpoint, texts))
    ),
    "ping_ms": lambda value: type(value) is int and 0 <= value <= 60_000,
    "listing": is_listing,
}

MARK = b"\xff\xffCR"
"""Begins each ticket's datagram. To ENet that is a compressed packet, which it ignores."""
NO_COOKIE = bytes(16)
_DATAGRAM = struct.Struct("4sB16s16s")


class TicketUse(IntEnum):
    OBSERVE = 0
    """To the relay, which notes where it came from and sends nothing back."""
    BIND = 1
    """To the relay, with `NO_COOKIE` or the latest cookie. It is also a circuit's keepalive."""
    COOKIE = 2
    """Answers a `BIND` with the wrong cookie. Echoing it proves that the sender is at that port."""
    READY = 3
    """Answers a `BIND` with the right cookie, once both ends have proved themselves."""


class TicketDatagram(NamedTuple):
    """All are one size, so that no answer is larger than its question."""

    use: TicketUse
    ticket: str
    cookie: bytes = NO_COOKIE

    def pack(self) -> bytes:
        return _DATAGRAM.pack(MARK, self.use, bytes.fromhex(self.ticket), self.cookie)


def unpack_ticket(data: bytes) -> TicketDatagram | None:
    if len(data) != _DATAGRAM.size or not data.startswith(MARK) or data[4] > max(TicketUse):
        return None
    _, use, ticket, cookie = _DATAGRAM.unpack(data)
    return TicketDatagram(TicketUse(use), ticket.hex(), cookie)
