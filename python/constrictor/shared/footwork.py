"""Slides and mantles. Both only set a velocity, so the mover's walls and floors still hold."""

import math

import numpy as np

from constrictor.config.rules import Movement
from constrictor.core.arrays import Records
from constrictor.core.ticks import TICK_S, ticks_in
from constrictor.core.vectors import Vector, moved
from constrictor.shared import body, body_size, traits
from constrictor.shared.body import Body
from constrictor.shared.commands import COSINE, JUMP, SINE, Command, ahead
from constrictor.world.queries import RayHits, World
from constrictor_kit.arrays import UP, Floats, Mask

SLIDE_REST_TICKS = 45
"""After a slide's time is up. Without it, tapping crouch would be faster than sprinting."""
CLIMB_M_PER_S = 4.0
_SLIDE_FROM_SHARE = 0.85
"""Of sprinting speed."""
_SLIDE_GRIP_SHARE = 0.2
_HANDS_M = body_size.RADIUS_M + 0.25
"""How near a wall must be."""
_GRIP_M = 0.08
"""How far past the wall's face its top is looked for."""
_OVER_M_PER_S, _OVER_TICKS = 2.8, 10
_ROOM_M = 0.05
_KNEE_M = body_size.STEP_M + _ROOM_M


def are_sliding(bodies: Records, rules: Movement, paces: Floats | float = 1.0) -> Mask:
    """Tell who looks to be sliding, of any records with `velocity`, `crouched` and `grounded`.

    `paces` are their traits' speeds.
    """
    speeds = np.hypot(bodies["velocity"][..., 0], bodies["velocity"][..., 2])
    is_fast = speeds > rules.crouch_m_per_s * 1.5 * paces
    sliding: Mask = bodies["crouched"] & bodies["grounded"] & is_fast
    return sliding


def start_slide(one: Body, rules: Movement) -> Vector:
    """Call when crouch is pressed. Return the velocity."""
    east, up, south = one.velocity
    speed, pace = math.sqrt(east * east + south * south), traits.factor(one.extra_speed)
    ready = one.grounded and one.stance == body.ON_FOOT and not one.slide_ticks and pace > 0
    least = float(rules.sprint_m_per_s) * _SLIDE_FROM_SHARE * pace
    if not (ready and rules.slide_s > 0 and speed >= least):
        return east, up, south
    boost = max(rules.slide_m_per_s * pace / speed, 1.0)
    one.slide_ticks = ticks_in(rules.slide_s) + SLIDE_REST_TICKS
    one.velocity = east * boost, up, south * boost
    return east * boost, up, south * boost


def slide(one: Body, steered: Vector, rules: Movement) -> Vector:
    """Count down a slide and its rest. Undo most of the steering, and slow by friction alone."""
    one.slide_ticks -= 1
    if not (one.slide_ticks >= SLIDE_REST_TICKS and one.crouched and one.grounded):
        one.slide_ticks = min(one.slide_ticks, SLIDE_REST_TICKS)
        return steered
    east, _, south = one.velocity
    friction = max(rules.slide_m_per_s - rules.crouch_m_per_s, 0.0) / rules.slide_s * TICK_S
    pace = traits.factor(one.extra_speed)
    speed = math.sqrt(east * east + south * south) - friction * pace
    # Whoever is slowed in mid-slide must not glide on at the old speed.
    if speed <= rules.crouch_m_per_s * pace or (
        speed > float(rules.slide_m_per_s) * pace and pace < 1
    ):
        return steered
    east += (steered[0] - east) * _SLIDE_GRIP_SHARE
    south += (steered[2] - south) * _SLIDE_GRIP_SHARE
    share = speed / math.sqrt(east * east + south * south)
    return east * share, steered[1], south * share


def is_reaching(one: Body, command: Command, rules: Movement) -> bool:
    """Tell whether a body in the air would take hold of a ledge. None can in a fall that hurts."""
    is_keen = one.velocity[1] > 0 or bool(command.buttons & JUMP)
    if not (is_keen and one.stance == body.ON_FOOT and command.forward > 0):
        return False
    fall_m_per_s = -one.velocity[1] / traits.cushion_of(one)
    can_hold = one.launched or fall_m_per_s <= float(rules.safe_landing_m_per_s)
    return can_hold and float(rules.mantle_m) > 0


def wall_probe(one: Body) -> tuple[Vector, Vector]:
    """Return the ray that feels for a wall ahead."""
    x, y, z = one.position
    knee = x, y + _KNEE_M, z
    return knee, moved(knee, (-SINE.item(one.yaw), 0.0, -COSINE.item(one.yaw)), _HANDS_M)


def start_mantle(
    one: Records, wall: RayHits, coast_m: float, world: World, rules: Movement
) -> None:
    """Climb the one wall that `wall_probe` met, if coasting upward would not clear its ledge."""
    if wall.normal[1] >= body_size.WALKABLE_NORMAL_Y or body.is_committed(one["task"]):
        return
    reach = ahead(one["yaw"]) * (wall.fraction * _HANDS_M + _GRIP_M)
    height_m = _ledge_m(one["position"].astype(float), reach, world, rules.mantle_m)
    if height_m > coast_m + body_size.STEP_M:
        ticks = math.ceil(height_m / (CLIMB_M_PER_S * TICK_S))
        one["task"], one["task_ticks"] = body.CLIMBING, ticks + _OVER_TICKS


def climb(one: Body, rise: float) -> Vector:
    """Count a climb down, and return its velocity, which presses toward the ledge."""
    one.task_ticks = max(one.task_ticks - 1, 0)
    if not one.task_ticks:
        one.task = body.IDLE
    rise = CLIMB_M_PER_S if one.task_ticks >= _OVER_TICKS else min(rise, 0.0)
    return -SINE.item(one.yaw) * _OVER_M_PER_S, rise, -COSINE.item(one.yaw) * _OVER_M_PER_S


def _ledge_m(feet: Floats, reach: Floats, world: World, mantle_m: float) -> float:
    """Return the height above the feet of a floor in reach that has room to stand on; else 0."""
    top = feet + UP * (mantle_m + _ROOM_M)
    starts, ends = np.array([top, top + reach]), np.array([top + reach, feet + reach])
    fractions, normals = world.cast_rays(starts, ends)
    if fractions[0] < 1 or normals[1, 1] < body_size.WALKABLE_NORMAL_Y:
        return 0.0
    height_m = float((mantle_m + _ROOM_M) * (1 - fractions[1]))
    centre = feet + reach + UP * (height_m + (body_size.STANDING_HEIGHT_M + body_size.STEP_M) / 2)
    capsule_m = np.array([body_size.STANDING_HEIGHT_M - body_size.STEP_M])
    is_free = world.touch_capsules(centre[None], capsule_m, body_size.RADIUS_M).depth_m[0] < _ROOM_M
    return height_m * bool(is_free)
