"""Estimates another computer's clock from the timestamps on packets.

A packet's apparent delay is the reader's clock on reading it, less the sender's on sending it. The
offset between the clocks adds to that in one direction and takes from it in the other, so it is
half the difference between the two.

The fastest packets each way are the ones to compare, since queues cannot pull them aside. But a
computer reads packets only once a frame, so even the fastest may have waited, and where the two
computers' frames keep in step, it waits the same part of a frame every time. The mean delay has no
such fault: jitter spreads the waits over the frame, so they come to half of one. The estimate
therefore goes by the means, as far as waiting can explain their difference from the fastest, and
chance cannot.
"""

import math
from collections import deque
from statistics import median_low

import numpy as np

from constrictor_kit.timed import SECOND_US

SAMPLES = 120
"""This many are kept from each direction, however old they are."""
SAMPLES_TO_TRUST = 60
"""With fewer pings than this, ±20 ms of jitter now and then leaves an error of over 6 ms."""
JUMP_US = 40_000
"""An estimate that is provably this far out is replaced. Less is slewed."""
_SAMPLES_MAX = 512
_MEMORY_US = 8 * SECOND_US
"""Long enough to average jitter away, and too short for clocks to drift much."""
_STRAGGLER_US = 5_000
"""A packet is left out of the mean if it is this much later than waiting and jitter explain."""
_WAIT_SHARE_MIN = 0.25
"""Even with frames out of step, the fastest packet may have waited this share of one."""
_DOUBT = 1.5
"""The means are believed only beyond this many standard errors, which long frames make large."""
_FRAMES = 9
_ESTIMATE_EVERY_US = 200_000
_SLEW_SHARE = 0.1
_SETTLE_US = 250_000


class _Direction:
    """The apparent delays of recent packets one way, each with the length of its reader's frame."""

    def __init__(self) -> None:
        self.fastest_us = 0
        self._times_us: deque[int] = deque(maxlen=_SAMPLES_MAX)
        self._delays_us: deque[int] = deque(maxlen=_SAMPLES_MAX)
        self._frames_us: deque[int] = deque(maxlen=_SAMPLES_MAX)

    def __len__(self) -> int:
        return len(self._delays_us)

    def add(self, local_us: int, delay_us: int, frame_us: int) -> None:
        while len(self) >= SAMPLES and self._times_us[0] < local_us - _MEMORY_US:
            for column in (self._times_us, self._delays_us, self._frames_us):
                column.popleft()
        self._times_us.append(local_us)
        self._delays_us.append(delay_us)
        self._frames_us.append(max(frame_us, 1))
        self.fastest_us = min(self._delays_us)

    def measure(self) -> tuple[float, float, float]:
        """Return the mean delay beyond the fastest, waits apart, the standard error that waits
        leave in it, and the fastest's longest wait."""
        frames_us = np.array(self._frames_us)
        is_usual = frames_us <= 2 * median_low(self._frames_us)  # A stall would outweigh the rest.
        frames_us = frames_us[is_usual]
        late_us = np.array(self._delays_us, float)[is_usual] - self.fastest_us
        unwaited_us = late_us - frames_us / 2
        jitter_us = 4 * max(median_low(unwaited_us.tolist()), 0)
        mean_us = unwaited_us[late_us < frames_us + jitter_us + _STRAGGLER_US].mean()
        # Frames in step put every delay on a grid of whole frames, halves or thirds.
        turns = 2j * np.pi * late_us / frames_us
        grids = [abs(np.exp(parts * turns).mean()) / parts for parts in (1, 2, 3)]
        frame_us = frames_us.mean()
        noise_us = frame_us / math.sqrt(12 * len(frames_us))
        return mean_us, noise_us, max(*grids, _WAIT_SHARE_MIN) * frame_us


class ClockEstimate:
    """`feed` it each packet's stamps, and `steer` it once a frame. `local_us` is our own clock."""

    is_synced: bool
    _up: _Direction
    _down: _Direction

    def __init__(self, samples_min: int = 1) -> None:
        """It counts as synced once it has `samples_min` uplinks."""
        self.samples_min = samples_min
        self.jumps = 0
        """`now_us` goes back only as this rises."""
        self._frames_us: deque[int] = deque(maxlen=_FRAMES)
        self._steered_us = self._estimated_us = 0
        self._is_set = False
        self.forget()

    @property
    def is_fed(self) -> bool:
        return bool(self._down)

    @property
    def frame_us(self) -> int:
        """The usual time from one `steer` to the next."""
        return median_low(self._frames_us or [0])

    @property
    def round_trip_us(self) -> int:
        """The best lately seen."""
        return max(self._up.fastest_us + self._down.fastest_us, 0) if self._up else 0

    @property
    def error_us(self) -> int:
        """How far the shown time still has to slew."""
        return round(self._target_us - self._offset_us)

    def now_us(self, local_us: int) -> int:
        if self._paused_us is not None:
            return self._paused_us
        return local_us + round(self._offset_at(local_us))

    def feed(self, local_us: int, stamp_us: int, uplink_us: int | None, frame_us: int) -> None:
        """Take in a packet as it is read. `stamp_us` is their clock as they sent it.

        `uplink_us` is their clock as they read a packet of ours, less our clock as we sent it.
        Choose that packet regardless of its speed. They read packets every `frame_us`.
        """
        down_us = local_us - stamp_us
        leapt_forward = self._up and down_us + self._up.fastest_us < -JUMP_US
        leapt_back = (
            self._down and uplink_us is not None and uplink_us + self._down.fastest_us < -JUMP_US
        )
        if leapt_forward or leapt_back:  # No round trip is negative: a clock was set, or slept.
            self._up, self._down = _Direction(), _Direction()
        self._down.add(local_us, down_us, self.frame_us)
        if uplink_us is not None:
            self._up.add(local_us, uplink_us, frame_us)

    def steer(self, local_us: int) -> None:
        """Aim the shown time at the estimate. Call it after reading each frame's packets."""
        if self._steered_us:
            self._frames_us.append(local_us - self._steered_us)
        self._offset_us, self._steered_us = self._offset_at(local_us), local_us
        if not self.is_fed:
            return
        too_early = self._offset_us < -self._down.fastest_us - JUMP_US
        too_late = self._up and self._offset_us > self._up.fastest_us + JUMP_US
        is_trusted = self.is_synced or len(self._up) >= self.samples_min
        if not self._is_set or too_early or too_late or is_trusted != self.is_synced:
            self._offset_us = self._target_us = self._estimate_us()
            self._is_set, self.is_synced = True, is_trusted
            self.jumps += 1
        elif abs(local_us - self._estimated_us) >= _ESTIMATE_EVERY_US:
            self._target_us, self._estimated_us = self._estimate_us(), local_us

    def pause(self, local_us: int) -> None:
        """Their clock has stopped, so stand still. Call `forget` when it runs again."""
        self._paused_us: int | None = self.now_us(local_us)

    def forget(self) -> None:
        """Show our own time, until fed again: by another computer, or after a pause."""
        self.jumps += self._is_set
        self.is_synced = self._is_set = False
        self._up, self._down = _Direction(), _Direction()
        self._offset_us = self._target_us = 0.0
        self._paused_us = None

    def _offset_at(self, local_us: int) -> float:
        """It slews between frames too, so that no reading is ever taken back."""
        elapsed_us = max(local_us - self._steered_us, 0)
        step_us = (self._target_us - self._offset_us) * min(elapsed_us / _SETTLE_US, 1)
        limit_us = elapsed_us * _SLEW_SHARE
        return self._offset_us + max(-limit_us, min(limit_us, step_us))

    def _estimate_us(self) -> float:
        if not self._up:
            return -self._down.fastest_us
        up_mean_us, up_noise_us, up_wait_us = self._up.measure()
        down_mean_us, down_noise_us, down_wait_us = self._down.measure()
        gap_us = up_mean_us - down_mean_us
        doubt_us = _DOUBT * math.hypot(up_noise_us, down_noise_us)
        gap_us -= max(-doubt_us, min(doubt_us, gap_us))
        least_us = -min(up_wait_us, self.round_trip_us)
        most_us = min(down_wait_us, self.round_trip_us)
        waits_us = max(least_us, min(most_us, gap_us))
        return float(self._up.fastest_us - self._down.fastest_us + waits_us) / 2
