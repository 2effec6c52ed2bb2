"""The kit's clock estimate, fed by the timestamps on the game's ordinary packets."""

from constrictor.core.ticks import unwrap
from constrictor_kit.clock import ClockEstimate


class ServerClock(ClockEstimate):
    def forget(self) -> None:
        """Start afresh, as after the server's clock has been paused."""
        self.is_synced = False
        self._lows.clear()
        self._highs.clear()

    def observe(self, local_us: int, server_sent_us: int, uplink_us: int | None) -> None:
        """Take in a snapshot's stamps. `uplink_us` holds only the low 32 bits."""
        low = server_sent_us - local_us
        self.bound(low, None if uplink_us is None else unwrap(uplink_us, 32, low))
