"""Estimates another computer's clock from the timestamps on packets.

No packet arrives before it was sent. So each of their packets gives a lower bound on the offset
from our clock to theirs, and each of our packets that they time gives an upper bound. The
tightest recent bounds come from the fastest packets each way, and the estimate is midway between
them. Queues, losses and slow frames only loosen bounds, so they do not pull it aside.

Where both computers read packets once a frame, their frames can keep in step. Every delay is then
rounded up to the same grid, and even the fastest packet is late by a fixed part of a frame. How
many packets make each frame still shows where the grid lies, so where `note_frames` finds a grid,
the estimate uses the mean of the fastest few.
"""

import cmath
import heapq
from collections import deque
from statistics import fmean, median

SAMPLES = 120
"""Enough to catch fast packets, in too few seconds for clocks to drift much."""
SAMPLES_TO_TRUST = 60
"""With fewer pings than this, ±20 ms of jitter now and then leaves an error of over 6 ms."""
JUMP_US = 40_000
"""An estimate that is provably this far out is replaced. Less is slewed."""
_SLEW_SHARE = 0.1
_SETTLE_US = 250_000
_JITTER_US = 50_000
"""Under jitter that spans this much, the packets that are averaged span one step of the grid."""
_AVERAGED_SHARE_MAX = 0.5


class ClockEstimate:
    def __init__(self, samples_min: int = 1) -> None:
        """It counts as synced once it has `samples_min` upper bounds."""
        self.samples_min = samples_min
        self.is_synced = False
        self.jumps = 0
        self._lows: deque[int] = deque(maxlen=SAMPLES)
        self._highs: deque[int] = deque(maxlen=SAMPLES)
        self._frames_us: deque[tuple[int, int]] = deque(maxlen=SAMPLES)
        self._grid_us = self._low_share = self._high_share = 0.0
        self._offset_us = 0.0
        self._steered_us = 0

    @property
    def round_trip_us(self) -> int:
        """The best lately seen."""
        return max(min(self._highs) - max(self._lows), 0) if self._highs else 0

    @property
    def error_us(self) -> int:
        """How far the shown time still has to slew."""
        return round(self._target_us() - self._offset_us) if self._lows else 0

    def now_us(self, local_us: int) -> int:
        return local_us + round(self._offset_us)

    def bound(self, low: int, high: int | None) -> None:
        """Take in that their clock is at least `low` ahead of ours, and at most `high`, in µs."""
        leapt_forward = bool(self._highs) and low > min(self._highs) + JUMP_US
        leapt_back = high is not None and bool(self._lows) and high < max(self._lows) - JUMP_US
        if leapt_forward or leapt_back:  # One clock was set, or a computer slept.
            self._lows.clear()
            self._highs.clear()
        self._lows.append(low)
        if high is not None:
            self._highs.append(high)

    def note_frames(self, ours_us: int, theirs_us: int) -> None:
        """Take in how long each computer has lately gone between one reading and the next."""
        self._frames_us.append((max(ours_us, 1), max(theirs_us, 1)))
        ours, theirs = map(median, zip(*self._frames_us, strict=True))
        grid_us = self._grid_us = min(ours, theirs)
        # From 0 to 1. A mean is pulled aside by jitter in one direction, so only a grid earns it.
        in_step = abs(sum(cmath.rect(1, cmath.tau * low / grid_us) for low in self._lows))
        in_step /= len(self._lows) or 1
        share = in_step * min(grid_us / _JITTER_US, _AVERAGED_SHARE_MAX)
        # Fewer packets are read promptly by the slower side. So both means hold the same wait.
        self._low_share, self._high_share = share * grid_us / ours, share * grid_us / theirs

    def steer(self, local_us: int) -> None:
        """Move the shown time toward the estimate. Call once a frame."""
        elapsed_us, self._steered_us = local_us - self._steered_us, local_us
        if not self._lows:
            return
        target_us = self._target_us()
        too_early = self._offset_us < max(self._lows) - JUMP_US
        too_late = bool(self._highs) and self._offset_us > min(self._highs) + JUMP_US
        if not self.is_synced or too_early or too_late:
            self._offset_us, self.jumps = target_us, self.jumps + 1
            self.is_synced = len(self._highs) >= self.samples_min
        else:
            step_us = (target_us - self._offset_us) * min(elapsed_us / _SETTLE_US, 1)
            limit_us = elapsed_us * _SLEW_SHARE
            self._offset_us += max(-limit_us, min(limit_us, step_us))

    def _target_us(self) -> float:
        if not self._highs:
            return max(self._lows)
        lows = heapq.nlargest(round(len(self._lows) * self._low_share) or 1, self._lows)
        highs = heapq.nsmallest(round(len(self._highs) * self._high_share) or 1, self._highs)
        fastest_us, mean_us = (lows[0] + highs[0]) / 2, (fmean(lows) + fmean(highs)) / 2
        rounding_max_us = self._grid_us / 2
        return fastest_us + max(-rounding_max_us, min(rounding_max_us, mean_us - fastest_us))
