"""Where everyone has been, and what a ray strikes there: a ball for a head, a column for a body."""

from typing import NamedTuple

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import TICKS_PER_SECOND, tick_at, tick_start_us
from constrictor.core.vectors import Vector, moved
from constrictor.loops import loop
from constrictor.shared import body, body_size
from constrictor.shared.body import Body
from constrictor_kit.arrays import Floats, dot
from constrictor_kit.ray_shapes import cross_ball, cross_column, first_inside
from constrictor_kit.rows import Span
from constrictor_kit.timed import SECOND_US

HISTORY_TICKS = 32
"""Longer than the longest rewind that the rules allow."""
_EVERYONE = np.arange(PLAYERS_MAX)
_BOUNDING_RADIUS_M = 1.1
_NEAR_M = body_size.TORSO_RADIUS_M + 0.05
"""With room for rounding."""
_HEIGHTS_M = tuple(body.heights_m(np.array([False, True])).astype(np.float32).tolist())
"""In single precision, like positions. Recorded matches depend on the last bit."""


class Moment(NamedTuple):
    """A time in the history: `share` of the way from one of its frames to another."""

    before: int
    after: int
    share: float


class PoseHistory:
    def __init__(self) -> None:
        self._bodies = np.zeros((HISTORY_TICKS, PLAYERS_MAX), body.BODY)
        self._tick = 0

    def remember(self, tick: int, bodies: Records) -> None:
        self._tick = tick
        body.put(self._bodies[tick % HISTORY_TICKS], _EVERYONE[: len(bodies)], bodies)

    def moment(self, time_us: int) -> Moment:
        whole, newest = tick_at(time_us), self._tick
        share = (time_us - tick_start_us(whole)) * TICKS_PER_SECOND / SECOND_US
        before = min(max(whole, newest - HISTORY_TICKS + 1), newest) % HISTORY_TICKS
        return Moment(before, (before + (whole < newest)) % HISTORY_TICKS, share)

    def near(self, starts: Floats, ends: Floats, moments: list[Moment]) -> list[tuple[int, int]]:
        """List each (line, player) where, on the map and at its moment, the line touches them."""
        return _near(self._bodies, starts, ends, tuple(moments), _NEAR_M)

    def around(self, place: Floats, reach_m: float, moment: Moment) -> list[int]:
        """List the players who, on the map, are within reach."""
        found = _near(self._bodies, place, place, (moment,), reach_m + _NEAR_M)
        return [player for _, player in found]

    def pose(self, player: int, moment: Moment) -> tuple[Vector, float] | None:
        """Return a player's feet and height. One who has since died or respawned has none."""
        return _pose(self._bodies, player, *moment, self._tick % HISTORY_TICKS)


@loop
def _pose(
    frames: Span[Body], player: int, before: int, after: int, share: float, now: int
) -> tuple[Vector, float] | None:
    first, last = frames[before * PLAYERS_MAX + player], frames[after * PLAYERS_MAX + player]
    latest = frames[now * PLAYERS_MAX + player]
    if not (
        first.stance in body.IN_WORLD
        and latest.stance in body.IN_WORLD
        and first.life == latest.life
    ):
        return None
    low_m, high_m = _HEIGHTS_M[first.crouched], _HEIGHTS_M[last.crouched]
    feet = moved(first.position, moved(last.position, first.position, -1.0), share)
    return feet, low_m + (high_m - low_m) * share


@loop
def _near(
    frames: Span[Body],
    starts: Span[Vector],
    ends: Span[Vector],
    moments: tuple[Moment, ...],
    reach_m: float,
) -> list[tuple[int, int]]:
    found = []
    for line in range(len(starts)):
        start, end, moment = starts[line], ends[line], moments[line]
        before, after, share = moment.before * PLAYERS_MAX, moment.after * PLAYERS_MAX, moment.share
        east, south = end[0] - start[0], end[2] - start[2]
        inverse = 1 / max(east * east + south * south, 1e-18)
        for player in range(PLAYERS_MAX):
            if frames[before + player].stance in body.IN_WORLD:
                first, last = frames[before + player].position, frames[after + player].position
                x = first[0] + (last[0] - first[0]) * share - start[0]
                z = first[2] + (last[2] - first[2]) * share - start[2]
                along = min(max((x * east + z * south) * inverse, 0.0), 1.0)
                x, z = x - east * along, z - south * along
                if x * x + z * z < reach_m * reach_m:
                    found.append((line, player))
    return found


def first_strikes_m(starts: Floats, directions: Floats, players: Records) -> Floats:
    """Return how far off each ray first meets one of these players, or infinity."""
    feet, heights_m = players["position"], body.heights_m(players["crouched"])
    middles = feet - starts[:, None]
    middles[..., 1] += body_size.STANDING_HEIGHT_M / 2
    along = dot(middles, directions[:, None])
    near = dot(middles, middles) - along * along < _BOUNDING_RADIUS_M**2
    first_m = np.full(len(starts), np.inf)
    for ray, row in zip(*near.nonzero(), strict=True):
        pose = feet[row].tolist(), float(heights_m[row])
        distance_m, _ = strike_one(starts[ray].tolist(), directions[ray].tolist(), *pose)
        first_m[ray] = min(first_m[ray], distance_m)
    return first_m


def strike_one(
    start: Vector, direction: Vector, feet: Vector, height_m: float
) -> tuple[float, bool]:
    """Return how far off a ray meets one player, or infinity, and whether it is at the head."""
    x, y, z = feet[0] - start[0], feet[1] - start[1], feet[2] - start[2]
    head = x, y + (height_m - body_size.EYES_BELOW_TOP_M), z
    head_m = first_inside(cross_ball(direction, head, body_size.HEAD_RADIUS_M))
    neck_m = height_m - 2 * body_size.HEAD_RADIUS_M
    torso_m = first_inside(cross_column(direction, (x, y, z), body_size.TORSO_RADIUS_M, neck_m))
    return min(head_m, torso_m), head_m <= torso_m
