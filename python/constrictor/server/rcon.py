"""Source RCON: one connection's bytes in, commands and bytes out."""

import hmac
import struct
from collections import deque
from collections.abc import Callable

from constrictor.server.rate_limits import AddressLimiter, TokenBucket

PACKET_BYTES_MAX = 4096
"""Of a request. It is also the size at which a reply's text is cut, and clients expect more."""
GUESSES_PER_MINUTE = 5
"""From one address."""
ALL_GUESSES_PER_MINUTE = 60
_SIZE, _HEADER = struct.Struct("<i"), struct.Struct("<ii")
_RESPONSE, _COMMAND, _AUTH_RESPONSE, _AUTH = 0, 2, 2, 3
_REFUSED = -1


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

    def __init__(self, address: str, passwords: PasswordCheck) -> None:
        self.address, self._passwords = address, passwords
        self.is_trusted = False
        self.is_over = False
        """Close the connection, once `output` is sent."""
        self.input, self.output = bytearray(), bytearray()

    @property
    def has_request(self) -> bool:
        """Tell whether `step` would do anything."""
        if self.is_over or self.output or len(self.input) < _SIZE.size:
            return False
        (size,) = _SIZE.unpack_from(self.input)
        return not _is_sane(size) or len(self.input) >= _SIZE.size + size

    @property
    def wants_input(self) -> bool:
        return not (self.is_over or self.output or self.has_request)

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
        if kind == _AUTH or not self.is_trusted:
            self.is_trusted = kind == _AUTH and self._passwords.accepts(text, self.address, now_us)
            self.is_over = not self.is_trusted
            self._reply(number if self.is_trusted else _REFUSED, _AUTH_RESPONSE, b"")
        elif kind == _COMMAND:
            reply = run(text.decode("utf-8", "replace")).encode("utf-8", "replace")
            for at in range(0, len(reply) or 1, PACKET_BYTES_MAX):
                self._reply(number, _RESPONSE, reply[at : at + PACKET_BYTES_MAX])
        else:  # Clients send an empty response, and take its echo for the end of a long reply.
            self._reply(number, _RESPONSE, b"")

    def _reply(self, number: int, kind: int, text: bytes) -> None:
        packet = _HEADER.pack(number, kind) + text + b"\0\0"
        self.output += _SIZE.pack(len(packet)) + packet


def _is_sane(size: int) -> bool:
    return _HEADER.size + 2 <= size <= PACKET_BYTES_MAX
