"""Game time: integer microseconds, cut into 60 ticks a second."""

from typing import TypeVar

from constrictor_kit.arrays import Ints
from constrictor_kit.timed import SECOND_US

TICKS_PER_SECOND = 60
TICK_S = 1 / TICKS_PER_SECOND
TICKS_PER_PACKET = 2
CATCH_UP_TICKS = 30
"""The most missed time, half a second, that anyone may make up for."""

Count = TypeVar("Count", int, Ints)


def tick_start_us(tick: Count) -> Count:
    return tick * SECOND_US // TICKS_PER_SECOND


def tick_at(time_us: Count) -> Count:
    """Return the last tick that starts at or before this time."""
    return ((time_us + 1) * TICKS_PER_SECOND - 1) // SECOND_US


def ticks_in(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)
