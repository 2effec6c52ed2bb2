"""The clients' queues of Commands, all in one ring buffer, and the grants that pace them.

A player is granted one command a tick. Unused grants build up to half a second's worth, to be
spent at two a tick; past that they go to neutral commands. So over any stretch of time a player
runs no more than half a second ahead or behind, whatever the client sends.

The queue is also the jitter buffer. It deepens by itself whenever it runs dry, and slack that four
seconds did not need is worked off. The long queue that a stall leaves is worked off after one.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from constrictor.arrays import Records
from constrictor.loops import loop
from constrictor.loops.rows import Row, Span, dtype_of, row_in
from constrictor.shared.commands import COMMAND, Command
from constrictor.structs import struct_of
from constrictor.ticks import CATCH_UP_TICKS
from constrictor.wire.packets import CommandPacket

QUEUE_MAX = 2 * CATCH_UP_TICKS
NEUTRAL = -1
"""In place of a command's place in the ring."""
_WINDOW_TICKS = 30
_WINDOWS = 8
_SLACK_KEPT_MAX = 5
_WARY_WINDOWS = 20
"""For this long after running dry, one command more than was needed is kept in hand."""
_SIZE = COMMAND.itemsize
_Depths: TypeAlias = Annotated[Span[int], np.dtype(("<i8", _WINDOWS))]


class Queue(Row):
    """All zeros is a new one."""

    newest: int
    """The number of the newest command to have arrived."""
    written: int
    depth: int
    grants: int
    surplus: int
    has_lapsed: bool
    wary_windows: int
    window_ticks: int
    least_depth: int
    least_depths: _Depths
    """Of the last windows, oldest first."""


class Stamp(Row):
    arrived_us: int
    round_trip_us: int


QUEUED = np.dtype([("command", f"V{_SIZE}"), *dtype_of(Stamp).descr], align=True)
"""A command and its STAMP, as `CommandBuffer` gives them out."""
STAMP = struct_of(dtype_of(Stamp), QUEUED.itemsize - _SIZE - dtype_of(Stamp).itemsize)


class CommandRing(NamedTuple):
    """Row n's commands and their stamps lie from n * QUEUE_MAX on."""

    queues: Records
    commands: Records
    stamps: Records

    @classmethod
    def of(cls, rows: int) -> "CommandRing":
        ring = (np.zeros(rows * QUEUE_MAX, dtype_of(kind)) for kind in (Command, Stamp))
        return cls(np.zeros(rows, dtype_of(Queue)), *ring)


class CommandBuffer:
    """One client's row of a ring. Until it is moved to the server's, it has a ring of its own."""

    def __init__(self) -> None:
        self.ring, self.row = CommandRing.of(1), 0

    def move_to(self, ring: CommandRing, row: int) -> None:
        for old, new in zip(self.ring, ring, strict=True):
            own = old.reshape(len(self.ring.queues), -1)[self.row]
            new.reshape(len(ring.queues), -1)[row] = own
        self.ring, self.row = ring, row

    @property
    def queue(self) -> Sequence[bytes]:
        """What waits, oldest first, as QUEUED. It follows the buffer."""
        return _Waiting(self)

    @property
    def last_run(self) -> int:
        """The number of the last command that was run, or else dropped for good."""
        return self._count("newest") - self._count("depth")

    @property
    def latest(self) -> bytes:
        """The newest command to have arrived."""
        return bytes(self.ring.commands[_place(self.row, self._count("written") - 1)].tobytes())

    def unseen(self, packet: CommandPacket) -> bytes:
        """Return a packet's new commands. The others are repeats, sent in case of loss."""
        count = packet.newest - self._count("newest")
        return packet.commands[-count * _SIZE :] if count > 0 else b""

    def put(self, packet: CommandPacket, now_us: int, round_trip_us: int = 0) -> None:
        """Queue the new commands of a packet that the validator has passed."""
        _put_one(*self.ring, self.row, packet.newest, packet.commands, now_us, round_trip_us)

    def take(self) -> list[bytes | None]:
        """Return what to run this tick: up to two QUEUED, where None is a neutral command."""
        count, first, second = _take_one(self.ring.queues, self.row)
        return [None if at == NEUTRAL else self._queued(at) for at in (first, second)[:count]]

    def _count(self, field: str) -> int:
        return int(self.ring.queues[field][self.row])

    def _queued(self, place: int) -> bytes:
        return bytes(self.ring.commands[place].tobytes()) + STAMP.pack(
            *self.ring.stamps.item(place)
        )


class _Waiting(Sequence[bytes]):
    def __init__(self, buffer: CommandBuffer) -> None:
        self._buffer = buffer

    def __len__(self) -> int:
        return self._buffer._count("depth")

    def __getitem__(self, index: Any) -> Any:
        buffer = self._buffer
        written = buffer._count("written")
        return buffer._queued(_place(buffer.row, range(written - len(self), written)[index]))


def _place(row: int, serial: int) -> int:
    return row * QUEUE_MAX + serial % QUEUE_MAX


def put(
    queue: Queue,
    commands: Span[Command],
    stamps: Span[Stamp],
    row: int,
    newest: int,
    data: bytes,
    start: int,
    now_us: int,
    round_trip_us: int,
) -> None:
    """Queue those that are new of the commands in `data`, which run from `start` to its end."""
    unseen = newest - queue.newest
    sent = min(unseen, (len(data) - start) // _SIZE)
    lost = min(unseen - sent, CATCH_UP_TICKS) if queue.newest else 0
    for left in range(sent + lost, 0, -1):
        place = _place(row, queue.written)
        if left > sent:  # What is lost for good was most likely more of the same.
            commands[place] = commands[_place(row, queue.written - 1)]
        else:
            commands[place] = row_in(Command, data, len(data) - left * _SIZE)
        stamps[place].arrived_us, stamps[place].round_trip_us = now_us, round_trip_us
        queue.written, queue.depth = queue.written + 1, min(queue.depth + 1, QUEUE_MAX)
    queue.newest = max(newest, queue.newest)


def take(queue: Queue, row: int) -> tuple[int, int, int]:
    """Return how many commands to run this tick, and the places of a first and a second."""
    count, first, second = 1, NEUTRAL, NEUTRAL
    if queue.depth:
        oldest = queue.written - queue.depth
        first, second, queue.has_lapsed = _place(row, oldest), _place(row, oldest + 1), False
        if queue.surplus and queue.depth > 1 and queue.grants:
            count, queue.surplus, queue.grants = 2, queue.surplus - 1, queue.grants - 1
        queue.depth -= count
    else:
        count = _run_dry(queue)
    queue.least_depth = min(queue.least_depth, queue.depth)
    queue.window_ticks += 1
    if queue.window_ticks == _WINDOW_TICKS:
        _measure_slack(queue)
    return count, first, second


def _run_dry(queue: Queue) -> int:
    """Return how many neutral commands to run."""
    queue.grants += 1
    if queue.has_lapsed or queue.grants > CATCH_UP_TICKS:
        # Spend half the bank. Left full, it would turn each late packet into a correction.
        count = 2 if queue.grants > CATCH_UP_TICKS // 2 else 1
        queue.has_lapsed, queue.grants = True, queue.grants - count
        return count
    if queue.newest:
        queue.wary_windows = _WARY_WINDOWS
    return 0


def _measure_slack(queue: Queue) -> None:
    lately, least = min(queue.least_depths[_WINDOWS - 1], queue.least_depth), queue.least_depth
    for window in range(1, _WINDOWS):
        least = min(least, queue.least_depths[window])
    slack = max((lately if lately > _SLACK_KEPT_MAX else least) - (queue.wary_windows > 0), 0)
    queue.surplus = min(slack, queue.grants)
    queue.depth -= slack - queue.surplus  # No grant will ever cover these.
    for window in range(_WINDOWS):
        depth = queue.least_depths[window + 1] if window + 1 < _WINDOWS else queue.least_depth
        queue.least_depths[window] = max(depth - slack, 0)
    queue.least_depth, queue.window_ticks = QUEUE_MAX, 0
    queue.wary_windows -= 1


@loop
def _put_one(
    queues: Span[Queue],
    commands: Span[Command],
    stamps: Span[Stamp],
    row: int,
    newest: int,
    data: bytes,
    now_us: int,
    round_trip_us: int,
) -> None:
    put(queues[row], commands, stamps, row, newest, data, 0, now_us, round_trip_us)


@loop
def _take_one(queues: Span[Queue], row: int) -> tuple[int, int, int]:
    return take(queues[row], row)
