"""The kit's zone, as a match's rules and map set it up."""

import hashlib

from constrictor.config.rules import Zone
from constrictor.core import streams
from constrictor.world.layout import Layout
from constrictor_kit.geometry import Circle
from constrictor_kit.secret import secret_from_seed
from constrictor_kit.zones import Nest

FULL_MATCH_PLAYERS = 100
STOPPED = 255
"""The phase of the `Shrink` that tells clients and recordings that a script stopped the zone."""


def secret_of(zone: Zone, match_secret: bytes) -> bytes:
    return secret_from_seed(zone.seed) if zone.seed else streams.derive(match_secret, "zones")


def commitment(secret: bytes) -> bytes:
    """Return what a server publishes in advance, to bind itself to this secret."""
    return hashlib.sha256(b"constrictor zones\0" + secret).digest()


def first_circle(area: Circle, radius_m: float) -> Circle:
    return area._replace(radius_m=min(area.radius_m, radius_m))


def plan_circles(zone: Zone, layout: Layout, secret: bytes) -> list[Circle]:
    """Return the first circle and then each phase's."""
    return _nest(zone, layout).draw(layout.ground, secret)


def check_closable(zone: Zone, layout: Layout) -> None:
    """Raise `ZoneError` unless planning will succeed on this map, whatever the secret."""
    _nest(zone, layout).closing_points(layout.ground)


def pace(zone: Zone, players: int) -> float:
    crowd = min(max(players - 2, 0) / (FULL_MATCH_PLAYERS - 2), 1)
    return zone.small_match_pace + (1 - zone.small_match_pace) * crowd


def _nest(zone: Zone, layout: Layout) -> Nest:
    return Nest.of(first_circle(layout.play_area, zone.radius_m), zone.phases, zone.placement)
