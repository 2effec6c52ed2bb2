"""Seals one link's packets with AES-256-GCM, and opens each at most once.

A packet is a header, the ciphertext and the tag. The nonce is the header, padded with zeros, so
that is authenticated too. Each way has its own key.

The transport below has acknowledged a reliable packet by the time that it is found to be altered,
and will not send it again. So the two ends then compare their counts, and resend what is missing.
"""

import struct
from collections import deque

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from constrictor_kit.timed import SECOND_US
from constrictor_kit.token_bucket import TokenBucket

UNRELIABLE, ORDERED, RELIABLE = 0, 1, 2
"""As `MultiplayerPeer` numbers its transfer modes."""
_COUNTS = 3
"""A packet of our own: whether to answer in kind, and the reliable packets had on each channel."""
_HEADER = struct.Struct("<BBI")
"""The mode, the channel and a count. Each reliable channel has its own, and the rest share one."""
_COUNT = struct.Struct("<BI")
OVERHEAD_BYTES = _HEADER.size + 16
CHANNEL_MAX = 253
"""ENet's."""
_PADDING = bytes(12 - _HEADER.size)
_pack, _unpack = _HEADER.pack, _HEADER.unpack_from
LINK_SECRET_BYTES = 2 * 32
WINDOW = 256
"""An unreliable packet may be overtaken by this many."""
KEPT_MAX = 256
KEPT_BYTES_MAX = 512 * 1024
"""Of the latest reliable packets, which are kept to be resent."""
REPAIR_EVERY_US = SECOND_US // 4
_COUNT_MAX = 2**32 - 1

Opened = tuple[int, int, int, bytes]
"""The peer, the channel, the mode and the data."""


class LinkBroken(Exception):
    """It cannot be repaired, and must end."""


class SealedLink:
    # A server touches each link once a tick, from a cold cache. What it needs then lies together.
    __slots__ = (
        *("_outward", "_inward", "_sent", "_newest", "_gaps", "peer", "was_heard"),
        *(
            "_newest_ordered",
            "_reliable_sent",
            "_reliable_had",
            "_kept",
            "_kept_bytes",
            "_their_counts",
        ),
        *("_should_ask", "_dropped", "_repair_us", "_drops", "_resends"),
    )

    def __init__(self, peer: int, secret: bytes, is_host: bool, now_us: int) -> None:
        """`secret` must be fresh: no two links may share one."""
        halves = secret[: len(secret) // 2], secret[len(secret) // 2 :]
        self._outward, self._inward = map(AESGCM, halves if is_host else halves[::-1])
        self.peer, self.was_heard = peer, False
        self._sent = self._newest = self._gaps = 0
        """Bit n of `_gaps` is set while the packet n before the newest has yet to come."""
        self._newest_ordered: dict[int, int] = {}
        self._reliable_sent: dict[int, int] = {}
        self._reliable_had: dict[int, int] = {}
        self._kept: deque[bytes] = deque()
        self._kept_bytes = 0
        self._their_counts = b""
        self._should_ask, self._dropped, self._repair_us = False, 0, now_us
        self._drops = TokenBucket(per_second=200, burst=2000, now_us=now_us)
        self._resends = TokenBucket(per_second=50, burst=4 * KEPT_MAX, now_us=now_us)
        """A large packet counts as several."""

    def seal(self, data: bytes, channel: int, mode: int) -> bytes:
        """Raises `LinkBroken` once the counts are used up, after years."""
        if mode == RELIABLE:
            count = self._reliable_sent[channel] = self._reliable_sent.get(channel, 0) + 1
        else:
            count = self._sent = self._sent + 1
        if count > _COUNT_MAX:
            raise LinkBroken
        header = _pack(mode, channel, count)
        packet = header + self._outward.encrypt(_PADDING + header, data, None)
        if mode == RELIABLE:
            self._kept.append(packet)
            self._kept_bytes += len(packet)
            while len(self._kept) > KEPT_MAX or self._kept_bytes > KEPT_BYTES_MAX:
                self._kept_bytes -= len(self._kept.popleft())
        return packet

    def confirmation(self) -> bytes:
        """Return a packet that carries nothing, but sets the other end's `was_heard`."""
        return self.seal(b"", 0, _COUNTS)

    def open(self, packet: bytes) -> Opened | None:
        """After None, call `repair` regularly for as long as it `is_troubled`."""
        try:
            mode, channel, count = _unpack(packet)
            data = self._inward.decrypt(_PADDING + packet[:6], packet[6:], None)
        except (InvalidTag, struct.error):
            self._drop(should_ask=True)
            return None
        if mode == RELIABLE:
            if count != (wanted := self._reliable_had.get(channel, 0) + 1):
                self._drop(should_ask=count > wanted)
                return None
            self._reliable_had[channel] = count
            return self.peer, channel, mode, data
        if count == self._newest + 1 and not self._gaps:
            self._newest = count
        elif not self._take_out_of_turn(count):
            self._drop()
            return None
        if mode == UNRELIABLE:
            return self.peer, channel, mode, data
        if mode == ORDERED and count > self._newest_ordered.get(channel, 0):
            self._newest_ordered[channel] = count
            return self.peer, channel, mode, data
        if mode == _COUNTS:
            self._their_counts, self.was_heard = data, True
        self._drop()
        return None

    @property
    def is_troubled(self) -> bool:
        return self._should_ask or bool(self._their_counts)

    def repair(self, now_us: int) -> list[tuple[int, bytes]]:
        """Return packets to send reliably, each with its channel. Raises `LinkBroken`."""
        dropped, self._dropped = self._dropped, 0
        if not self._drops.spend(now_us, dropped):
            raise LinkBroken
        if now_us < self._repair_us or not self.is_troubled:
            return []
        theirs, asks = self._their_counts, self._should_ask
        self._their_counts, self._should_ask = b"", False
        self._repair_us = now_us + REPAIR_EVERY_US
        packets = self._missing(theirs[1:], now_us) if theirs else []
        if asks or any(theirs[:1]):
            had = b"".join(_COUNT.pack(*each) for each in self._reliable_had.items())
            packets.append((0, self.seal(bytes([asks]) + had, 0, _COUNTS)))
        return packets

    def _take_out_of_turn(self, count: int) -> bool:
        """Return whether it is new."""
        if (ahead := min(count - self._newest, WINDOW)) > 0:
            skipped = (1 << ahead) - 2
            self._newest, self._gaps = count, (self._gaps << ahead | skipped) % (1 << WINDOW)
            return True
        if is_new := bool(self._gaps >> -ahead & 1):
            self._gaps ^= 1 << -ahead
        return is_new

    def _missing(self, counts: bytes, now_us: int) -> list[tuple[int, bytes]]:
        if len(counts) % _COUNT.size or len(counts) > _COUNT.size * 256:
            raise LinkBroken
        had = dict(_COUNT.iter_unpack(counts))
        kept = zip(map(_unpack, self._kept), self._kept, strict=True)
        missing = [(on, packet) for (_, on, count), packet in kept if count > had.get(on, 0)]
        lacking = sum(sent - had.get(on, 0) for on, sent in self._reliable_sent.items())
        cost = sum(1 + len(packet) // 1024 for _, packet in missing)
        if len(missing) != lacking or not self._resends.spend(now_us, cost):
            raise LinkBroken
        return missing

    def _drop(self, *, should_ask: bool = False) -> None:
        self._dropped += 1
        self._should_ask |= should_ask
