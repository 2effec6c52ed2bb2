"""The kit's zone, as a match's rules and map set it up."""

import hashlib
from collections.abc import Sequence

from constrictor.config.rules import Zone
from constrictor.world.layout import Layout
from constrictor_kit import zones
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink
from constrictor_kit.zones import nest_circles

FULL_MATCH_PLAYERS = 100


def commitment(secret: bytes) -> bytes:
    """Return what a server publishes in advance, to bind itself to this secret."""
    return hashlib.sha256(b"constrictor zones\0" + secret).digest()


def plan_circles(zone: Zone, layout: Layout, secret: bytes) -> list[Circle]:
    """Return the play area and then each phase's circle."""
    radii = zones.radii_m(layout.play_area, zone.phases)
    return nest_circles(layout.play_area, radii, zone.placement, layout.ground, secret)


def check_closable(zone: Zone, layout: Layout) -> None:
    """Raise `ZoneError` unless planning will succeed on this map, whatever the secret."""
    radii = zones.radii_m(layout.play_area, zone.phases)
    zones.check_reach(layout.play_area, radii, zone.placement, layout.ground)


def schedule(zone: Zone, circles: Sequence[Circle], start_us: int, players: int) -> list[Shrink]:
    crowd = min(max(players - 2, 0) / (FULL_MATCH_PLAYERS - 2), 1)
    pace = zone.small_match_pace + (1 - zone.small_match_pace) * crowd
    return zones.schedule(zone.phases, circles, start_us, pace)
