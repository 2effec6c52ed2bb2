"""The server's clock: it follows the computer's, skips over stalls, and never runs backwards."""

from constrictor.ticks import SECOND_US, tick_start_us

BEHIND_MAX_US = SECOND_US
"""Missed ticks are made up, unless they come to more than this."""


class TickPacer:
    """Every time limit on a server runs on this clock, so a stall counts against no client."""

    def __init__(self, local_us: int) -> None:
        self.tick = 0
        """The last one begun."""
        self.is_paused = False
        self._epoch_us, self._latest_us = local_us, 0

    def now_us(self, local_us: int) -> int:
        if self.is_paused:
            self._epoch_us = local_us - self._latest_us
        now_us, due_us = local_us - self._epoch_us, tick_start_us(self.tick + 1)
        if now_us - due_us > BEHIND_MAX_US:
            now_us = max(due_us, self._latest_us)
            self._epoch_us = local_us - now_us
        self._latest_us = now_us
        return now_us

    def wait_us(self, local_us: int) -> int:
        """Return how long it is until the next tick is due, or 0 if it is."""
        return max(tick_start_us(self.tick + 1) - self.now_us(local_us), 0)
