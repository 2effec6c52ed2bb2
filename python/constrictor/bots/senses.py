"""What bots' views are cut from. The server fills it from the match, an autopilot from its view."""

from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

from constrictor.bots.hearing import Noise
from constrictor.core.arrays import Records
from constrictor.shared.entities import Entity
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.timed import Shrink


class Senses(NamedTuple):
    """It holds more than any one bot may know, so no bot is given it."""

    tick: int
    bodies: Records
    teams: Ints
    sees: Mask
    items: Records
    item_tiers: Ints
    zone: Shrink | None
    flight: Flight | None
    hills: Sequence[OpenHill]
    airdrops: Sequence[Airdrop]
    entities: Collection[Entity]
    noises: Sequence[Noise]
    """Those made since the last tick."""
    damage_dealt: Floats
    in_play: int
    bots: Container[int]
