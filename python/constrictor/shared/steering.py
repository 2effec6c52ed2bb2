"""What a command and gravity make of a body's velocity, before the mover meets the map."""

import math

from constrictor.config.rules import Movement
from constrictor.core.ticks import TICK_S
from constrictor.core.vectors import Vector
from constrictor.shared import body, footwork, traits
from constrictor.shared.body import Body
from constrictor.shared.commands import (
    AIM,
    COSINE,
    CROUCH,
    FIRE,
    JUMP,
    SINE,
    SPRINT,
    STICK_MAX,
    TURN,
    Command,
)

GRAVITY_M_PER_S2 = 20.0
GROUND_GRIP_M_PER_S2 = 45.0
AIR_GRIP_M_PER_S2 = 9.0
FALL_MAX_M_PER_S = 45.0
CRAWL_M_PER_S = 1.2
CAREFUL_SHARE = 0.65
"""Of walking speed, while aiming or healing."""
SKYDIVE_M_PER_S = 19.0
SKYDIVE_SINK_M_PER_S = 22.0
PARACHUTE_M_PER_S = 11.0
PARACHUTE_SINK_M_PER_S = 6.5
SKY_BRAKE_M_PER_S2 = 45.0


def is_supported(one: Body) -> bool:
    return one.grounded or one.swimming


def gravity_m_per_s2(extra_percent: int) -> float:
    return GRAVITY_M_PER_S2 * traits.factor(extra_percent)


def velocity_after(one: Body, command: Command, rules: Movement) -> Vector:
    pressed = command.buttons & ~one.buttons
    velocity = footwork.start_slide(one, rules) if pressed & CROUCH else one.velocity
    velocity = _steer(velocity, command, _top_speed(one, command, rules), is_supported(one))
    if one.slide_ticks:
        velocity = footwork.slide(one, velocity, rules)
    rise = max(velocity[1] - gravity_m_per_s2(one.extra_gravity) * TICK_S, -FALL_MAX_M_PER_S)
    if one.stance in body.DROPPING:
        rise = max(rise, _braked(velocity[1], one, command))
    elif pressed & JUMP and is_supported(one) and one.stance == body.ON_FOOT:
        rise = rules.jump_m_per_s * traits.factor(one.extra_jump)
    return velocity[0], rise, velocity[2]


def _top_speed(one: Body, command: Command, rules: Movement) -> float:
    if one.stance in body.LANDED:
        return _usual_speed(one, command, rules) * traits.factor(one.extra_speed)
    return SKYDIVE_M_PER_S if one.stance == body.SKYDIVING else PARACHUTE_M_PER_S


def _usual_speed(one: Body, command: Command, rules: Movement) -> float:
    if one.stance == body.DOWNED:
        return CRAWL_M_PER_S
    if one.swimming:
        return rules.swim_m_per_s
    if one.crouched:
        return rules.crouch_m_per_s
    if command.buttons & AIM or one.task == body.HEALING:
        return rules.walk_m_per_s * CAREFUL_SHARE
    if command.buttons & (SPRINT | FIRE) == SPRINT and command.forward > 0:
        return rules.sprint_m_per_s
    return rules.walk_m_per_s


def _steer(velocity: Vector, command: Command, top_speed: float, has_footing: bool) -> Vector:
    """Bring the level part of a velocity toward the stick's, as far as grip allows."""
    sine, cosine = SINE.item(command.yaw), COSINE.item(command.yaw)
    right, back = float(command.right), -float(command.forward)
    east, south = cosine * right + sine * back, cosine * back - sine * right
    scale = top_speed / max(math.sqrt(east * east + south * south), float(STICK_MAX))
    east, south = east * scale - velocity[0], south * scale - velocity[2]
    grip = (GROUND_GRIP_M_PER_S2 if has_footing else AIR_GRIP_M_PER_S2) * TICK_S
    share = grip / max(math.sqrt(east * east + south * south), grip)
    return velocity[0] + east * share, velocity[1], velocity[2] + south * share


def _braked(rise: float, one: Body, command: Command) -> float:
    """Return the vertical speed that the air holds a flier to."""
    dive = max(command.pitch / (-TURN / 4), 0.0) if command.forward > 0 else 0.0
    sink = SKYDIVE_SINK_M_PER_S if one.stance == body.SKYDIVING else PARACHUTE_SINK_M_PER_S
    return min(rise + SKY_BRAKE_M_PER_S2 * TICK_S, -sink * (1 + dive))
