"""What bots are shown each tick. The server fills it from the match, an autopilot from its view."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from constrictor.bots.hearing import Noise
from constrictor.core.arrays import Records
from constrictor.shared.entities import Entity
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.timed import Shrink


class Senses(NamedTuple):
    tick: int
    bodies: Records
    """A bot reads its own row, its teammates', and the poses of the enemies that it `sees`."""
    teams: Ints
    sees: Mask
    items: Records
    """A bot acts on an item only once it has had a clear view of it."""
    zone: Shrink | None
    flight: Flight | None
    hills: Sequence[OpenHill]
    airdrops: Sequence[Airdrop]
    noises: Sequence[Noise]
    """Those made since the last tick."""
    entities: Collection[Entity]
    """A bot makes for one that lists it among its `pursuers`."""
    item_tiers: Ints
    damage_dealt: Floats
    """A bot reads its own, as a player does hit markers."""
    in_play: int
