"""Looks along the very sight lines of chosen pairs, as each player's screen will soon show them."""

from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import Floats, Ints, Mask
from constrictor.shared.mover import GROUND_GRIP_M_PER_S2
from constrictor.ticks import TICK_S, TICKS_PER_PACKET
from constrictor.world import Rays

RAYS_PER_PAIR = 6
"""From each one's eyes to the other's head, chest and knees."""
GUESSES_ABOVE_S = 0.08
"""Over a longer round trip, a viewer can be well away from where their velocity leads."""
GUESSES = 3
"""Of where else each viewer may be, at each look."""
LEAD_S = TICKS_PER_PACKET * TICK_S
"""Until the next snapshot."""
DRAWN_BEHIND_S = 4 * TICK_S
"""A client's usual interpolation delay."""
_PART_SHARES = np.array([1, 0.6, 0])
_PART_OFFSETS_M = np.array([-figure.EYES_BELOW_TOP_M, 0, figure.KNEE_M])
_STANDING_EYES_M = figure.STANDING_HEIGHT_M - figure.EYES_BELOW_TOP_M
_GUESS_TURNS = 64
_SERIALS = np.arange(_GUESS_TURNS * GUESSES).reshape(-1, GUESSES)
# Low-discrepancy sequences: a slit that one look misses is found by the next few.
_SWERVES = np.sin(_SERIALS * 2.399963) * 1.2
_RISES_M_PER_S = 2.6 * (_SERIALS * 0.7549 % 1 - 0.4)
_OTHER_LEADS = 0.9 * (_SERIALS * 0.5698 % 1)
_OTHER_SHARES = np.array([1, 1, 0.65, 1, 0.35]).take(_SERIALS, mode="wrap")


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


def could_be_glimpsed(
    world: Rays, motion: Motion, pairs: Ints, top_m_per_s: float, turn: int
) -> Mask:
    """Look from a few of the places that each viewer could swerve to within their round trip.

    Only the viewer is in doubt. The other will be drawn where the server already has them.
    """
    turn, grip = turn % _GUESS_TURNS, GROUND_GRIP_M_PER_S2
    # (pairs, 2 players, guesses), with the ground plane as x + iz.
    feet = motion.feet.take(pairs, axis=0)[:, :, None]
    velocities = motion.velocities.take(pairs, axis=0)[:, :, None]
    ahead_s = motion.latencies_s.take(pairs)[..., None] + LEAD_S
    places = feet[..., 0] + 1j * feet[..., 2]
    lines = places[:, 1:] - places[:, :1] + 1e-9
    sideways = 1j * lines / np.abs(lines) * np.sign(_SWERVES[turn])
    drifts = velocities[..., 0] * sideways.real + velocities[..., 2] * sideways.imag
    gains = np.minimum(np.maximum(top_m_per_s - drifts, 0), grip * ahead_s)
    swerves = sideways * (gains * (ahead_s - gains / (2 * grip)) * np.abs(_SWERVES[turn]))
    rises_m = _STANDING_EYES_M + _RISES_M_PER_S[turn] * ahead_s
    offsets = np.stack([swerves.real, rises_m, swerves.imag], axis=3)
    eyes = feet + velocities * ahead_s[..., None] + offsets
    parts = feet[:, ::-1] + velocities[:, ::-1] * (_OTHER_LEADS[turn] * ahead_s)[..., None]
    heights_m = motion.heights_m.take(pairs)[:, ::-1, None]
    parts[..., 1] += heights_m * _OTHER_SHARES[turn] - figure.EYES_BELOW_TOP_M
    clear = world.are_clear(eyes.reshape(-1, 3), parts.reshape(-1, 3))
    return np.asarray(clear.reshape(-1, 2 * GUESSES).any(axis=1))


def rays_needed(latencies_s: Floats) -> Ints:
    """Price a look at each pair, by the longer of its round trips."""
    return RAYS_PER_PAIR + 2 * GUESSES * (latencies_s > GUESSES_ABOVE_S)
