"""The net graph's figures: running totals in, rates and a short history out."""

from collections import deque
from typing import NamedTuple

from constrictor_kit.timed import SECOND_US

SAMPLE_US = SECOND_US // 4
SAMPLES = 60
_RATE_SAMPLES = 4


class Sample(NamedTuple):
    local_us: int
    round_trip_us: int
    loss: float
    bytes_received: int
    bytes_sent: int
    corrections: int
    clock_error_us: int


class Traffic:
    def __init__(self, route: str) -> None:
        self._route = route
        self.samples: deque[Sample] = deque(maxlen=SAMPLES)

    def is_due(self, local_us: int) -> bool:
        return not self.samples or local_us - self.samples[-1].local_us >= SAMPLE_US

    def figures(self) -> dict[str, str]:
        now, before = self.samples[-1], self.samples[-min(len(self.samples), _RATE_SAMPLES + 1)]
        seconds = max(now.local_us - before.local_us, 1) / SECOND_US
        return {
            "Ping": f"{now.round_trip_us / 1000:.0f} ms",
            "Loss": f"{now.loss:.0%}",
            "In": f"{(now.bytes_received - before.bytes_received) / seconds / 1000:.1f} kB/s",
            "Out": f"{(now.bytes_sent - before.bytes_sent) / seconds / 1000:.1f} kB/s",
            "Corrections": str(now.corrections),
            "Clock error": f"{now.clock_error_us / 1000:+.1f} ms",
            "Route": self._route,
        }
