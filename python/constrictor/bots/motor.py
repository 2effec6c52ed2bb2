"""Turns every bot's standing orders into this tick's Command, with a hand's speed and lag."""

import math
from collections.abc import Sequence

import numpy as np

from constrictor.bots.skill import Skill
from constrictor.config.rules import WEAPON_SLOTS
from constrictor.core.arrays import Records
from constrictor.core.ticks import TICK_S
from constrictor.core.vectors import Vector, moved, unit3
from constrictor.loops import loop
from constrictor.loops.rows import dtype_of
from constrictor.shared import body
from constrictor.shared.body import Body
from constrictor.shared.commands import (
    COMMAND,
    COSINE,
    FIRE,
    MELEE,
    PITCH_MAX,
    SINE,
    STICK_MAX,
    TURN,
    UNITS_PER_RADIAN,
    Command,
)
from constrictor_kit.arrays import Floats, Mask
from constrictor_kit.rows import Row, Span

NO_ENEMY = -1
NEVER_FIRES = 1 << 60
STANDS, ON_PATH, STRAIGHT, BY_STICK = range(4)
"""What a bot's legs go by."""
_ARRIVED_M = 0.3
_EASE = 0.3
"""The share of the remaining angle that a hand covers in a tick."""
_EASE_LAG_S = TICK_S / _EASE
_STEADY_LAG_SHARE = 0.25
"""Of the tracking lag: what is left of it against a target that keeps its course."""
_CLOSE_ENOUGH_M, _CLOSE_ENOUGH_RAD = 0.4, 0.015
_CLIMB_ALLOWED_M = 0.6
"""When recoil has lifted the muzzle this far off the target, the burst ends."""
_PI, _TAU = math.pi, math.tau


class Orders(Row):
    """These stand until a bot next acts."""

    held: int
    pressed: int
    slot: int
    fire_from_tick: int
    has_look: bool
    look_at: Vector
    enemy: int
    aim_height: float
    lead_s: float
    yaw_error_rad: float
    pitch_error_rad: float


class Legs(Row):
    gait: int
    goal: Vector
    """The next waypoint. For the stick, (right, 0, forward)."""


class _Hand(Row):
    player: int
    turn_rad: float
    """In a tick."""
    lag_s: float
    recoil_control: float
    yaw_rad: float
    pitch_rad: float
    enemy: int
    expected: Vector
    """The enemy's velocity, as far as it has sunk in."""
    has_sight: bool
    distance_m: float
    trigger: int
    pressed: int
    """On the last tick. A button must come up between two presses."""


AT_EASE = 0, 0, 0, NEVER_FIRES, False, (0.0, 0.0, 0.0), NO_ENEMY, 0.0, 0.0, 0.0, 0.0
STANDING = STANDS, (0.0, 0.0, 0.0)


class Motor:
    def __init__(self, players: Sequence[int]) -> None:
        count = len(players)
        self.orders = np.array([AT_EASE] * count, dtype_of(Orders))
        self.legs = np.zeros(count, dtype_of(Legs))
        self.ways: Floats = np.zeros((count, 3))
        """The level unit vector that each walks by, or zero."""
        self._hands = np.zeros(count, dtype_of(_Hand))
        self._hands["player"] = players
        self._rises, self._runs, self._angles_rad = np.zeros((3, 2 * count))
        """Yaw and pitch, for each in turn."""

    def set_skill(self, row: int, skill: Skill, turn_max_deg_per_s: float) -> None:
        hand = self._hands[row]
        hand["turn_rad"] = math.radians(min(skill.turn_deg_per_s, turn_max_deg_per_s)) * TICK_S
        hand["lag_s"], hand["recoil_control"] = skill.tracking_lag_s, skill.recoil_control

    def find_ways(self, bodies: Records) -> list[int]:
        """Set `ways`, and return the rows that have reached a corner of their paths."""
        return _find_ways(self._hands, self.legs, bodies, self.ways)

    def commands(self, bodies: Records, sees: Mask, tick: int) -> Records:
        hands, orders, rises, runs = self._hands, self.orders, self._rises, self._runs
        _find_lines(hands, orders, bodies, sees, len(sees), self.ways, rises, runs)
        _turn(hands, orders, bodies, np.arctan2(rises, runs, self._angles_rad), tick)
        commands = np.zeros(len(hands), COMMAND)
        _write(hands, orders, self.legs, self.ways, SINE, COSINE, commands)
        return commands


@loop
def _find_ways(
    hands: Span[_Hand], legs: Span[Legs], bodies: Span[Body], ways: Span[Vector]
) -> list[int]:
    arrived = []
    for row in range(len(hands)):
        leg, one = legs[row], bodies[hands[row].player]
        east, south = leg.goal[0] - one.position[0], leg.goal[2] - one.position[2]
        gap_m = math.sqrt(east * east + south * south)
        ways[row] = 0.0, 0.0, 0.0
        if one.launched:  # Steering against a pad's throw would end short of where it leads.
            ways[row] = unit3(one.velocity[0], 0.0, one.velocity[2])
        elif leg.gait == ON_PATH and gap_m < _ARRIVED_M:
            arrived.append(row)
        elif (leg.gait == ON_PATH or leg.gait == STRAIGHT) and gap_m >= _ARRIVED_M / 2:
            ways[row] = east / gap_m, 0.0, south / gap_m
    return arrived


@loop
def _find_lines(
    hands: Span[_Hand],
    orders: Span[Orders],
    bodies: Span[Body],
    sees: Span[bool],
    slots: int,
    ways: Span[Vector],
    rises: Span[float],
    runs: Span[float],
) -> None:
    """Write the tangents of the angles that each would like to look along."""
    for row in range(len(hands)):
        hand, order = hands[row], orders[row]
        eyes, line = body.eyes_of(bodies[hand.player]), ways[row]
        if order.enemy != hand.enemy:
            hand.enemy, hand.expected = order.enemy, (0.0, 0.0, 0.0)
        hand.has_sight = order.enemy != NO_ENEMY and sees[hand.player * slots + order.enemy]
        if hand.has_sight:
            line = _less(_perceive(hand, order, bodies[order.enemy]), eyes)
        elif order.enemy != NO_ENEMY:  # One who has just vanished is not followed.
            line = 0.0, 0.0, 0.0
        elif order.has_look:
            line = _less(order.look_at, eyes)
        x, y, z = line
        level_m = math.sqrt(x * x + z * z)
        hand.distance_m = math.sqrt(level_m * level_m + y * y)
        rises[2 * row], runs[2 * row], rises[2 * row + 1], runs[2 * row + 1] = -x, -z, y, level_m


def _less(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _perceive(hand: _Hand, order: Orders, foe: Body) -> Vector:
    """Place a target where it seems to be: a change of course takes a while to sink in."""
    expected, surprise = hand.expected, _less(foe.velocity, hand.expected)
    hand.expected = moved(expected, surprise, TICK_S / (hand.lag_s + TICK_S))
    ahead_s = _EASE_LAG_S - hand.lag_s * _STEADY_LAG_SHARE + order.lead_s
    x, y, z = moved(moved(foe.position, surprise, -hand.lag_s), expected, ahead_s)
    return x, y + body.height_m(foe) * order.aim_height, z


@loop
def _turn(
    hands: Span[_Hand], orders: Span[Orders], bodies: Span[Body], angles_rad: Span[float], tick: int
) -> None:
    """Turn each head, and press the trigger of those who believe that they are on target."""
    for row in range(len(hands)):
        hand, order = hands[row], orders[row]
        one, yaw, pitch = bodies[hand.player], angles_rad[2 * row], angles_rad[2 * row + 1]
        kick_rad, is_firing = one.kick / UNITS_PER_RADIAN, order.fire_from_tick <= tick
        if hand.has_sight:
            yaw, pitch = yaw + order.yaw_error_rad, pitch + order.pitch_error_rad
        if hand.has_sight or (is_firing and order.has_look):
            pitch -= kick_rad * hand.recoil_control
        yaw_gap = _wrapped(yaw - hand.yaw_rad) if hand.distance_m > 0 else 0.0
        pitch_gap = pitch - hand.pitch_rad
        gap = math.sqrt(yaw_gap * yaw_gap + pitch_gap * pitch_gap)
        share = min(hand.turn_rad / max(gap, 1e-9), _EASE)
        hand.yaw_rad = _wrapped(hand.yaw_rad + yaw_gap * share)
        hand.pitch_rad += pitch_gap * share
        if hand.has_sight or order.has_look:
            is_firing = is_firing and (gap - _CLOSE_ENOUGH_RAD) * hand.distance_m < _CLOSE_ENOUGH_M
            climb_m = kick_rad * (1 - hand.recoil_control) * hand.distance_m
            is_firing = is_firing and climb_m < _CLIMB_ALLOWED_M
        elif order.enemy != NO_ENEMY:
            is_firing = False
        hand.trigger = (FIRE if _has_rounds(one) else MELEE) if is_firing else 0


def _wrapped(angle_rad: float) -> float:
    return angle_rad - math.floor((angle_rad + _PI) / _TAU) * _TAU


def _has_rounds(one: Body) -> bool:
    rounds = 0
    for slot in range(WEAPON_SLOTS):
        rounds += one.loaded[slot] + one.reserve[slot]
    return rounds > 0


@loop
def _write(
    hands: Span[_Hand],
    orders: Span[Orders],
    legs: Span[Legs],
    ways: Span[Vector],
    sine: Span[float],
    cosine: Span[float],
    commands: Span[Command],
) -> None:
    for row in range(len(hands)):
        hand, order, command = hands[row], orders[row], commands[row]
        yaw = round(hand.yaw_rad * UNITS_PER_RADIAN) % TURN
        command.yaw = yaw
        command.pitch = max(-PITCH_MAX, min(round(hand.pitch_rad * UNITS_PER_RADIAN), PITCH_MAX))
        east, _, south = ways[row]
        right, forward = (
            east * cosine[yaw] - south * sine[yaw],
            -east * sine[yaw] - south * cosine[yaw],
        )
        if legs[row].gait == BY_STICK:
            right, _, forward = legs[row].goal
        command.right, command.forward = int(right * STICK_MAX), int(forward * STICK_MAX)
        hand.pressed = order.pressed & ~hand.pressed
        command.buttons, command.slot = order.held | hand.pressed | hand.trigger, order.slot
        order.pressed, order.slot = 0, 0
