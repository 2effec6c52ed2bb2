"""Looks along the very sight lines of chosen pairs, as each player's screen will soon show them."""

from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import Floats, Ints, Mask
from constrictor.ticks import TICK_S, TICKS_PER_PACKET
from constrictor.world import Rays

RAYS_PER_PAIR = 6
"""From each one's eyes to the other's head, chest and knees."""
LEAD_S = TICKS_PER_PACKET * TICK_S
"""Until the next snapshot."""
DRAWN_BEHIND_S = 4 * TICK_S
"""A client's usual interpolation delay."""
_PART_SHARES = np.array([1, 0.6, 0])
_PART_OFFSETS_M = np.array([-figure.EYES_BELOW_TOP_M, 0, figure.KNEE_M])


class Motion(NamedTuple):
    """One row a player slot."""

    feet: Floats
    velocities: Floats
    heights_m: Floats
    latencies_s: Floats


def are_glimpsed(world: Rays, motion: Motion, pairs: Ints) -> Mask:
    """Tell whether either of each (n, 2) pair will see any of the other when a packet reaches them.

    By then a player's own eyes are a round trip ahead of the server, and the others just behind.
    """
    feet, velocities = motion.feet.take(pairs, axis=0), motion.velocities.take(pairs, axis=0)
    latencies_s = motion.latencies_s.take(pairs)[..., None]
    levels_m = motion.heights_m.take(pairs)[..., None] * _PART_SHARES + _PART_OFFSETS_M
    eyes = feet + velocities * (latencies_s + LEAD_S)
    eyes[..., 1] += levels_m[..., 0]
    drawn = feet[:, ::-1] + velocities[:, ::-1] * (LEAD_S - DRAWN_BEHIND_S * (latencies_s > 0))
    parts = drawn.reshape(-1, 3).repeat(len(_PART_SHARES), axis=0)
    parts[:, 1] += levels_m[:, ::-1].ravel()
    clear = world.are_clear(eyes.reshape(-1, 3).repeat(len(_PART_SHARES), axis=0), parts)
    return np.asarray(clear.reshape(-1, RAYS_PER_PAIR).any(axis=1))
