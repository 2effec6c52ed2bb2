"""A body: all of a player that Commands act on. Its owner is sent exactly these bytes."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from constrictor import figure
from constrictor.arrays import Floats, Ints, Mask, Records
from constrictor.rules import WEAPON_SLOTS

DEAD, IN_PLANE, SKYDIVING, PARACHUTING, ON_FOOT, DOWNED = range(6)
"""Stances. An empty slot and a spectator are DEAD too."""

IDLE, RELOADING, SWITCHING, HEALING, WINDING_UP, RECOVERING, THROWING, CLIMBING = range(8)
"""Tasks: what the hands are busy with."""


def _among(*values: int) -> Callable[[ArrayLike], Mask]:
    """Make a test for one stance or task, or an array of them. Their order means nothing."""
    table = np.isin(np.arange(256), values)
    return cast(Callable[[ArrayLike], Mask], table.take)


is_in_world = _among(SKYDIVING, PARACHUTING, ON_FOOT, DOWNED)
"""To be seen and hit."""
is_dropping = _among(IN_PLANE, SKYDIVING, PARACHUTING)
has_landed = _among(ON_FOOT, DOWNED)
is_committed = _among(WINDING_UP, RECOVERING, THROWING, CLIMBING)
"""Of a task that gives way to no other."""

MEDKIT, BANDAGE, FRAG, SMOKE = range(4)
POUCHES = ("medkits", "bandages", "frags", "smokes")
"""The supplies that are carried, and the field that counts each."""

HEALTH_MAX = 100.0
ARMOUR_MAX = 100.0
FISTS = 0
"""The weapon number of an empty slot."""

BODY = np.dtype(
    [
        ("position", "<f4", 3),  # of the feet
        ("velocity", "<f4", 3),
        ("health", "<f4"),
        ("armour", "<f4"),
        ("wait_us", "<i4"),  # until the next shot, whichever weapon fires it
        ("yaw", "<u2"),
        ("pitch", "<i2"),
        ("kick", "<u2"),  # recoil, added to the pitch
        ("buttons", "<u2"),  # of the last command, to tell a press from a hold
        ("shots", "<u2"),  # fired so far; numbers the spread
        ("task_ticks", "<u2"),  # left of the task
        ("revive_ticks", "<u2"),  # spent so far reviving or being revived
        ("loaded", "<u2", WEAPON_SLOTS),
        ("reserve", "<u2", WEAPON_SLOTS),
        ("weapons", "u1", WEAPON_SLOTS),
        ("slot", "u1"),
        ("task", "u1"),
        ("medkits", "u1"),
        ("stance", "u1"),
        ("life", "u1"),  # changes with each spawn
        ("beat", "u1"),  # commands run, modulo 3: three ticks are a whole number of microseconds
        ("grounded", "?"),
        ("crouched", "?"),
        ("swimming", "?"),
        ("firing", "?"),
        ("launched", "?"),  # by a volume, and not yet landed
        ("tiers", "u1", WEAPON_SLOTS),
        ("armour_tier", "u1"),
        ("bandages", "u1"),
        ("frags", "u1"),
        ("smokes", "u1"),
        ("supply", "u1"),  # which one is being used, while HEALING or THROWING
        ("slide_ticks", "u1"),  # left of a slide and the rest after it
    ]
)
_RAW = np.dtype((np.void, BODY.itemsize))
_HEIGHTS_M = np.array([figure.STANDING_HEIGHT_M, figure.CROUCHING_HEIGHT_M])


def take(bodies: Records, rows: Ints) -> Records:
    """Copy rows out. As raw bytes, which numpy moves ten times faster than it does fields."""
    return bodies.view(_RAW).take(rows).view(BODY)


def put(bodies: Records, rows: Ints, values: Records) -> None:
    bodies.view(_RAW).put(rows, values.view(_RAW))


def copy_of(one: Records) -> Records:
    """Copy one body, or an array of one, into a new array. `copy` would go field by field."""
    return np.frombuffer(bytearray(one.tobytes()), BODY)


def is_present(bodies: Records) -> Mask:
    """Tell who is out in the world, to be seen and hit."""
    return is_in_world(bodies["stance"])


def heights_m(crouched: Mask) -> Floats:
    return _HEIGHTS_M.take(crouched, mode="clip")


def eyes(bodies: Records) -> Floats:
    """Locate the eyes of bodies, or of any records with `position` and `crouched`."""
    points: Floats = bodies["position"].astype(np.float64)
    points[..., 1] += heights_m(bodies["crouched"]) - figure.EYES_BELOW_TOP_M
    return points


def chests(bodies: Records) -> Floats:
    points: Floats = bodies["position"].astype(np.float64)
    points[..., 1] += heights_m(bodies["crouched"]) * 0.6
    return points


def in_hand(bodies: Records, field: str = "weapons") -> Records:
    """Pick the held slot's entry from `weapons`, `tiers`, `loaded` or `reserve`."""
    held: Records = bodies[field].take(held_cells(bodies))
    return held


def held_cells(bodies: Records) -> Ints:
    """Return the flat index of each body's held slot, in any of those four."""
    return np.arange(0, len(bodies) * WEAPON_SLOTS, WEAPON_SLOTS) + bodies["slot"].astype(np.intp)
