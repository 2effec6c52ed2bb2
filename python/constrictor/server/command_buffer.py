"""One client's queue of Commands, and the grants that pace it.

A player is granted one command a tick. Unused grants build up to half a second's worth, to be
spent at two a tick; past that they go to neutral commands. So over any stretch of time a player
runs no more than half a second ahead or behind, whatever the client sends.

The queue is also the jitter buffer. It deepens by itself whenever it runs dry, and slack that four
seconds did not need is worked off. The long queue that a stall leaves is worked off after one.
"""

from collections import deque

import numpy as np

from constrictor.shared.commands import COMMAND
from constrictor.structs import struct_of
from constrictor.ticks import CATCH_UP_TICKS
from constrictor.wire.packets import CommandPacket

QUEUE_MAX = 2 * CATCH_UP_TICKS
_WINDOW_TICKS = 30
_WINDOWS = 8
_SLACK_KEPT_MAX = 5
_WARY_WINDOWS = 20
"""For this long after running dry, one command more than was needed is kept in hand."""
_SIZE = COMMAND.itemsize

_STAMP = np.dtype([("arrived_us", "<i8"), ("round_trip_us", "<i8")])
QUEUED = np.dtype([("command", f"V{_SIZE}"), *_STAMP.descr], align=True)
"""A command and its STAMP. They are queued as bytes, so that a tick's join into one array."""
STAMP = struct_of(_STAMP, padding_bytes=QUEUED.itemsize - _SIZE - _STAMP.itemsize)


class CommandBuffer:
    __slots__ = (
        *("queue", "_newest", "_newest_command", "_grants", "_lapsed", "_surplus"),
        *("_wary_windows", "_least_depth", "_window_left", "_least_depths"),
    )

    def __init__(self) -> None:
        self.queue: deque[bytes] = deque(maxlen=QUEUE_MAX)
        self._newest = 0
        self._newest_command = bytes(_SIZE)
        self._grants = self._surplus = self._wary_windows = self._least_depth = 0
        self._lapsed = False
        self._window_left = _WINDOW_TICKS
        self._least_depths: list[int] = [0]

    @property
    def last_run(self) -> int:
        """The number of the last command that was run, or else dropped for good."""
        return self._newest - len(self.queue)

    @property
    def latest(self) -> bytes:
        """The newest command to have arrived."""
        return self._newest_command

    def unseen(self, packet: CommandPacket) -> bytes:
        """Return a packet's new commands. The others are repeats, sent in case of loss."""
        count = packet.newest - self._newest
        return packet.commands[-count * _SIZE :] if count > 0 else b""

    def put(self, packet: CommandPacket, now_us: int, round_trip_us: int = 0) -> None:
        """Queue the new commands of a packet that the validator has passed."""
        if not (commands := self.unseen(packet)):
            return
        queue, stamp, newest = self.queue, STAMP.pack(now_us, round_trip_us), packet.newest
        if (lost := newest - self._newest - len(commands) // _SIZE) and self._newest:
            # What is lost for good was most likely more of the same.
            queue += [self._newest_command + stamp] * min(lost, CATCH_UP_TICKS)
        for at in range(0, len(commands), _SIZE):
            queue.append(commands[at : at + _SIZE] + stamp)
        self._newest, self._newest_command = newest, commands[-_SIZE:]

    def take(self) -> list[bytes | None]:
        """Return what to run this tick: up to two QUEUED, where None is a neutral command."""
        queue = self.queue
        taken: list[bytes | None]
        if queue:
            self._lapsed, taken = False, [queue.popleft()]
            if self._surplus and queue and self._grants:
                self._surplus, self._grants = self._surplus - 1, self._grants - 1
                taken.append(queue.popleft())
        else:
            taken = self._run_dry()
        if len(queue) < self._least_depth:
            self._least_depth = len(queue)
        self._window_left -= 1
        if not self._window_left:
            self._measure_slack()
        return taken

    def _run_dry(self) -> list[bytes | None]:
        self._grants += 1
        if self._lapsed or self._grants > CATCH_UP_TICKS:
            # Spend half the bank. Left full, it would turn each late packet into a correction.
            self._lapsed, count = True, 2 if self._grants > CATCH_UP_TICKS // 2 else 1
            self._grants -= count
            return [None] * count
        if self._newest:
            self._wary_windows = _WARY_WINDOWS
        return []

    def _measure_slack(self) -> None:
        depths = [*self._least_depths, self._least_depth][-_WINDOWS:]
        spare, self._wary_windows = self._wary_windows > 0, self._wary_windows - 1
        lately = min(depths[-2:])
        slack = max((lately if lately > _SLACK_KEPT_MAX else min(depths)) - spare, 0)
        self._surplus = min(slack, self._grants)
        for _ in range(slack - self._surplus):  # No grant will ever cover these.
            self.queue.popleft()
        self._least_depths = [max(depth - slack, 0) for depth in depths] if slack else depths
        self._least_depth, self._window_left = QUEUE_MAX, _WINDOW_TICKS
