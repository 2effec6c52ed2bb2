"""Slides and mantles. Both only set a velocity, so the mover's walls and floors still hold.

Few bodies do either on any one tick, so they are treated one at a time.
"""

import math

import numpy as np

from constrictor import figure
from constrictor.arrays import UP, Floats, Ints, Mask, Records
from constrictor.rules import Movement
from constrictor.shared import body
from constrictor.shared.commands import JUMP, ahead
from constrictor.ticks import TICK_S, ticks_in
from constrictor.world import World

SLIDE_REST_TICKS = 45
"""After a slide's time is up. Without it, tapping crouch would be faster than sprinting."""
CLIMB_M_PER_S = 4.0
_SLIDE_FROM_SHARE = 0.85
"""Of sprinting speed."""
_SLIDE_GRIP_SHARE = 0.2
_HANDS_M = figure.RADIUS_M + 0.25
"""How near a wall must be."""
_GRIP_M = 0.08
"""How far past the wall's face its top is looked for."""
_OVER_M_PER_S, _OVER_TICKS = 2.8, 10
_ROOM_M = 0.05
_KNEE = UP * (figure.STEP_M + _ROOM_M)


def are_sliding(bodies: Records, rules: Movement) -> Mask:
    """Tell who looks to be sliding, of any records with `velocity`, `crouched` and `grounded`."""
    speeds = np.hypot(bodies["velocity"][..., 0], bodies["velocity"][..., 2])
    sliding: Mask = bodies["crouched"] & bodies["grounded"] & (speeds > rules.crouch_m_per_s * 1.5)
    return sliding


def start_slide(one: Records, velocity: Floats, rules: Movement) -> None:
    """Call when crouch is pressed."""
    speed = math.sqrt(velocity[0] * velocity[0] + velocity[2] * velocity[2])
    ready = one["grounded"] and one["stance"] == body.ON_FOOT and not one["slide_ticks"]
    if ready and rules.slide_s and speed >= rules.sprint_m_per_s * _SLIDE_FROM_SHARE:
        velocity[::2] *= max(rules.slide_m_per_s / speed, 1)
        one["slide_ticks"] = ticks_in(rules.slide_s) + SLIDE_REST_TICKS


def slide(bodies: Records, rows: list[int], velocities: Floats, rules: Movement) -> None:
    """Count down these rows' slides, and the rests after them."""
    ticks = bodies["slide_ticks"]
    for row in rows:
        left = ticks.item(row) - 1
        if (
            left >= SLIDE_REST_TICKS
            and bodies["crouched"].item(row)
            and bodies["grounded"].item(row)
        ):
            _skid(bodies["velocity"][row].tolist(), velocities[row], rules)
        else:
            left = min(left, SLIDE_REST_TICKS)
        ticks[row] = left


def _skid(before: list[float], velocity: Floats, rules: Movement) -> None:
    """Undo most of this tick's steering, and lose speed to friction alone."""
    east, _, south = before
    friction = max(rules.slide_m_per_s - rules.crouch_m_per_s, 0) / rules.slide_s * TICK_S
    if (speed := math.sqrt(east * east + south * south) - friction) > rules.crouch_m_per_s:
        east += (velocity[0] - east) * _SLIDE_GRIP_SHARE
        south += (velocity[2] - south) * _SLIDE_GRIP_SHARE
        share = speed / math.sqrt(east * east + south * south)
        velocity[::2] = east * share, south * share


def start_mantles(
    bodies: Records,
    rows: list[int],
    buttons: Ints,
    rise: Floats,
    gravity_m_per_s2: float,
    world: World,
    rules: Movement,
) -> None:
    """Set climbing whichever of these airborne rows face a ledge that they would not clear."""
    velocities = bodies["velocity"]
    rows = [row for row in rows if velocities.item(row, 1) > 0 or buttons.item(row) & JUMP]
    if not rows:
        return
    knees = bodies["position"].take(rows, axis=0) + _KNEE
    ways = ahead(bodies["yaw"].take(rows))
    walls = world.cast_rays(knees, knees + ways * _HANDS_M)
    for at in (walls.fraction < 1).nonzero()[0].tolist():
        one = bodies[rows[at]]
        if walls.normal[at, 1] >= figure.WALKABLE_NORMAL_Y or body.is_committed(one["task"]):
            continue
        reach = ways[at] * (walls.fraction[at] * _HANDS_M + _GRIP_M)
        height_m = _ledge_m(one["position"].astype(float), reach, world, rules.mantle_m)
        coast_m = max(rise.item(rows[at]), 0) ** 2 / (2 * gravity_m_per_s2)
        if height_m > coast_m + figure.STEP_M:
            ticks = math.ceil(height_m / (CLIMB_M_PER_S * TICK_S))
            one["task"], one["task_ticks"] = body.CLIMBING, ticks + _OVER_TICKS


def climb(one: Records, velocity: Floats, rise: float) -> float:
    """Press toward the ledge, and return the vertical speed."""
    velocity[::2] = ahead(one["yaw"])[::2] * _OVER_M_PER_S
    one["task_ticks"] = max(int(one["task_ticks"]) - 1, 0)
    if not one["task_ticks"]:
        one["task"] = body.IDLE
    return CLIMB_M_PER_S if one["task_ticks"] >= _OVER_TICKS else min(rise, 0.0)


def _ledge_m(feet: Floats, reach: Floats, world: World, mantle_m: float) -> float:
    """Return the height above the feet of a floor in reach that has room to stand on; else 0."""
    top = feet + UP * (mantle_m + _ROOM_M)
    starts, ends = np.array([top, top + reach]), np.array([top + reach, feet + reach])
    fractions, normals = world.cast_rays(starts, ends)
    if fractions[0] < 1 or normals[1, 1] < figure.WALKABLE_NORMAL_Y:
        return 0.0
    height_m = float((mantle_m + _ROOM_M) * (1 - fractions[1]))
    centre = feet + reach + UP * (height_m + (figure.STANDING_HEIGHT_M + figure.STEP_M) / 2)
    capsule_m = np.array([figure.STANDING_HEIGHT_M - figure.STEP_M])
    is_free = world.touch_capsules(centre[None], capsule_m, figure.RADIUS_M).depth_m[0] < _ROOM_M
    return height_m * bool(is_free)
