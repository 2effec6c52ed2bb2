"""Where pellets fly: a public function of player and shot number, so clients can predict it."""

import math
from typing import NamedTuple

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.vectors import Vector, moved, unit3
from constrictor.loops import loop
from constrictor.loops.rows import U64
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.body import Body
from constrictor.shared.commands import AIM, COSINE, SINE, TURN
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.rows import Span

_64_BITS = 2**64 - 1


class Pellets(NamedTuple):
    rows: Ints
    """Which of the given bodies fired each."""
    starts: Floats
    directions: Floats
    weapons: Ints


@loop
def spread_rad(bodies: Span[Body], armoury: Armoury) -> float:
    """Return the half-angle of the first body's cone: wider on the move or in the air."""
    return _cone_rad(bodies[0], armoury)


def aim_pellets(bodies: Records, players: Ints, armoury: Armoury) -> Pellets:
    """Aim the pellets of the shot that each of these bodies has just fired."""
    count = _count_pellets(bodies, armoury.pellets)
    rows, weapons = np.empty(count, np.intp), np.empty(count, np.intp)
    pellets = Pellets(rows, np.empty((count, 3)), np.empty((count, 3)), weapons)
    _aim(bodies, players, armoury, *pellets)
    return pellets


@loop
def _count_pellets(bodies: Span[Body], by_weapon: Span[int]) -> int:
    count = 0
    for row in range(len(bodies)):
        count += by_weapon[bodies[row].weapons[bodies[row].slot]]
    return count


@loop
def _aim(
    bodies: Span[Body],
    players: Span[int],
    armoury: Armoury,
    rows: Span[int],
    starts: Span[Vector],
    directions: Span[Vector],
    weapons: Span[int],
) -> None:
    at = 0
    for row in range(len(bodies)):
        one = bodies[row]
        weapon, pitch, cone_rad = (
            one.weapons[one.slot],
            one.pitch + one.kick,
            _cone_rad(one, armoury),
        )
        right = COSINE.item(one.yaw), 0.0, -SINE.item(one.yaw)
        up, forward = _facing(one.yaw, pitch + TURN // 4), _facing(one.yaw, pitch)
        for pellet in range(int(armoury.pellets.item(weapon))):
            bits = _scramble(players[row], one.shots, pellet)
            distance, turn = bits // TURN, bits % TURN
            across = -SINE.item(turn)
            sideways = moved((right[0] * across, 0.0, right[2] * across), up, -COSINE.item(turn))
            x, y, z = moved(forward, sideways, cone_rad * math.sqrt(distance / TURN))
            rows[at], weapons[at] = row, weapon
            starts[at], directions[at] = body.eyes_of(one), unit3(x, y, z)
            at += 1


def _cone_rad(one: Body, armoury: Armoury) -> float:
    weapon = one.weapons[one.slot]
    hip_rad = float(armoury.spread_rad.item(weapon))
    still_rad = float(armoury.aimed_spread_rad.item(weapon)) if one.buttons & AIM else hip_rad
    x, _, z = one.velocity
    unsteady = 0.06 * math.sqrt(x * x + z * z) + 0.6 * (not one.grounded)
    return still_rad * (1 - 0.2 * one.crouched) + hip_rad * unsteady


def _facing(yaw: int, pitch: int) -> Vector:
    level = COSINE.item(pitch)
    return -SINE.item(yaw) * level, SINE.item(pitch), -COSINE.item(yaw) * level


def _scramble(player: int, shot: int, pellet: int) -> int:
    """Hash to 32 well-mixed bits."""
    bits: U64 = (player << 24 | pellet << 16 | shot) + 1
    for _ in range(2):
        bits = bits * 0x9E3779B97F4A7C15 & _64_BITS
        bits ^= bits >> 29
    return bits >> 32
