"""Where pellets fly: a public function of player and shot number, so clients can predict it."""

from typing import NamedTuple

import numpy as np

from constrictor.arrays import FLAT, Floats, Ints, Records, length, unit
from constrictor.play import body
from constrictor.play.armoury import Armoury
from constrictor.play.commands import AIM, TURN, ahead, facing, rightward


class Pellets(NamedTuple):
    rows: Ints
    """Which of the given bodies fired each."""
    starts: Floats
    directions: Floats
    weapons: Ints


def spread_rad(bodies: Records, armoury: Armoury) -> Floats:
    """Return the half-angle of each body's cone: wider on the move or in the air."""
    weapon = body.in_hand(bodies)
    aimed = (bodies["buttons"] & AIM) > 0
    still = np.where(aimed, armoury.aimed_spread_rad[weapon], armoury.spread_rad[weapon])
    unsteady = 0.06 * length(bodies["velocity"] * FLAT) + 0.6 * ~bodies["grounded"]
    spread: Floats = still * (1 - 0.2 * bodies["crouched"]) + armoury.spread_rad[weapon] * unsteady
    return spread


def aim_pellets(bodies: Records, players: Ints, armoury: Armoury) -> Pellets:
    """Aim the pellets of the shot that each of these bodies has just fired."""
    weapons = body.in_hand(bodies)
    counts = armoury.pellets[weapons]
    rows = np.repeat(np.arange(len(bodies)), counts)
    pellet = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    noise = _scramble(players[rows].astype(np.int64), bodies["shots"][rows], pellet)
    offsets = ahead(noise % TURN)  # Any direction in a plane will do.
    reach = spread_rad(bodies, armoury)[rows] * np.sqrt((noise >> 16) / TURN)
    yaw = bodies["yaw"][rows]
    pitch = (bodies["pitch"].astype(np.int64) + bodies["kick"])[rows]
    sideways = rightward(yaw) * offsets[:, :1] + facing(yaw, pitch + TURN // 4) * offsets[:, 2:]
    directions = unit(facing(yaw, pitch) + sideways * reach[:, None])
    return Pellets(rows, body.eyes(bodies)[rows], directions, weapons[rows])


def _scramble(player: Ints, shot: Ints, pellet: Ints) -> Ints:
    """Hash to 32 well-mixed bits."""
    bits = ((player << 24 | pellet << 16 | shot) + 1).astype(np.uint64)
    for _ in range(2):
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(29)
    return (bits >> np.uint64(32)).astype(np.int64)
