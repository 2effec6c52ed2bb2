"""Things that move by timestamp. Each is sent once, and every computer works out the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from constrictor_kit.geometry import Circle

Point: TypeAlias = tuple[float, float, float]
SECOND_US = 1_000_000


def microseconds(seconds: float) -> int:
    return round(seconds * SECOND_US)


def unwrap(low_bits: int, bits: int, near: int) -> int:
    """Restore a number that was sent as its low bits, given a value that it is close to."""
    half = 1 << (bits - 1)
    return near + (low_bits - near + half) % (1 << bits) - half


@dataclass(frozen=True)
class Timed:
    start_us: int
    """On the authority's clock."""
    duration_us: int

    @property
    def end_us(self) -> int:
        return self.start_us + self.duration_us

    def is_under_way(self, now_us: int) -> bool:
        return self.start_us <= now_us < self.end_us

    def progress(self, now_us: int) -> float:
        if now_us >= self.end_us:
            return 1.0
        return (now_us - self.start_us) / self.duration_us if now_us > self.start_us else 0.0

    def _between(self, origin: Point, target: Point, now_us: int) -> Point:
        share = self.progress(now_us)
        (x, y, z), (to_x, to_y, to_z), rest = origin, target, 1 - share
        return x * rest + to_x * share, y * rest + to_y * share, z * rest + to_z * share


@dataclass(frozen=True)
class Shrink(Timed):
    """One phase of the safe zone."""

    phase: int
    origin: Circle
    target: Circle
    damage_per_s: float

    def at(self, now_us: int) -> Circle:
        return Circle(*self._between(self.origin, self.target, now_us))

    def as_numbers(self) -> list[float]:
        head = self.start_us, self.duration_us, self.phase
        return [*head, *self.origin, *self.target, self.damage_per_s]

    @classmethod
    def from_numbers(cls, numbers: Sequence[Any]) -> Self:
        start_us, duration_us, phase, *circles, damage_per_s = numbers
        origin, target = Circle(*circles[:3]), Circle(*circles[3:])
        return cls(start_us, duration_us, phase, origin, target, damage_per_s)


@dataclass(frozen=True)
class Travel(Timed):
    origin: Point
    target: Point

    def at(self, now_us: int) -> Point:
        return self._between(self.origin, self.target, now_us)

    def velocity(self) -> Point:
        """In metres a second."""
        per_s = SECOND_US / max(self.duration_us, 1)
        x, y, z = ((b - a) * per_s for a, b in zip(self.origin, self.target, strict=True))
        return x, y, z

    def as_numbers(self) -> list[float]:
        return [self.start_us, self.duration_us, *self.origin, *self.target]

    @classmethod
    def from_numbers(cls, numbers: Sequence[Any]) -> Self:
        start_us, duration_us, *ends = numbers
        return cls(start_us, duration_us, tuple(ends[:3]), tuple(ends[3:]))
