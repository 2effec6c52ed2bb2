"""A body: all of a player that Commands act on. Its owner is sent exactly these bytes."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from constrictor.config.rules import WEAPON_SLOTS
from constrictor.core.arrays import Records
from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.loops.rows import F32, I16, I32, U8, U16, Vector32, dtype_of
from constrictor.shared import body_size
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.rows import Row, Span

DEAD, IN_PLANE, SKYDIVING, PARACHUTING, ON_FOOT, DOWNED = range(6)
"""Stances. An empty slot and a spectator are DEAD too."""

IDLE, RELOADING, SWITCHING, HEALING, WINDING_UP, RECOVERING, THROWING, CLIMBING = range(8)
"""Tasks: what the hands are busy with."""


def _among(*values: int) -> Callable[[ArrayLike], Mask]:
    """Make a test for one stance or task, or an array of them. Their order means nothing."""
    table = np.isin(np.arange(256), values)
    return cast(Callable[[ArrayLike], Mask], table.take)


IN_WORLD = SKYDIVING, PARACHUTING, ON_FOOT, DOWNED
"""To be seen and hit."""
DROPPING = IN_PLANE, SKYDIVING, PARACHUTING
LANDED = ON_FOOT, DOWNED
COMMITTED = WINDING_UP, RECOVERING, THROWING, CLIMBING
"""The tasks that give way to no other."""
is_in_world, is_dropping, is_committed = _among(*IN_WORLD), _among(*DROPPING), _among(*COMMITTED)
has_landed = _among(*LANDED)

MEDKIT, BANDAGE, FRAG, SMOKE = range(4)
POUCHES = ("medkits", "bandages", "frags", "smokes")
"""The supplies that are carried, and the field that counts each."""

HEALTH_MAX = 100.0
"""Unless a mode gives a player another."""
ARMOUR_MAX = 100.0
FISTS = 0
"""The weapon number of an empty slot."""

_Counts: TypeAlias = Annotated[Span[int], np.dtype(("<u2", WEAPON_SLOTS))]
_Kinds: TypeAlias = Annotated[Span[int], np.dtype(("u1", WEAPON_SLOTS))]


class Body(Row):
    position: Vector32  # of the feet
    velocity: Vector32
    health: F32
    armour: F32
    wait_us: I32  # until the next shot, whichever weapon fires it
    yaw: U16
    pitch: I16
    kick: U16  # recoil, added to the pitch
    buttons: U16  # of the last command, to tell a press from a hold
    shots: U16  # fired so far; numbers the spread
    task_ticks: U16  # left of the task
    revive_ticks: U16  # spent so far reviving or being revived
    loaded: _Counts
    reserve: _Counts
    weapons: _Kinds
    slot: U8
    task: U8
    medkits: U8
    stance: U8
    life: U8  # changes with each spawn
    beat: U8  # commands run, modulo 3: three ticks are a whole number of microseconds
    grounded: bool
    crouched: bool
    swimming: bool
    firing: bool
    launched: bool  # by a volume, and not yet landed
    tiers: _Kinds
    armour_tier: U8
    bandages: U8
    frags: U8
    smokes: U8
    supply: U8  # which one is being used, while HEALING or THROWING
    slide_ticks: U8  # left of a slide and the rest after it
    fall_m_per_s: U8  # before a glancing blow slowed this fall; the landing is no softer
    # The rest are a mode's doing: see `traits`. While all are 0, they are not sent.
    extra_speed: I16
    extra_jump: I16
    extra_gravity: I16
    extra_health: I16
    next_speed: I16
    next_jump: I16
    next_gravity: I16
    change_ticks: U8  # Commands until the next three take the place of the first three


BODY = dtype_of(Body)
PLAIN_BYTES = int(cast(Any, BODY.fields)["extra_speed"][1])
"""Of a body without its traits."""
CHEST_SHARE = 0.6
"""Of a body's height."""
_HEIGHTS_M = np.array([body_size.STANDING_HEIGHT_M, body_size.CROUCHING_HEIGHT_M])


def take(bodies: Records, rows: Ints) -> Records:
    """Copy rows out. Numpy would go field by field."""
    _take(bodies, rows, taken := np.empty(len(rows), BODY))
    return taken


@loop
def _take(bodies: Span[Body], rows: Span[int], taken: Span[Body]) -> None:
    for at in range(len(rows)):
        taken[at] = bodies[rows[at]]


@loop
def put(bodies: Span[Body], rows: Span[int], values: Span[Body]) -> None:
    for at in range(len(rows)):
        bodies[rows[at]] = values[at]


@loop
def in_stance(bodies: Span[Body], stance: int) -> list[int]:
    players = []
    for player in range(len(bodies)):
        if bodies[player].stance == stance:
            players.append(player)
    return players


def copy_of(one: Records) -> Records:
    """Copy one body, or an array of one, into a new array. `copy` would go field by field."""
    return np.frombuffer(bytearray(one.tobytes()), BODY)


def is_present(bodies: Records) -> Mask:
    """Tell who is out in the world, to be seen and hit."""
    return is_in_world(bodies["stance"])


def heights_m(crouched: Mask) -> Floats:
    return _HEIGHTS_M.take(crouched, mode="clip")


def height_m(one: Body) -> float:
    return body_size.CROUCHING_HEIGHT_M if one.crouched else body_size.STANDING_HEIGHT_M


def eyes_of(one: Body) -> Vector:
    x, y, z = one.position
    return x, y + (height_m(one) - body_size.EYES_BELOW_TOP_M), z


def eyes(bodies: Records) -> Floats:
    """Locate the eyes of bodies, or of any records with `position` and `crouched`."""
    points: Floats = bodies["position"].astype(np.float64)
    points[..., 1] += heights_m(bodies["crouched"]) - body_size.EYES_BELOW_TOP_M
    return points


def chests(bodies: Records) -> Floats:
    points: Floats = bodies["position"].astype(np.float64)
    points[..., 1] += heights_m(bodies["crouched"]) * CHEST_SHARE
    return points
