"""The server's clock: it follows the computer's, skips over stalls, and never runs backwards."""

from constrictor.core.ticks import TICKS_PER_PACKET, tick_start_us
from constrictor_kit.timed import SECOND_US

BEHIND_MAX_US = SECOND_US
"""Missed ticks are made up, unless they come to more than this."""
PAIRED_TICK_MAX_US = 7500
"""Pairing holds each snapshot up by one tick's work, so a busier server does not pair."""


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

    def wait_us(self, local_us: int, ticks: int = 1) -> int:
        """Return how long it is until this many more ticks are due, or 0 if they are."""
        return max(tick_start_us(self.tick + ticks) - self.now_us(local_us), 0)

    def should_pair(self, tick_us: int) -> bool:
        """Tell whether the next tick may wait for the one after, since it sends no snapshot.

        Much of a tick's cost is refilling the processor's caches after a sleep. Two ticks that run
        back to back pay that once.
        """
        return (self.tick + 1) % TICKS_PER_PACKET != 0 and tick_us < PAIRED_TICK_MAX_US
