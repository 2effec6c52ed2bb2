"""The clients' queues of Commands, all in one ring buffer, and the grants that pace them.

A player is granted one command a tick. Unused grants build up to half a second's worth, to be
spent at two a tick; past that they go to neutral commands. So over any stretch of time a player
runs no more than half a second ahead or behind, whatever the client sends.

The queue is also the jitter buffer. It deepens by itself whenever it runs dry, and slack that four
seconds did not need is worked off. The long queue that a stall leaves is worked off after one.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.ticks import CATCH_UP_TICKS
from constrictor.loops import loop
from constrictor.loops.rows import Row, Span, dtype_of, row_in
from constrictor.shared.commands import COMMAND, Command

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


class CommandRing(NamedTuple):
    """Row n's commands and their stamps lie from n * QUEUE_MAX on."""

    queues: Records
    commands: Records
    stamps: Records

    @classmethod
    def of(cls, rows: int) -> "CommandRing":
        ring = (np.zeros(rows * QUEUE_MAX, dtype_of(kind)) for kind in (Command, Stamp))
        return cls(np.zeros(rows, dtype_of(Queue)), *ring)

    def clear(self, row: int) -> None:
        """Give a new connection an empty queue, with no grants."""
        for array in self:
            array.reshape(len(self.queues), -1)[row] = np.zeros(1, array.dtype)

    def forget_grants(self, row: int) -> None:
        """Grants from before a client could send would leave its jitter buffer no room to grow."""
        self.queues["grants"][row] = self.queues["has_lapsed"][row] = 0

    def latest(self, rows: list[int]) -> Records:
        """Return the newest command to have arrived in each row."""
        written = self.queues["written"].tolist()
        return self.commands[[_place(row, written[row] - 1) for row in rows]]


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
def discard(queues: Span[Queue], rows: list[int]) -> None:
    """Drop a tick's commands from each row, as time passes with no match to run them."""
    for each in rows:
        row = int(each)
        take(queues[row], row)
