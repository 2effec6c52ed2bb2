"""Chooses the past moment at which the others are drawn, as near to now as the link allows."""

from collections import deque

from constrictor_kit.timed import SECOND_US

INTERPOLATION_MAX_US = 150_000
"""The most that a client may draw others behind the freshest snapshots it gets."""
_MEMORY_US = 3 * SECOND_US
_MARGIN_US = 4_000
_SPEED_UP = 0.04
_JUMP_US = 250_000


class InterpolationClock:
    """Each frame notes how stale the newest snapshot is, and stays behind the recent worst.

    That one measure takes in latency, jitter, the gap between snapshots and their loss.
    """

    def __init__(self, spread_max_us: int = INTERPOLATION_MAX_US, slow_down: float = 0.2) -> None:
        """`slow_down` is the most of their speed that others lose while the delay grows."""
        self._spread_max_us, self._slow_down = spread_max_us, slow_down
        self.delay_us = 0
        self.spread_us = 0
        """How much of the delay is more than the freshest snapshots needed."""
        self._worst: deque[tuple[int, int]] = deque()
        self._best: deque[tuple[int, int]] = deque()
        self._last_us = 0

    def advance(self, now_us: int, newest_snapshot_us: int) -> int:
        """Return the server time to draw the others at."""
        elapsed_us, self._last_us = now_us - self._last_us, now_us
        if elapsed_us < 0:
            self._worst.clear()
            self._best.clear()
        is_first, staleness_us = not self._worst, now_us - newest_snapshot_us
        worst_us = running_max(self._worst, now_us, staleness_us)
        best_us = -running_max(self._best, now_us, -staleness_us)
        target_us = min(worst_us + _MARGIN_US, best_us + self._spread_max_us)
        change_us = target_us - self.delay_us
        if abs(change_us) < _JUMP_US and not is_first:
            most_us = elapsed_us * self._slow_down
            change_us = round(max(-elapsed_us * _SPEED_UP, min(most_us, change_us)))
        self.delay_us += change_us
        self.spread_us = self.delay_us - best_us
        return now_us - self.delay_us


def running_max(peaks: deque[tuple[int, int]], now_us: int, value: int) -> int:
    """Add a value, and return the greatest of the last three seconds."""
    while peaks and peaks[-1][1] <= value:
        peaks.pop()
    peaks.append((now_us, value))
    while peaks[0][0] < now_us - _MEMORY_US:
        peaks.popleft()
    return peaks[0][1]
