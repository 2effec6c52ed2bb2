"""One client's queue of Commands, and the grants that pace it.

A player is granted one command a tick. Unused grants build up to half a second's worth, to be
spent at two a tick; past that they go to neutral commands. So over any stretch of time a player
runs no more than half a second ahead or behind, whatever the client sends.

The queue is also the jitter buffer. It deepens by itself whenever it runs dry, and slack that four
seconds did not need is worked off. The long queue that a stall leaves is worked off after one.
"""

from collections import deque
from typing import NamedTuple

from constrictor.play.commands import COMMAND
from constrictor.ticks import CATCH_UP_TICKS
from constrictor.wire.packets import CommandPacket, check_commands

QUEUE_MAX = 2 * CATCH_UP_TICKS
_WINDOW_TICKS = 30
_WINDOWS = 8
_SLACK_KEPT_MAX = 5
_WARY_TICKS = 600
"""For this long after running dry, one command more than was needed is kept in hand."""
_SIZE = COMMAND.itemsize


class Queued(NamedTuple):
    number: int
    command: bytes
    arrived_us: int


class Inbox:
    def __init__(self) -> None:
        self.last_run = 0
        self.queue: deque[Queued] = deque(maxlen=QUEUE_MAX)
        self._newest = 0
        self._newest_command = bytes(_SIZE)
        self._grants = 0
        self._lapsed = False
        self._surplus = 0
        self._calm_ticks = _WARY_TICKS
        self._least_depth = self._window_age = 0
        self._least_depths: list[int] = [0]

    def put(self, packet: CommandPacket, now_us: int) -> None:
        """Queue the commands not seen before. Raises `Refusal`, and then queues none."""
        count = len(packet.commands) // _SIZE
        fresh = min(packet.newest - self._newest, count)
        if fresh <= 0:
            return
        commands, first = packet.commands[-fresh * _SIZE :], packet.newest - fresh + 1
        check_commands(commands)
        if self._newest:  # What is lost for good was most likely more of the same.
            for number in range(max(self._newest + 1, first - CATCH_UP_TICKS), first):
                self.queue.append(Queued(number, self._newest_command, now_us))
        for index in range(fresh):
            command = commands[index * _SIZE : (index + 1) * _SIZE]
            self.queue.append(Queued(first + index, command, now_us))
        self._newest, self._newest_command = packet.newest, commands[-_SIZE:]

    def take(self) -> list[Queued | None]:
        """Return what to run this tick: up to two commands, where None is a neutral one."""
        self._grants += 1
        queue = self.queue
        taken: list[Queued | None] = []
        if queue:
            self._lapsed = False
            taken.append(last := queue.popleft())
            if self._surplus and queue and self._grants > 1:
                self._surplus -= 1
                taken.append(last := queue.popleft())
            self.last_run = last.number
        elif self._lapsed or self._grants > CATCH_UP_TICKS:
            # Spend half the bank. Left full, it would turn each late packet into a correction.
            self._lapsed = True
            taken = [None] * (2 if self._grants > CATCH_UP_TICKS // 2 else 1)
        elif self._newest:
            self._calm_ticks = 0
        self._grants -= len(taken)
        self._measure_slack()
        return taken

    def _measure_slack(self) -> None:
        self._calm_ticks += 1
        self._least_depth = min(self._least_depth, len(self.queue))
        self._window_age += 1
        if self._window_age < _WINDOW_TICKS:
            return
        depths = [*self._least_depths, self._least_depth][-_WINDOWS:]
        spare = self._calm_ticks < _WARY_TICKS
        lately = min(depths[-2:])
        slack = max((lately if lately > _SLACK_KEPT_MAX else min(depths)) - spare, 0)
        self._surplus = min(slack, self._grants)
        for _ in range(slack - self._surplus):  # No grant will ever cover these.
            self.queue.popleft()
        self._least_depths = [max(depth - slack, 0) for depth in depths]
        self._least_depth, self._window_age = QUEUE_MAX, 0
