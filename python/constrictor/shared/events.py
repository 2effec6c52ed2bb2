"""What happens in a match. The log, the network and recordings consume these.

The timed things in `shared.timed` are events too, emitted when they are announced.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, TypeAlias

from constrictor.config.rules import RARITIES
from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.schema import Within
from constrictor.shared.entities import EntityChanged
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.shared.traits import TraitsChanged
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.timed import Point, Shrink

Player = Annotated[int, Within(0, PLAYERS_MAX - 1)]
Tick = Annotated[int, Within(0, 2**32 - 1)]


class Shots(NamedTuple):
    """A batch, one row a shot. A punch is a shot of weapon 0."""

    players: Ints
    weapons: Ints
    ends: Floats
    """Where the first pellet meets the map. Bodies don't stop it: that would give them away."""


@dataclass(frozen=True)
class Spawned:
    player: Player
    team: int
    position: Point
    seen: bool


@dataclass(frozen=True)
class Damaged:
    player: Player
    by: Player | None
    cause: str
    amount: float
    headshot: bool
    broke_armour: bool = False


@dataclass(frozen=True)
class Casualty:
    """A death, or a knock-down that a teammate can still undo. Everyone is told."""

    player: Player
    by: Player | None
    cause: str
    headshot: bool
    knocked_down: bool
    tick: Tick


class Located(NamedTuple):
    """Where those in an event stood, since they may respawn in the same tick. No client is told."""

    event: Shots | Damaged | Casualty
    positions: Floats
    """A row for each shooter; or the victim's, and then any attacker's."""


@dataclass(frozen=True)
class Corpse:
    """How a body falls. Only those who could see it are told."""

    player: Player
    tick: Tick
    position: Point
    yaw: int
    crouched: bool
    velocity: Point
    impulse: Point
    """Of the killing hit, in newton seconds."""
    headshot: bool


@dataclass(frozen=True)
class Revived:
    player: Player
    by: Player


@dataclass(frozen=True)
class TeamChanged:
    """Of a player who was already in the match."""

    player: Player
    team: Player


@dataclass(frozen=True)
class ItemMoved:
    player: Player
    item: str
    picked_up: bool
    tier: int = 0


@dataclass(frozen=True)
class Thrown:
    player: Player
    item: str


@dataclass(frozen=True)
class Exploded:
    """A grenade's fuse has run out."""

    item: str
    position: Point


@dataclass(frozen=True)
class Recap:
    """How a player fell. Only they are told."""

    player: Player
    damage_dealt: int
    """By them, in the match so far."""
    by: Player | None = None
    """Who struck the blow. Without one, the rest say nothing."""
    cause: Annotated[str, Within(0, 24)] = ""
    tier: Annotated[int, Within(0, len(RARITIES))] = 0
    distance_m: float = 0.0
    health: int = 0
    armour: int = 0
    """What the attacker had left of these two."""


@dataclass(frozen=True)
class Standing:
    """One player's line on the scoreboard."""

    player: Player
    team: int
    score: int
    """The team's."""
    kills: int
    deaths: int
    damage: int
    placement: int
    """From 1; 0 while still in the running."""


@dataclass(frozen=True)
class Ended:
    winners: tuple[Player, ...]
    standings: tuple[Standing, ...]
    zone_secret: bytes


@dataclass(frozen=True)
class ModFailed:
    """Comes just before the `Ended` that it causes. Only the host is told the reason."""

    reason: str


Event: TypeAlias = (
    Shots
    | EntityChanged
    | ModFailed
    | Spawned
    | Damaged
    | Casualty
    | Located
    | Corpse
    | Revived
    | TeamChanged
    | TraitsChanged
    | ItemMoved
    | Thrown
    | Exploded
    | Recap
    | Ended
    | Shrink
    | Flight
    | Airdrop
    | OpenHill
)


def located(event: Shots | Damaged | Casualty, bodies: Records) -> list[Event]:
    """Return an event, followed by where it happened."""
    if isinstance(event, Shots):
        return [event, Located(event, bodies["position"][event.players])]
    players = [event.player] if event.by is None else [event.player, event.by]
    return [event, Located(event, bodies["position"][players])]


def point(values: Floats) -> Point:
    x, y, z = values.tolist()
    return x, y, z
