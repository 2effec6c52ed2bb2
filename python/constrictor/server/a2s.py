"""Answers Valve's server queries (A2S): a datagram in, datagrams out.

A sender's address can be forged. So until it has echoed a challenge, which only the real owner of
the address could have received, it is sent nothing longer than what it sent.
"""

import hmac
import struct
from collections.abc import Iterator, Mapping

from constrictor.core import schema
from constrictor.server.host import Host
from constrictor.server.rate_limits import AddressLimiter
from constrictor_kit.timed import SECOND_US

REQUEST_BYTES_MAX = 1400
ANSWERS_PER_SECOND = 20
"""To one address, in bursts of as many again."""
_WHOLE, _PART = b"\xff\xff\xff\xff", b"\xfe\xff\xff\xff"
_INFO, _PLAYERS, _RULES = b"TSource Engine Query\0", b"U", b"V"
_PART_HEADER = struct.Struct("<IBBH")
_PART_BYTES = 1150
_RULES_BYTES_MAX = 32 * 1024
_CHALLENGE_US = 30 * SECOND_US
"""A challenge is good for between one and two of these."""
_FRESH_US = SECOND_US
_HAS_PORT, _HAS_KEYWORDS = 0x80, 0x20


class QueryResponder:
    def __init__(self, host: Host, secret: bytes, system: bytes = b"l") -> None:
        """`system` is l, w or m, for Linux, Windows or macOS."""
        self._host, self._secret, self._system = host, secret, system
        self._limiter = AddressLimiter(ANSWERS_PER_SECOND, 2 * ANSWERS_PER_SECOND)
        self._answers: dict[bytes, tuple[int, list[bytes]]] = {}
        self._made = 0

    def answer(self, request: bytes, address: str, now_us: int) -> list[bytes]:
        kind = next((k for k in (_INFO, _PLAYERS, _RULES) if request.startswith(_WHOLE + k)), None)
        if kind is None:
            return []
        echoed, period = request[len(_WHOLE + kind) :][:4], now_us // _CHALLENGE_US
        current = self._challenge(address, period)
        if echoed != current and echoed != self._challenge(address, period - 1):
            challenge = _WHOLE + b"A" + current
            return [challenge] if len(request) >= len(challenge) else []
        if not self._limiter.spend(address, now_us):
            return []
        if kind not in self._answers or now_us >= self._answers[kind][0]:
            make = {_INFO: self._info, _PLAYERS: self._players, _RULES: self._rules}[kind]
            self._answers[kind] = now_us + _FRESH_US, self._split(_WHOLE + make())
        return self._answers[kind][1]

    def _challenge(self, address: str, period: int) -> bytes:
        digest = hmac.digest(self._secret, f"{address} {period}".encode(), "sha256")
        # Positive, since clients send 0 or -1 to ask for one.
        return struct.pack("<i", int.from_bytes(digest[:4]) % (2**31 - 1) + 1)

    def _split(self, message: bytes) -> list[bytes]:
        if len(message) <= _PART_BYTES:
            return [message]
        self._made = (self._made + 1) % 2**31  # The top bit would mean that it is compressed.
        parts = [message[at : at + _PART_BYTES] for at in range(0, len(message), _PART_BYTES)]
        return [
            _PART + _PART_HEADER.pack(self._made, len(parts), number, _PART_BYTES) + part
            for number, part in enumerate(parts)
        ]

    def _info(self) -> bytes:
        info = self._host.offer.describe()
        counts = info.people + info.bots, info.players_max, info.bots
        return b"".join(
            [
                b"I\x11" + _texts(info.name, info.map, "constrictor", info.mode),
                struct.pack("<H3Bcc??", 0, *counts, b"d", self._system, info.has_password, False),
                _texts(str(info.protocol)),
                struct.pack("<BH", _HAS_PORT | _HAS_KEYWORDS, info.port),
                _texts(f"{self._host.config.mode},{self._host.phase}"),
            ]
        )

    def _players(self) -> bytes:
        host = self._host
        kills = host.match.state.kills.tolist() if host.match else None
        rows = [
            bytes([index])
            + _texts(slot.name)
            + struct.pack(
                "<if",
                kills[slot.player] if kills else 0,
                max(host.now_us - slot.joined_us, 0) / SECOND_US,
            )
            for index, slot in enumerate(host.slots)
        ]
        return b"D" + bytes([len(rows)]) + b"".join(rows)

    def _rules(self) -> bytes:
        config, rows, size = self._host.config, [], 0
        table = {"mode": config.mode, **schema.flatten(config.rules, named=True)}
        for key, value in _dotted(table):
            if (size := size + len(row := _texts(key, value))) > _RULES_BYTES_MAX:
                break
            rows.append(row)
        return b"E" + struct.pack("<H", len(rows)) + b"".join(rows)


def _texts(*texts: str) -> bytes:
    return b"".join(text.replace("\0", "").encode("utf-8", "replace") + b"\0" for text in texts)


def _dotted(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        value = dict(enumerate(value, start=1))
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _dotted(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        yield key, ",".join(map(str, value))
    else:
        yield key, str(int(value) if isinstance(value, bool) else value)
