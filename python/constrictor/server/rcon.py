"""Source RCON: one connection's bytes in, commands and bytes out.

It follows Valve's specification, but for two much-used clients that cannot read it:

- mcrcon takes the first packet for the login's answer, and would then show each reply one late.
  It is known by its one id.
- Python's `rcon` loses a packet that arrives together with the one that it is reading, and expects
  more of a reply only after 4,096 bytes of text. Its ids are random, and it sends nothing until it
  is answered. So a client with such ids is given a moment to show, by sending more, that it is
  another.
"""

import hmac
import struct
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from constrictor.server.rate_limits import AddressLimiter
from constrictor_kit.timed import SECOND_US
from constrictor_kit.token_bucket import TokenBucket

PACKET_BYTES_MAX = 4096
GUESSES_PER_MINUTE = 5
"""From one address."""
ALL_GUESSES_PER_MINUTE = 60
LOGIN_US = 5 * SECOND_US
SILENCE_US = 1800 * SECOND_US
_SIZE, _HEADER = struct.Struct("<i"), struct.Struct("<ii")
_RESPONSE, _COMMAND, _AUTH_RESPONSE, _AUTH = 0, 2, 2, 3
_REFUSED = -1
_TEXT_BYTES_MAX = PACKET_BYTES_MAX - _SIZE.size - _HEADER.size - 2
_END_MARKER = b"\0\1\0\0"
_MCRCON_ID = 0xBADC0DE
_COUNTED_IDS = 2**16
"""A client that counts its requests starts below this, or stays this near to its start."""
_HOLD_US = 250_000
"""Outlasts a delayed ACK, which a client's second packet may be waiting for."""


class _Held(NamedTuple):
    """Packets that wait until the client sends more, or else until `due_us`."""

    due_us: int
    standard: bytes
    if_silent: bytes


class PasswordCheck:
    """Once the guesses are used up, even the right password is refused."""

    def __init__(self, password: str, now_us: int) -> None:
        if not password:
            raise ValueError("RCON needs a password")
        self._password = password.encode("utf-8", "surrogateescape")
        self._by_address = AddressLimiter(GUESSES_PER_MINUTE / 60, GUESSES_PER_MINUTE)
        self._by_all = TokenBucket(ALL_GUESSES_PER_MINUTE / 60, ALL_GUESSES_PER_MINUTE, now_us)
        self._trusted: deque[str] = deque(maxlen=16)
        """Have given it before, so strangers' guesses cannot lock them out."""

    def accepts(self, guess: bytes, address: str, now_us: int) -> bool:
        buckets = [self._by_address.bucket(address, now_us)]
        buckets += [] if address in self._trusted else [self._by_all]
        if not all(bucket.has_any(now_us) for bucket in buckets):
            return False
        if not hmac.compare_digest(guess, self._password):
            for bucket in buckets:
                bucket.charge(1)
            return False
        if address not in self._trusted:
            self._trusted.append(address)
        return True


class RconSession:
    """Read only while `wants_input`; then neither buffer outgrows one request or one reply."""

    def __init__(self, address: str, passwords: PasswordCheck, now_us: int) -> None:
        self.address, self._passwords = address, passwords
        self.deadline_us = now_us + LOGIN_US
        """Close the connection then. Each request puts it off, once the password is given."""
        self.is_trusted = False
        self.is_over = False
        """Close the connection, once `output` is sent."""
        self.input, self.output = bytearray(), bytearray()
        self._login_number, self._was_reply_held = 0, False
        self._held: _Held | None = None

    @property
    def has_request(self) -> bool:
        """Tell whether `step` would do anything."""
        if self.is_over or self.output or self._held or len(self.input) < _SIZE.size:
            return False
        (size,) = _SIZE.unpack_from(self.input)
        return not _is_sane(size) or len(self.input) >= _SIZE.size + size

    @property
    def wants_input(self) -> bool:
        return not (self.is_over or self.output or self.has_request or (self._held and self.input))

    def release(self, now_us: int) -> None:
        """Send what was held back, once it may go. Call each tick, and after each read."""
        has_spoken = self.input or self.is_over
        if self._held and (has_spoken or now_us >= self._held.due_us):
            self._send(self._held.standard if has_spoken else self._held.if_silent)

    def step(self, run: Callable[[str], str], now_us: int) -> None:
        """Deal with one request, if a whole one has come."""
        if not self.has_request:
            return
        (size,) = _SIZE.unpack_from(self.input)
        if not _is_sane(size):
            self.is_over = True
            return
        packet = bytes(self.input[_SIZE.size : _SIZE.size + size])
        del self.input[: _SIZE.size + size]
        number, kind = _HEADER.unpack_from(packet)
        text = packet[_HEADER.size :].partition(b"\0")[0]
        if kind == _AUTH:
            self._log_in(number, text, now_us)
        elif not self.is_trusted:
            self._send(_packets(_REFUSED, _AUTH_RESPONSE, [b""]))
        elif kind == _COMMAND:
            reply = run(text.decode("utf-8", "replace")).encode("utf-8", "replace")
            self._reply(number, reply, now_us)
        else:  # Clients send an empty response, and take its echo for the end of a long reply.
            markers = _packets(number, _RESPONSE, [b"", _END_MARKER])
            if self._was_reply_held:  # `rcon` drops the second only if it reads both at once.
                self._held = _Held(now_us + _HOLD_US, markers, markers)
            else:
                self._send(markers)
        if self.is_trusted:
            self.deadline_us = now_us + SILENCE_US

    def _log_in(self, number: int, password: bytes, now_us: int) -> None:
        self.is_trusted = self._passwords.accepts(password, self.address, now_us)
        self._login_number = number
        answer = _packets(number if self.is_trusted else _REFUSED, _AUTH_RESPONSE, [b""])
        if number != _MCRCON_ID:
            self.output += _packets(number, _RESPONSE, [b""])
        if number >= _COUNTED_IDS and number != _MCRCON_ID:
            self._held = _Held(now_us + _HOLD_US, answer, answer)
        else:
            self._send(answer)

    def _reply(self, number: int, text: bytes, now_us: int) -> None:
        standard, login = _packets(number, _RESPONSE, _pieces(text)), self._login_number
        are_ids_random = number >= 0 and min(login, abs(number - login)) >= _COUNTED_IDS
        self._was_reply_held = are_ids_random and len(text) > _TEXT_BYTES_MAX
        if self._was_reply_held:
            oversize = _packets(number, _RESPONSE, _full_pieces(text))
            self._held = _Held(now_us + _HOLD_US, standard, oversize)
        else:
            self._send(standard)

    def _send(self, packets: bytes) -> None:
        self.output += packets
        self._held, self.is_over = None, self.is_over or not self.is_trusted


def _packets(number: int, kind: int, texts: Iterable[bytes]) -> bytes:
    bodies = (_HEADER.pack(number, kind) + text + b"\0\0" for text in texts)
    return b"".join(_SIZE.pack(len(body)) + body for body in bodies)


def _pieces(text: bytes) -> Iterator[bytes]:
    """Cut between characters, since some clients decode each packet by itself."""
    while len(text) > _TEXT_BYTES_MAX:
        piece = text[:_TEXT_BYTES_MAX].decode("utf-8", "ignore").encode()
        text = text[len(piece) :]
        yield piece
    yield text


def _full_pieces(text: bytes) -> list[bytes]:
    return [text[at : at + PACKET_BYTES_MAX] for at in range(0, len(text), PACKET_BYTES_MAX)]


def _is_sane(size: int) -> bool:
    return _HEADER.size + 2 <= size <= PACKET_BYTES_MAX
