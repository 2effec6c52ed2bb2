"""The recent values of one thing, to draw it between two of them or to look back at it."""

from bisect import bisect_right
from collections import deque
from typing import Generic, TypeVar

Value = TypeVar("Value")
EXTRAPOLATION_MAX_US = 100_000


class History(Generic[Value]):
    def __init__(self, length: int) -> None:
        self.times_us: deque[int] = deque(maxlen=length)
        self.values: deque[Value] = deque(maxlen=length)

    def add(self, time_us: int, value: Value) -> None:
        """It replaces any from the same time or later."""
        while self.times_us and self.times_us[-1] >= time_us:
            self.times_us.pop()
            self.values.pop()
        self.times_us.append(time_us)
        self.values.append(value)

    def clear(self) -> None:
        self.times_us.clear()
        self.values.clear()

    def around(self, time_us: int) -> tuple[Value, Value, float]:
        """Return the values on either side of a time, and how far it is from one to the other.

        Before the oldest, both are the oldest. Past the newest, the share goes on beyond 1 for a
        moment. There must be a value.
        """
        times_us, values = self.times_us, self.values
        time_us = min(time_us, times_us[-1] + EXTRAPOLATION_MAX_US)
        after = min(bisect_right(times_us, time_us), len(times_us) - 1)
        if not after:
            return values[0], values[0], 1.0
        start_us = times_us[after - 1]
        return values[after - 1], values[after], (time_us - start_us) / (times_us[after] - start_us)
