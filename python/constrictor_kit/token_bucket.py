"""A limit on how often something may happen."""

from constrictor_kit.timed import SECOND_US


class TokenBucket:
    """A token bucket, kept as the time at which it will be full again."""

    __slots__ = ("_each_us", "_full_us", "_room_us")

    def __init__(self, per_second: float, burst: float, now_us: int) -> None:
        self._each_us = round(SECOND_US / per_second)
        self._room_us, self._full_us = round(burst * self._each_us), now_us

    def has_any(self, now_us: int) -> bool:
        self._full_us = max(self._full_us, now_us)
        return self._full_us + self._each_us - now_us <= self._room_us

    def charge(self, count: int) -> None:
        self._full_us += count * self._each_us

    def spend(self, now_us: int, count: int = 1) -> bool:
        full_us = (self._full_us if self._full_us > now_us else now_us) + count * self._each_us
        if full_us - now_us > self._room_us:
            return False
        self._full_us = full_us
        return True
