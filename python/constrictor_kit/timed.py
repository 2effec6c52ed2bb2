"""Things that move by timestamp. Each is sent once, and every computer works out the rest."""

from dataclasses import dataclass
from typing import TypeAlias

from constrictor_kit.geometry import Circle

Point: TypeAlias = tuple[float, float, float]
SECOND_US = 1_000_000


def microseconds(seconds: float) -> int:
    return round(seconds * SECOND_US)


@dataclass(frozen=True)
class Timed:
    start_us: int
    """On the authority's clock."""
    duration_us: int

    @property
    def end_us(self) -> int:
        return self.start_us + self.duration_us

    def progress(self, now_us: int) -> float:
        if now_us >= self.end_us:
            return 1.0
        return (now_us - self.start_us) / self.duration_us if now_us > self.start_us else 0.0

    def _between(self, origin: Point, target: Point, now_us: int) -> Point:
        share = self.progress(now_us)
        x, y, z = (a * (1 - share) + b * share for a, b in zip(origin, target, strict=True))
        return x, y, z


@dataclass(frozen=True)
class Shrink(Timed):
    """One phase of the safe zone."""

    phase: int
    origin: Circle
    target: Circle
    damage_per_s: float

    def at(self, now_us: int) -> Circle:
        return Circle(*self._between(self.origin, self.target, now_us))


@dataclass(frozen=True)
class Travel(Timed):
    origin: Point
    target: Point

    def at(self, now_us: int) -> Point:
        return self._between(self.origin, self.target, now_us)
