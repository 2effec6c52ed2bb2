"""Chooses where the dead return: far from the enemies' centre of mass, and out of their sight."""

from typing import NamedTuple, Protocol

import numpy as np

from constrictor_kit.arrays import UP, Floats, Ints, Mask, length
from constrictor_kit.geometry import Circle

OCCUPIED_M = 1.5
EYE_HEIGHT_M = 1.62
BODY_HEIGHT_M = 0.9


class Sight(Protocol):
    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        """Tell which of these (n, 3) lines meet no cover."""
        ...


class Surroundings(NamedTuple):
    world: Sight
    enemy_feet: Floats
    enemy_eyes: Floats
    occupied: Floats
    """Everyone's feet, friends' included."""
    zone: Circle | None
    sight_m: float
    heights_m: tuple[float, float] = (EYE_HEIGHT_M, BODY_HEIGHT_M)
    """Of the head and the body of whoever spawns."""


class Shortlist(NamedTuple):
    rows: Ints
    """The points to draw among. Empty if none can be used."""
    seen: bool


class SpawnChoice(NamedTuple):
    row: int
    """Of the points that were offered."""
    position: Floats
    seen: bool


def sight_lines(position: Floats, around: Surroundings) -> tuple[Floats, Floats]:
    """Return the lines from each enemy in range, nearest first, to a head and a body there."""
    distances_m = length(around.enemy_feet - position)
    nearest_first = np.argsort(distances_m, kind="stable")
    eyes = around.enemy_eyes[nearest_first[distances_m[nearest_first] <= around.sight_m]]
    ends = position + UP * np.array(around.heights_m)[:, None]
    return np.repeat(eyes, 2, axis=0), np.tile(ends, (len(eyes), 1))


def is_seen(position: Floats, around: Surroundings) -> bool:
    """Tell whether any enemy in range has a clear ray to the head or body of someone there."""
    starts, ends = sight_lines(position, around)
    return any(  # A few at a time: one clear ray settles it.
        around.world.are_clear(starts[first : first + 8], ends[first : first + 8]).any()
        for first in range(0, len(starts), 8)
    )


def usable(points: Floats, around: Surroundings, enemy_distance_m: float) -> Mask:
    free = _nearest_m(points, around.occupied) > OCCUPIED_M
    free &= _nearest_m(points, around.enemy_feet) >= enemy_distance_m
    return free & around.zone.contains(points) if around.zone else free


def shortlist(
    points: Floats, around: Surroundings, enemy_distance_m: float, choices: int
) -> Shortlist:
    """Find the farthest hidden points; with none hidden, the one farthest from any enemy."""
    rows = usable(points, around, enemy_distance_m).nonzero()[0]
    if not len(rows) or not len(around.enemy_feet):
        return Shortlist(rows, seen=False)
    centre_of_mass = around.enemy_feet.mean(axis=0)
    hidden = []
    for row in rows[np.argsort(-length(points[rows] - centre_of_mass), kind="stable")]:
        if not is_seen(points[row], around):
            hidden.append(row)
            if len(hidden) >= choices:
                break
    if hidden:
        return Shortlist(np.array(hidden), seen=False)
    return Shortlist(rows[[_nearest_m(points[rows], around.enemy_feet).argmax()]], seen=True)


def choose(
    points: Floats,
    around: Surroundings,
    enemy_distance_m: float,
    choices: int,
    random: np.random.Generator,
) -> SpawnChoice | None:
    """Draw among the farthest hidden points; else take the safest seen one; else return None."""
    best = shortlist(points, around, enemy_distance_m, choices)
    row = draw(best, random)
    return None if row is None else SpawnChoice(row, points[row], best.seen)


def draw(best: Shortlist, random: np.random.Generator) -> int | None:
    if not len(best.rows):
        return None
    return int(best.rows[0 if best.seen else random.integers(len(best.rows))])


def verdicts(points: Floats, around: Surroundings, enemy_distance_m: float) -> list[str]:
    """Call each point "hidden", "seen" or "ruled_out"."""
    return [
        ("seen" if is_seen(point, around) else "hidden") if is_free else "ruled_out"
        for point, is_free in zip(points, usable(points, around, enemy_distance_m), strict=True)
    ]


def _nearest_m(points: Floats, others: Floats) -> Floats:
    x, y, z = (np.square(points[:, axis, None] - others[:, axis]) for axis in range(3))
    nearest: Floats = np.sqrt((x + y + z).min(axis=1, initial=np.inf))
    return nearest
