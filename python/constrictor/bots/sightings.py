"""The things that a bot's view holds. Each is a copy, so a bot may keep it or change it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from constrictor_kit.arrays import Floats
from constrictor_kit.geometry import Circle

Stance: TypeAlias = Literal["dead", "in_plane", "skydiving", "parachuting", "on_foot", "downed"]
Task: TypeAlias = Literal[
    "idle", "reloading", "switching", "healing", "winding_up", "recovering", "throwing", "climbing"
]
"""Both are in the order of `body`'s numbers."""
DROPPING: tuple[Stance, ...] = "in_plane", "skydiving", "parachuting"


class Gun(NamedTuple):
    name: str
    tier: int
    loaded: int
    reserve: int


@dataclass(slots=True, eq=False)
class Character:
    """What anyone can see of a player."""

    player: int
    position: Floats
    """Of the feet."""
    head: Floats
    chest: Floats
    velocity: Floats
    facing: Floats
    """A level unit vector."""
    stance: Stance
    task: Task
    is_crouched: bool


@dataclass(slots=True, eq=False)
class Enemy(Character):
    distance_m: float
    weapon: str


@dataclass(slots=True, eq=False)
class Teammate(Character):
    distance_m: float
    health: float
    armour: float
    is_reviving: bool
    is_bot: bool


@dataclass(slots=True, eq=False)
class Me(Character):
    team: int
    health: float
    max_health: float
    speed: float
    """As a multiple of the rules'."""
    armour: float
    armour_tier: int
    guns: tuple[Gun | None, ...]
    """By slot."""
    slot: int
    medkits: int
    bandages: int
    frags: int
    smokes: int
    damage_dealt: float
    is_grounded: bool
    is_swimming: bool
    is_launched: bool
    """By a pad, and not yet landed."""
    is_sliding: bool
    can_slide: bool
    is_reviving: bool

    @property
    def gun(self) -> Gun | None:
        return self.guns[self.slot]

    @property
    def is_dropping(self) -> bool:
        return self.stance in DROPPING


@dataclass(slots=True, eq=False)
class Item:
    name: str
    position: Floats
    distance_m: float
    tier: int
    loaded: int
    """A gun's rounds. Anything else has more than none."""


@dataclass(slots=True, eq=False)
class Sound:
    kind: Literal["hit", "shot", "step"]
    """A hit is one that this bot took, and its position is the attacker's."""
    position: Floats
    """The middle of a coarse cell."""
    distance_m: float


@dataclass(slots=True, eq=False)
class Thing:
    """An objective, or an object such as a grenade."""

    kind: str
    position: Floats
    distance_m: float
    radius_m: float = 0.0
    label: str = ""
    start_s: float = 0.0
    end_s: float | None = None
    """These two are by the view's `time_s`."""
    speed_m_per_s: float = 0.0
    team: int | None = None
    carrier: int | None = None
    is_assigned: bool = False
    """The mode has named this bot among its pursuers."""


class ZoneStatus(NamedTuple):
    now: Circle
    next: Circle
    start_s: float
    end_s: float
    """When the wall starts to close, and when it arrives, by the view's `time_s`."""
    damage_per_s: float
