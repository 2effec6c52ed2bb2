"""A client's queue of inputs on the authority, and the grants that pace it.

A player is granted one input a tick. Unused grants build up to `catch_up` of them, half a second's
worth, to be spent at two a tick; past that they go to neutral inputs. So over any stretch of time
a player runs no more than half a second ahead or behind, whatever the client sends.

The queue is also the jitter buffer. It deepens by itself whenever it runs dry, and slack that four
seconds did not need is worked off. The long queue that a stall leaves is worked off after one.

The functions only count. `InputBuffer` adds the inputs of one player, and a server with hundreds
can run the same functions over a table.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeAlias, TypeVar

import numpy as np

from constrictor_kit.rows import Row, Span

Input = TypeVar("Input")
NEUTRAL = -1
"""In place of an input's serial number."""
_WINDOWS = 8
"""Each lasts `catch_up` ticks."""
_SLACK_KEPT_MAX = 5
_WARY_WINDOWS = 20
"""For this long after running dry, one input more than was needed is kept in hand."""
_Depths: TypeAlias = Annotated[Span[int], np.dtype(("<i8", _WINDOWS))]


class Queue(Row):
    """All zeros is a new one."""

    newest: int = 0
    """The client's number for the newest input to have arrived."""
    written: int = 0
    """The serial number of the next input to be queued."""
    depth: int = 0
    grants: int = 0
    surplus: int = 0
    has_lapsed: bool = False
    wary_windows: int = 0
    window_ticks: int = 0
    least_depth: int = 0
    least_depths: _Depths
    """Of the last windows, oldest first."""

    def __init__(self) -> None:
        self.least_depths = [0] * _WINDOWS


def arrive(queue: Queue, newest: int, offered: int, catch_up: int) -> tuple[int, int]:
    """Count in a packet of `offered` inputs that ends at the number `newest`.

    Return how many before it are lost for good, and how many of its own are new. The caller
    stores that many of each, in that order, at the serial numbers that end at `written`.
    """
    unseen = max(newest - queue.newest, 0)
    fresh = min(unseen, offered)
    lost = min(unseen - fresh, catch_up) if queue.newest else 0
    queue.newest, queue.written = queue.newest + unseen, queue.written + lost + fresh
    queue.depth = min(queue.depth + lost + fresh, 2 * catch_up)
    return lost, fresh


def take(queue: Queue, catch_up: int) -> tuple[int, int]:
    """Return how many inputs to run this tick, and the serial number of the first."""
    count, first = 1, NEUTRAL
    if queue.depth:
        first, queue.has_lapsed = queue.written - queue.depth, False
        if queue.surplus and queue.depth > 1 and queue.grants:
            count, queue.surplus, queue.grants = 2, queue.surplus - 1, queue.grants - 1
        queue.depth -= count
    else:
        count = _run_dry(queue, catch_up)
    queue.least_depth = min(queue.least_depth, queue.depth)
    queue.window_ticks += 1
    if queue.window_ticks == catch_up:
        _measure_slack(queue)
        queue.least_depth, queue.window_ticks = 2 * catch_up, 0
    return count, first


def _run_dry(queue: Queue, catch_up: int) -> int:
    """Return how many neutral inputs to run."""
    queue.grants += 1
    if queue.has_lapsed or queue.grants > catch_up:
        # Spend half the bank. Left full, it would turn each late packet into a correction.
        count = 2 if queue.grants > catch_up // 2 else 1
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
    queue.wary_windows -= 1


class InputBuffer(Generic[Input]):
    def __init__(self, neutral: Input, catch_up: int) -> None:
        self.queue = Queue()
        self._neutral, self._catch_up = neutral, catch_up
        self._ring = [neutral] * (2 * catch_up)

    @property
    def last_run(self) -> int:
        """The client's number for the last input that has left the queue, or 0."""
        return self.queue.newest - self.queue.depth

    def restart(self) -> None:
        """Drop what waits, and let the next packet have any number."""
        self.queue.newest = self.queue.depth = 0

    def put(
        self, newest: int, inputs: Sequence[Input], guess: Callable[[Input, Input], Input]
    ) -> None:
        """`guess` makes up an input that was lost, from those before and after the gap."""
        queue, ring = self.queue, self._ring
        if not inputs or newest <= queue.newest:
            return
        if not queue.newest:  # Earlier grants would leave the jitter buffer no room to grow.
            queue.grants, queue.has_lapsed = 0, False
        serial = queue.written
        lost, fresh = arrive(queue, newest, len(inputs), self._catch_up)
        if lost:
            inputs = [guess(ring[(serial - 1) % len(ring)], inputs[0])] * lost + list(inputs)
        for each in inputs[-fresh - lost :]:
            ring[serial % len(ring)] = each
            serial += 1

    def take(self) -> list[Input]:
        """Call it once a tick, and run what it returns: no input, one or two."""
        count, first = take(self.queue, self._catch_up)
        if first == NEUTRAL:
            return [self._neutral] * count
        ring = self._ring
        inputs = [ring[first % len(ring)]]
        return inputs if count == 1 else [*inputs, ring[(first + 1) % len(ring)]]
