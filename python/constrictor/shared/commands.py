"""A Command: one tick of a player's intent, quantised so that every computer reads it alike."""

import math
from typing import NamedTuple

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.structs import struct_of
from constrictor.loops.rows import I8, I16, U8, U16, dtype_of
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.rows import Row


class Command(Row):
    buttons: U16
    right: I8  # -127 to 127, like a stick
    forward: I8
    yaw: U16  # in TURN units; 0 faces north (-z), and it grows to the left
    pitch: I16  # in TURN units; up is positive
    slot: U8  # the weapon slot to take up, from 1; 0 keeps the one in hand
    view_ms: U16  # low bits of the server time at which the sender saw the others


COMMAND = dtype_of(Command)
COMMAND_STRUCT = struct_of(COMMAND)
"""The same layout, for one Command at a time."""

FIRE, AIM, JUMP, SPRINT, CROUCH, RELOAD, USE, DROP, MELEE, HEAL = (1 << bit for bit in range(10))
BANDAGE, FRAG, SMOKE = (1 << bit for bit in range(10, 13))
ALL_BUTTONS = (1 << 13) - 1

TURN = 1 << 16
PITCH_MAX = TURN * 89 // 360
STICK_MAX = 127
UNITS_PER_RADIAN = TURN / math.tau

# Rounded to single precision, so that the last bit of a maths library's sine cannot matter.
SINE = np.sin(np.arange(TURN) / UNITS_PER_RADIAN).astype(np.float32).astype(np.float64)
COSINE = np.roll(SINE, -TURN // 4)
_AHEAD = np.stack([-SINE, np.zeros(TURN), -COSINE], axis=1)
_RIGHT = np.stack([COSINE, np.zeros(TURN), -SINE], axis=1)


class Intent(NamedTuple):
    """What the controls say now, before it is quantised."""

    buttons: int = 0
    right: float = 0.0
    forward: float = 0.0
    yaw_rad: float = 0.0
    pitch_rad: float = 0.0
    slot: int = 0

    def command(self) -> Records:
        right, forward = (round(STICK_MAX * max(-1, min(1, v))) for v in (self.right, self.forward))
        yaw = round(self.yaw_rad * UNITS_PER_RADIAN) % TURN
        pitch = max(-PITCH_MAX, min(PITCH_MAX, round(self.pitch_rad * UNITS_PER_RADIAN)))
        packed = COMMAND_STRUCT.pack(self.buttons, right, forward, yaw, pitch, self.slot, 0)
        return np.frombuffer(bytearray(packed), COMMAND)


def ahead(yaw: Ints) -> Floats:
    """Return the level unit vectors that these yaws face."""
    return _AHEAD.take(yaw, axis=0)


def rightward(yaw: Ints) -> Floats:
    return _RIGHT.take(yaw, axis=0)


def facing(yaw: Ints, pitch: Ints) -> Floats:
    """Return the unit vectors that these angles look along."""
    directions = ahead(yaw) * COSINE.take(pitch)[..., None]
    directions[..., 1] = SINE.take(pitch)
    return directions


def angles_of(directions: Floats) -> tuple[Floats, Floats]:
    """Return the yaw and pitch, in radians, that look along each direction."""
    x, y, z = directions[..., 0], directions[..., 1], directions[..., 2]
    return np.arctan2(-x, -z), np.arctan2(y, np.hypot(x, z))
