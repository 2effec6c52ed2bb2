"""The clients' queues of Commands, all in one ring buffer. The kit's input buffer paces them."""

from typing import NamedTuple

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.ticks import CATCH_UP_TICKS
from constrictor.loops import loop
from constrictor.loops.rows import dtype_of, row_in
from constrictor.shared.commands import COMMAND, Command
from constrictor_kit import input_buffer
from constrictor_kit.input_buffer import NEUTRAL, Queue
from constrictor_kit.rows import Row, Span

QUEUE_MAX = 2 * CATCH_UP_TICKS
_SIZE = COMMAND.itemsize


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
    serial, offered = queue.written, (len(data) - start) // _SIZE
    lost, sent = input_buffer.arrive(queue, newest, offered, CATCH_UP_TICKS)
    for left in range(sent + lost, 0, -1):
        place = _place(row, serial)
        if left > sent:  # What is lost for good was most likely more of the same.
            commands[place] = commands[_place(row, serial - 1)]
        else:
            commands[place] = row_in(Command, data, len(data) - left * _SIZE)
        stamps[place].arrived_us, stamps[place].round_trip_us = now_us, round_trip_us
        serial += 1


def take(queue: Queue, row: int) -> tuple[int, int, int]:
    """Return how many commands to run this tick, and the places of a first and a second."""
    count, first = input_buffer.take(queue, CATCH_UP_TICKS)
    if first == NEUTRAL:
        return count, NEUTRAL, NEUTRAL
    return count, _place(row, first), _place(row, first + 1)


@loop
def discard(queues: Span[Queue], rows: list[int]) -> None:
    """Drop a tick's commands from each row, as time passes with no match to run them."""
    for each in rows:
        row = int(each)
        take(queues[row], row)
