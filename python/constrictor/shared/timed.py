"""The game's own things that move by timestamp, on the kit's `Timed` and `Travel`."""

from dataclasses import dataclass

from constrictor_kit.timed import Point, Timed, Travel

TIMED_MAX = 64
"""The zone's phases, and the airdrops, that a client keeps of each."""
HILL_HEIGHT_M = 3.0
"""A hill reaches this far above its floor, and a metre below."""


@dataclass(frozen=True)
class Flight(Travel):
    """The drop plane's line. Whoever is still aboard at its end is put out."""


@dataclass(frozen=True)
class Airdrop(Travel):
    """A crate on its way down. Its items appear when it lands."""


@dataclass(frozen=True)
class OpenHill(Timed):
    """A hill, and the time for which it is open."""

    centre: Point
    radius_m: float
