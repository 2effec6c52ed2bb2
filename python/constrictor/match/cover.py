"""Shows, with a few rays, that two players are hidden from each other and will be for a while.

Sampling sight lines cannot do that: between any two blocked rays there may be a gap between trees.
So this asks for more, that one surface blocks the corners of the whole beam in which the two could
be. Only a slit narrower than the beam, in a single wall, can fool it.
"""

from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import FLAT, UP, Floats, Ints, Mask, dot, length, unit
from constrictor.world import World

_LAYERS_MAX = 4
"""How many obstacles to look behind, for one that is large enough."""
_SAME_SURFACE_M = 0.2
_SAME_FACING = 0.7
_PAST_M = 0.05
_PROBE_M = 0.6
_PROBES = 5
_INNER_PROBES = np.array([(0.25, 0.15), (0.5, 0.5), (0.75, 0.15)])
"""Shares of the way across the beam, and down it."""
_BENEATH_M = 60.0
_SIDE_M, _SIDE_M_PER_S = 0.05, 2.0
_RISE_M, _RISE_M_PER_S = 0.05, 1.0
"""Room for moves that the present velocity does not foretell."""
_KNEE_M = 0.5
_EYES_M = figure.STANDING_HEIGHT_M - figure.EYES_BELOW_TOP_M
_HEAD, _CHEST, _KNEES = range(3)
_SIGHT_LINES = ([_HEAD, _HEAD, _HEAD, _CHEST, _KNEES], [_HEAD, _CHEST, _KNEES, _HEAD, _HEAD])
GLIMPSE_RAYS = len(_SIGHT_LINES[0])


class Beams(NamedTuple):
    """The top left and top right edges of each beam, as (n, 2, 3), and its depth at either end."""

    starts: Floats
    ends: Floats
    depths_m: Floats


class Proof(NamedTuple):
    by_land: Mask
    by_wall: Mask
    doubtful: Mask
    """Both of the beam's top edges are blocked, but by no one surface that fills it."""
    share: Floats
    """How far along each beam its cover is: the place to start looking next time."""
    rays: int


class _Purse:
    def __init__(self, rays: int) -> None:
        self.left = rays

    def buy(self, rays: int) -> bool:
        affordable = 0 < rays <= self.left
        self.left -= rays * affordable
        return affordable


def beams_between(feet: Floats, velocities: Floats, ahead_s: Floats) -> Beams:
    """Enclose every sight line within `ahead_s`. `feet` and `velocities` are (n, 2 players, 3)."""
    ahead_s = ahead_s[:, None]
    forward = unit((feet[:, 1] - feet[:, 0]) * FLAT)[:, None]
    right = forward[..., ::-1] * (-1, 0, 1)
    inward = forward * np.array([[1], [-1]])
    tops = feet + inward * (np.maximum(dot(velocities, inward), 0) * ahead_s)[..., None]
    # Standing eyes even for the crouched, who can stand up at once.
    rise_m = _RISE_M + (_RISE_M_PER_S + np.maximum(velocities[..., 1], 0)) * ahead_s
    tops[..., 1] += _EYES_M + rise_m
    drift_m, room_m = dot(velocities, right) * ahead_s, _SIDE_M + _SIDE_M_PER_S * ahead_s
    lefts = tops + right * (np.minimum(drift_m, 0) - room_m)[..., None]
    rights = tops + right * (np.maximum(drift_m, 0) + room_m)[..., None]
    edges = np.stack([lefts, rights], axis=2)
    depths_m = _EYES_M - _KNEE_M + rise_m + np.maximum(-velocities[..., 1], 0) * ahead_s
    return Beams(edges[:, 0], edges[:, 1], depths_m)


def prove_hidden(world: World, beams: Beams, from_share: Floats, rays_max: int) -> Proof:
    """Walk each beam's two top edges forward, obstacle by obstacle, until they meet one surface."""
    count, purse = len(from_share), _Purse(rays_max)
    spans = beams.ends - beams.starts
    past = _PAST_M / np.maximum(length(spans[:, 0]), _PAST_M)
    shares, normals = np.repeat(from_share[:, None], 2, axis=1), np.zeros((count, 2, 3))
    by_land, by_wall = np.zeros((2, count), bool)
    rows, moving, blocked = np.arange(count), np.ones((count, 2), bool), from_share > 0
    for _ in range(_LAYERS_MAX):
        which, edge = moving.nonzero()
        if not purse.buy(len(which)):
            break
        at = rows[which], edge
        starts = beams.starts[at] + spans[at] * shares[at][:, None]
        fraction, normals[at] = world.cast_rays(starts, beams.ends[at])
        shares[at] = 1 - (1 - shares[at]) * (1 - fraction)
        rows = rows[(shares[rows] < 1).all(axis=1)]
        blocked[rows] = True

        on_floor = normals[rows, :, 1] >= figure.WALKABLE_NORMAL_Y
        hits = beams.starts[rows] + spans[rows] * shares[rows][..., None]
        step_m = np.abs(dot(normals[rows], (hits[:, 1] - hits[:, 0])[:, None])).max(axis=1)
        floored = on_floor.all(axis=1)
        walled = ~floored & (step_m < _SAME_SURFACE_M)
        if purse.buy(int(floored.sum())):
            # With nothing beneath it, a floor is the land itself, and not a roof or a canopy.
            beneath = hits[floored, 0] - UP * _PAST_M
            by_land[rows[floored]] = world.are_clear(beneath, beneath - UP * _BENEATH_M)
        if purse.buy(len(walls := rows[walled]) * _PROBES):
            by_wall[walls] = _is_solid(world, beams, walls, shares[walls], normals[walls, 0])

        behind = np.where(on_floor, 2, shares[rows])  # An edge that has met a floor waits there.
        moving = (behind <= behind.min(axis=1, keepdims=True)) | walled[:, None]
        unproved = ~(by_land | by_wall)[rows]
        rows, moving = rows[unproved], moving[unproved]
        shares[rows] = np.minimum(shares[rows] + moving * past[rows, None], 1)
    hidden = by_land | by_wall
    share = shares.min(axis=1) * hidden
    return Proof(by_land, by_wall, blocked & ~hidden, share, rays_max - purse.left)


def are_glimpsed(world: World, feet: Floats, heights_m: Floats) -> Mask:
    """Tell whether either of each pair has a clear ray to the other's head, chest or knees."""
    parts = heights_m - figure.EYES_BELOW_TOP_M, heights_m * 0.6, np.full_like(heights_m, _KNEE_M)
    levels_m = np.stack(parts, axis=-1)
    starts, ends = (
        (feet[:, end, None] + UP * levels_m[:, end, lines, None]).reshape(-1, 3)
        for end, lines in enumerate(_SIGHT_LINES)
    )
    return np.asarray(world.are_clear(starts, ends).reshape(-1, GLIMPSE_RAYS).any(axis=1))


def _is_solid(world: World, beams: Beams, rows: Ints, shares: Floats, normals: Floats) -> Mask:
    """Probe a surface at the beam's bottom corners and inside it, for doors and windows."""
    starts, spans = beams.starts[rows], beams.ends[rows] - beams.starts[rows]
    hits = starts + spans * shares[..., None]
    # One end of a sight line is always at eye height, so the beam is shallowest midway.
    first_m, second_m = beams.depths_m[rows, :1], beams.depths_m[rows, 1:]
    drop = UP * np.maximum(first_m * (1 - shares), second_m * shares)[..., None]
    across = hits[:, :1] + (hits[:, 1:] - hits[:, :1]) * _INNER_PROBES[:, :1]
    inner = across - drop.mean(axis=1, keepdims=True) * _INNER_PROBES[:, 1:]
    probes = np.concatenate([hits - drop, inner], axis=1)
    reach = unit(spans[:, :1]) * _PROBE_M
    found = world.cast_rays((probes - reach).reshape(-1, 3), (probes + reach).reshape(-1, 3))
    alike = dot(found.normal.reshape(-1, _PROBES, 3), normals[:, None]) > _SAME_FACING
    return np.asarray(alike.all(axis=1))
