"""The two unreliable packets between the authority and one client: snapshots down, inputs up.

A client asks for snapshots by sending inputs, even if it has none, and each of its packets
acknowledges the newest snapshot. Its session number changes when it has forgotten everything.
Ticks count from the start of each computer's process, so they never repeat.
"""

import struct
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from constrictor_kit.deltas import DeltaReceiver, DeltaSender, DeltaTable, News
from constrictor_kit.interpolation_clock import running_max
from constrictor_kit.timed import SECOND_US
from constrictor_kit.token_bucket import TokenBucket

BLOCKS_MAX = 16
"""How many bodies one client can steer."""
RECORD_BYTES_MAX = 1000
"""Of one snapshot, which then fits in a datagram."""
UPLINK_BYTES_MAX = 16_384
UPLINKS_PER_S_MAX = 150
_SILENCE_MAX_US = 2 * SECOND_US
_ROUND_TRIP_UNIT_US = 4000
_DOWN = struct.Struct("<BIHBB")
"""Session, tick, the age of the usual base, round trip, and `2 * blocks + is_partial`."""
_UP = struct.Struct("<BIIB")
"""Session, tick, the newest snapshot's tick, and for how many milliseconds that has been held."""
_BLOCK = struct.Struct("<IIH")


BodyBlock: TypeAlias = tuple[int, int, bytes]
"""A body's key, the number of its last input, and some data. Up, that is its latest inputs. Down,
it is its exact state after that input, or nothing if the client guessed it."""


class Delivery(NamedTuple):
    tick: int
    blocks: list[BodyBlock]
    news: list[News]
    is_partial: bool
    """If not, whatever it does not mention is as it was."""


class Publisher:
    """The authority's end. It trusts nothing that it hears."""

    def __init__(self, table: DeltaTable, bytes_per_s: float, now_us: int) -> None:
        self.sender = DeltaSender(table, TokenBucket(bytes_per_s, RECORD_BYTES_MAX, now_us))
        self.round_trip_us = 0
        """The best of the last few seconds, so a client cannot lengthen it for one shot."""
        self._table = table
        self._uplinks = TokenBucket(UPLINKS_PER_S_MAX, UPLINKS_PER_S_MAX, now_us)
        self._session = self._newest = -1
        self._heard_us = now_us
        self._round_trips: deque[tuple[int, int]] = deque()

    def hear(self, data: object, now_us: int) -> list[BodyBlock]:
        """Return the inputs in a client's packet. What is malformed or too frequent has none."""
        if not (isinstance(data, bytes) and _UP.size <= len(data) <= UPLINK_BYTES_MAX):
            return []
        if not self._uplinks.spend(now_us):
            return []
        session, tick, acknowledged, held_ms = _UP.unpack_from(data)
        if tick > self._newest:
            if session != self._session:
                self.sender.restart()
            self._session, self._newest, self._heard_us = session, tick, now_us
            if (sent_us := self.sender.acknowledge(acknowledged)) is not None:
                trip_us = max(now_us - held_ms * 1000 - sent_us, 1)
                self.round_trip_us = -running_max(self._round_trips, now_us, -trip_us)
        return _blocks_in(data, _UP.size, BLOCKS_MAX)

    def write(self, blocks: Sequence[BodyBlock], now_us: int) -> bytes | None:
        """Return the table's current snapshot, or None if the client has stopped asking."""
        if now_us - self._heard_us > _SILENCE_MAX_US or self._session < 0:
            return None
        tick = self._table.tick
        records, is_partial = self.sender.write(now_us)
        age = min(tick - self.sender.acknowledged, 0xFFFF)
        least = 1 if self.round_trip_us else 0  # Zero says that it has yet to be measured.
        round_trip = min(max(round(self.round_trip_us / _ROUND_TRIP_UNIT_US), least), 255)
        head = _DOWN.pack(self._session, tick, age, round_trip, 2 * len(blocks) + is_partial)
        return head + _joined(blocks) + records


class Subscriber:
    """The client's end."""

    def __init__(self, session: int) -> None:
        """Give it a number that the last one on this connection did not have."""
        self._session = session
        self.tick = self.round_trip_us = self._read_us = 0
        self.restart()

    def restart(self) -> None:
        """Forget everything, and so be sent it again."""
        self._session = (self._session + 1) % 256
        self.receiver = DeltaReceiver()

    def read(self, data: bytes, now_us: int) -> Delivery | None:
        """Return None for a snapshot that is repeated, overtaken or not to be understood."""
        try:
            session, tick, age, round_trip, count = _DOWN.unpack_from(data)
            if session != self._session or tick <= self.tick:
                return None
            blocks = _blocks_in(data, _DOWN.size, count // 2)
            start = _DOWN.size + sum(_BLOCK.size + len(state) for _, _, state in blocks)
            news = self.receiver.read(data, start, tick, tick - age)
        except (LookupError, struct.error):
            self.restart()
            return None
        self.tick, self._read_us = tick, now_us
        self.round_trip_us = round_trip * _ROUND_TRIP_UNIT_US
        return Delivery(tick, blocks, news, bool(count % 2))

    def write(self, tick: int, blocks: Iterable[BodyBlock], now_us: int) -> bytes:
        held_ms = min(max(now_us - self._read_us, 0) // 1000, 255)
        return _UP.pack(self._session, tick, self.tick, held_ms) + _joined(blocks)


def _joined(blocks: Iterable[BodyBlock]) -> bytes:
    joined = b""
    for key, number, data in blocks:
        joined += _BLOCK.pack(key, number, len(data)) + data
    return joined


def _blocks_in(data: bytes, at: int, most: int) -> list[BodyBlock]:
    blocks: list[BodyBlock] = []
    while at + _BLOCK.size <= len(data) and len(blocks) < most:
        key, number, length = _BLOCK.unpack_from(data, at)
        at += _BLOCK.size + length
        if at <= len(data):
            blocks.append((key, number, data[at - length : at]))
    return blocks
