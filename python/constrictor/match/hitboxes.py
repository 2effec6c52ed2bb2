"""Where everyone has been, and what a ray strikes there: a ball for a head, a column for a body."""

from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import FLAT, Floats, Ints, Mask, Records, dot
from constrictor.command_line import PLAYERS_MAX
from constrictor.play import body
from constrictor.ticks import SECOND_US, TICKS_PER_SECOND, tick_at, tick_start_us

HISTORY_TICKS = 32
"""Longer than the longest rewind that the rules allow."""
_ABSENT = -1
_BOUNDING_RADIUS_M = 1.1


class Targets(NamedTuple):
    """Players as each of k attackers saw them: (k, players) and (k, players, 3)."""

    feet: Floats
    heights_m: Floats
    valid: Mask


class Strikes(NamedTuple):
    distance_m: Floats
    """Infinite where the ray strikes nobody."""
    column: Ints
    headshot: Mask


class History:
    def __init__(self) -> None:
        self._places = np.zeros((HISTORY_TICKS, PLAYERS_MAX, 4), np.float32)  # feet and height
        self._lives = np.full((HISTORY_TICKS, PLAYERS_MAX), _ABSENT, np.int16)

    def remember(self, tick: int, bodies: Records) -> None:
        frame = tick % HISTORY_TICKS
        self._places[frame, :, :3] = bodies["position"]
        self._places[frame, :, 3] = body.heights_m(bodies["crouched"])
        self._lives[frame] = np.where(body.is_present(bodies), bodies["life"].astype(int), _ABSENT)

    def rewind(self, tick: int, times_us: Ints, players: Ints) -> Targets:
        """Interpolate players to each time. One who has since died or respawned is not valid."""
        whole = tick_at(times_us)
        part = (times_us - tick_start_us(whole)) * TICKS_PER_SECOND
        before = np.minimum(np.maximum(whole, tick - HISTORY_TICKS + 1), tick) % HISTORY_TICKS
        after = np.where(whole < tick, (before + 1) % HISTORY_TICKS, before)
        places, lives = self._places[:, players], self._lives[:, players]
        earlier = places[before].astype(np.float64)
        between = earlier + (places[after] - earlier) * (part / SECOND_US)[:, None, None]
        valid = lives[before] == lives[tick % HISTORY_TICKS]
        return Targets(between[..., :3], between[..., 3], valid)


def strike(starts: Floats, directions: Floats, targets: Targets) -> Strikes:
    """Find the first valid target on each ray. Row k of `targets` goes with ray k."""
    offsets = targets.feet - starts[:, None]
    middles = offsets.copy()
    middles[..., 1] += figure.STANDING_HEIGHT_M / 2
    along = dot(middles, directions[:, None])
    near = dot(middles, middles) - along * along < _BOUNDING_RADIUS_M**2
    rays, columns = (near & targets.valid).nonzero()
    distances = np.full(targets.valid.shape, np.inf)
    heads = np.zeros(targets.valid.shape, bool)
    if len(rays):
        feet, heights_m = offsets[rays, columns], targets.heights_m[rays, columns]
        centres = feet.copy()
        centres[:, 1] += heights_m - figure.EYES_BELOW_TOP_M
        enter, leave = _cross_round(directions[rays], centres, figure.HEAD_RADIUS_M)
        head_m = _first_inside(enter, leave)
        torso_m = _cross_torso(directions[rays], feet, heights_m - 2 * figure.HEAD_RADIUS_M)
        distances[rays, columns] = np.minimum(head_m, torso_m)
        heads[rays, columns] = head_m <= torso_m
    first = distances.argmin(axis=1)
    every = np.arange(len(starts))
    return Strikes(distances[every, first], first, heads[every, first])


def _cross_round(directions: Floats, centres: Floats, radius_m: float) -> tuple[Floats, Floats]:
    """Return where rays from the origin enter and leave a ball; a miss leaves before it enters."""
    speed = np.maximum(dot(directions, directions), 1e-18)
    middle = dot(directions, centres) / speed
    square = middle * middle - (dot(centres, centres) - radius_m**2) / speed
    half = np.copysign(np.sqrt(np.abs(square)), square)
    return middle - half, middle + half


def _cross_torso(directions: Floats, feet: Floats, heights_m: Floats) -> Floats:
    enter, leave = _cross_round(directions * FLAT, feet * FLAT, figure.TORSO_RADIUS_M)
    climb = np.where(directions[:, 1] == 0, 1e-12, directions[:, 1])
    at_feet, at_neck = feet[:, 1] / climb, (feet[:, 1] + heights_m) / climb
    return _first_inside(
        np.maximum(enter, np.minimum(at_feet, at_neck)),
        np.minimum(leave, np.maximum(at_feet, at_neck)),
    )


def _first_inside(enter: Floats, leave: Floats) -> Floats:
    enter = np.maximum(enter, 0)
    return np.where(enter <= leave, enter, np.inf)
