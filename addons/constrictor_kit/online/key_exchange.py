"""A TLS 1.3 handshake carried in packets, in which the guest then hands over the link's secret.

TLS's own records must all arrive, and in order, so the game's packets are sealed apart from it.
"""

import functools
import os
import ssl
from contextlib import suppress

from addons.constrictor_kit.online.host_key import fingerprint_in, guest_context
from constrictor_kit.sealing import LINK_SECRET_BYTES

MARK = b"\x16"
"""Begins each of its packets, and no sealed one."""
PACKET_BYTES_MAX = 500
"""Small, so that a game can get far enough to find that a path is too narrow for its own."""
PACKETS_MAX = 12
_ID_BYTES = 4
_guest_context = functools.cache(guest_context)


class KeyExchange:
    def __init__(self, guest_id: int, host_context: ssl.SSLContext | None) -> None:
        """A guest has no context. Nothing costly happens until `step`."""
        self.secret = b""
        self.fingerprint = ""
        """Of the host, on a guest, once the host has proved that it holds that key."""
        self._id, self._context = guest_id.to_bytes(_ID_BYTES), host_context
        self._inward, self._outward = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._packets = 0

    def feed(self, packet: bytes) -> bool:
        """Return whether it can be a part of the exchange."""
        self._packets += 1
        if packet[:1] != MARK or len(packet) > PACKET_BYTES_MAX or self._packets > PACKETS_MAX:
            return False
        self._inward.write(packet[1:])
        return True

    def step(self) -> list[bytes]:
        """Return the packets to send. Raises ValueError."""
        try:
            with suppress(ssl.SSLWantReadError):
                self._tls.do_handshake()
                if self._context:
                    self._read_secret()
                else:
                    self.fingerprint = fingerprint_in(self._tls.getpeercert(True) or b"")
        except ssl.SSLError as error:
            raise ValueError(error.reason) from None
        return [] if self.fingerprint else self._written()

    def hand_over(self) -> list[bytes]:
        """A guest calls this once it trusts `fingerprint`. Return the packets to send."""
        self.secret = os.urandom(LINK_SECRET_BYTES)
        self._tls.write(self._id + self.secret)
        return self._written()

    @functools.cached_property
    def _tls(self) -> ssl.SSLObject:
        context = self._context or _guest_context()
        return context.wrap_bio(self._inward, self._outward, server_side=bool(self._context))

    def _read_secret(self) -> None:
        """The id comes with it, because the transport told us that in the clear."""
        data = self._tls.read(PACKET_BYTES_MAX)
        if data[:_ID_BYTES] != self._id or len(data) != _ID_BYTES + LINK_SECRET_BYTES:
            raise ValueError("not this guest's secret")
        self.secret = data[_ID_BYTES:]

    def _written(self) -> list[bytes]:
        return [MARK + part for part in iter(lambda: self._outward.read(PACKET_BYTES_MAX - 1), b"")]
