"""Where pellets fly: a public function of player and shot number, so clients can predict it."""

import math
from typing import NamedTuple

import numpy as np

from constrictor.arrays import Floats, Ints, Records
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import AIM, COSINE, SINE, TURN
from constrictor.vectors import Vector, moved, unit3

_64_BITS = 2**64 - 1


class Pellets(NamedTuple):
    rows: Ints
    """Which of the given bodies fired each."""
    starts: Floats
    directions: Floats
    weapons: Ints


def spread_rad(bodies: Records, armoury: Armoury) -> Floats:
    """Return the half-angle of each body's cone: wider on the move or in the air."""
    return np.array(_cones_rad(bodies, body.in_hand(bodies).tolist(), armoury))


def aim_pellets(bodies: Records, players: Ints, armoury: Armoury) -> Pellets:
    """Aim the pellets of the shot that each of these bodies has just fired. Few fire in a tick."""
    weapons = body.in_hand(bodies)
    held, rows = weapons.tolist(), []
    directions: list[float] = []
    columns = (bodies[field].tolist() for field in ("yaw", "pitch", "kick", "shots"))
    shots = zip(players.tolist(), held, _cones_rad(bodies, held, armoury), *columns, strict=True)
    for row, (player, weapon, cone_rad, yaw, pitch, kick, shot) in enumerate(shots):
        right = COSINE.item(yaw), 0.0, -SINE.item(yaw)
        up, forward = _facing(yaw, pitch + kick + TURN // 4), _facing(yaw, pitch + kick)
        for pellet in range(armoury.pellets.item(weapon)):
            distance, turn = divmod(_scramble(player, shot, pellet), TURN)
            across = -SINE.item(turn)
            sideways = moved((right[0] * across, 0.0, right[2] * across), up, -COSINE.item(turn))
            directions += unit3(*moved(forward, sideways, cone_rad * math.sqrt(distance / TURN)))
            rows.append(row)
    firers = np.array(rows, np.intp)
    starts = body.eyes(bodies).take(firers, axis=0)
    return Pellets(firers, starts, np.array(directions).reshape(-1, 3), weapons.take(firers))


def _cones_rad(bodies: Records, weapons: list[int], armoury: Armoury) -> list[float]:
    columns = (bodies[field].tolist() for field in ("velocity", "buttons", "grounded", "crouched"))
    cones = []
    for weapon, (x, _, z), buttons, grounded, crouched in zip(weapons, *columns, strict=True):
        hip_rad = armoury.spread_rad.item(weapon)
        still_rad = armoury.aimed_spread_rad.item(weapon) if buttons & AIM else hip_rad
        unsteady = 0.06 * math.sqrt(x * x + z * z) + 0.6 * (not grounded)
        cones.append(still_rad * (1 - 0.2 * crouched) + hip_rad * unsteady)
    return cones


def _facing(yaw: int, pitch: int) -> Vector:
    level = COSINE.item(pitch)
    return -SINE.item(yaw) * level, SINE.item(pitch), -COSINE.item(yaw) * level


def _scramble(player: int, shot: int, pellet: int) -> int:
    """Hash to 32 well-mixed bits."""
    bits = (player << 24 | pellet << 16 | shot) + 1
    for _ in range(2):
        bits = bits * 0x9E3779B97F4A7C15 & _64_BITS
        bits ^= bits >> 29
    return bits >> 32
