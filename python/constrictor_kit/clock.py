"""Estimates another computer's clock from the timestamps on packets.

No packet arrives before it was sent. So each of their packets gives a lower bound on the offset
from our clock to theirs, and each of our packets that they time gives an upper bound. The
tightest recent bounds come from the fastest packets each way, and the estimate is midway between
them. Queues, losses and slow frames only loosen bounds, so they do not pull it aside.
"""

from collections import deque

SAMPLES = 120
"""Enough to catch fast packets, in too few seconds for clocks to drift much."""
JUMP_US = 40_000
"""An estimate that is provably this far out is replaced. Less is slewed."""
_SLEW_SHARE = 0.1
_SETTLE_US = 250_000


class ClockEstimate:
    def __init__(self, samples_min: int = 1) -> None:
        """It counts as synced once it has `samples_min` upper bounds."""
        self.samples_min = samples_min
        self.is_synced = False
        self.jumps = 0
        self._lows: deque[int] = deque(maxlen=SAMPLES)
        self._highs: deque[int] = deque(maxlen=SAMPLES)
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
        return (max(self._lows) + min(self._highs)) / 2 if self._highs else max(self._lows)
