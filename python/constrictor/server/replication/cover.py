"""Shows that two players are hidden from each other, and will be for a while.

Sampling sight lines cannot do that: between any two blocked rays there may be a gap between trees.
So this asks for more, that the land or one wall blocks the whole beam in which the two could be.
Only a slit narrower than the beam, in a single wall, can fool it.
"""

from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import Floats, Ints, Mask, dot
from constrictor.land import Land
from constrictor.world import Rays

_SAME_SURFACE_M = 0.2
_SAME_FACING = 0.7
_PAST_M = 0.05
_BACK_M = 2.5
_PROBE_M = 0.6
_ACROSS, _DOWN = np.array([(0, 1), (1, 1), (0.25, 0.15), (0.5, 0.5), (0.75, 0.15)]).T
"""Where a wall is probed for doors and windows: shares of the way across the beam, and down it."""
_SIDE_M, _SIDE_M_PER_S = 0.05, 1.5
_RISE_M, _RISE_M_PER_S = 0.05, 0.5
"""Room for moves that the present velocity does not foretell."""
_EYES_M = figure.STANDING_HEIGHT_M - figure.EYES_BELOW_TOP_M
_INWARD = np.array([1.0, -1.0])
EDGE_RAYS = 2


class Beams(NamedTuple):
    """The top left and top right edges of each beam, as (n, 2, 3), and its depth at either end."""

    starts: Floats
    ends: Floats
    depths_m: Floats
    lengths_m: Floats

    def take(self, rows: Ints) -> "Beams":
        return Beams(*(column.take(rows, axis=0) for column in self))


class Search(NamedTuple):
    walled: Mask
    blocked: Mask
    """Both of the beam's top edges meet something, or did nearer its start: a wall, or clutter."""
    next_share: Floats
    """How far along each beam to start looking next time."""
    rays: int


def beams_between(feet: Floats, velocities: Floats, ahead_s: Floats) -> Beams:
    """Enclose every sight line within `ahead_s`. `feet` and `velocities` are (n, 2 players, 3)."""
    ahead_s = ahead_s[:, None]
    moves = velocities * ahead_s[..., None]
    # On the ground plane, as x + iz. Dividing by `forward` leaves (along the beam) + i(across it).
    places = feet[..., 0] + 1j * feet[..., 2]
    lines = places[:, 1:] - places[:, :1] + 1e-9
    lengths_m = np.abs(lines)
    forward = lines / lengths_m
    drifts = (moves[..., 0] + 1j * moves[..., 2]) / forward
    along = np.maximum(drifts.real * _INWARD, 0) * _INWARD
    middle = places + forward * (along + 0.5j * drifts.imag)
    half_width = 1j * forward * (np.abs(drifts.imag) / 2 + (_SIDE_M + _SIDE_M_PER_S * ahead_s))
    corners = middle[..., None] + half_width[..., None] * _INWARD
    # Standing eyes even for the crouched, who can stand up at once.
    room_m, climbs_m = _RISE_M + _RISE_M_PER_S * ahead_s, moves[..., 1]
    edges = np.empty((len(feet), 2, 2, 3))
    edges[..., 0], edges[..., 2] = corners.real, corners.imag
    edges[..., 1] = (feet[..., 1] + np.maximum(climbs_m, 0) + (_EYES_M + room_m))[..., None]
    depths_m = np.abs(climbs_m) + (_EYES_M - figure.KNEE_M + room_m)
    return Beams(edges[:, 0], edges[:, 1], depths_m, lengths_m[:, 0])


def are_buried(land: Land, beams: Beams) -> Mask:
    edges = land.buries(beams.starts.reshape(-1, 3), beams.ends.reshape(-1, 3))
    return edges[::2] & edges[1::2]


def find_walls(world: Rays, beams: Beams, from_share: Floats, rays_max: int) -> Search:
    """Try the next obstacle along each beam. `rays_max` must cover EDGE_RAYS for every beam."""
    starts = beams.starts + (beams.ends - beams.starts) * from_share[:, None, None]
    found = world.cast_rays(starts.reshape(-1, 3), beams.ends.reshape(-1, 3))
    fractions, normals = found.fraction.reshape(-1, 2), found.normal[::2]
    hits = starts + (beams.ends - starts) * fractions[..., None]
    shares = 1 - (1 - from_share[:, None]) * (1 - fractions)
    blocked, across = np.maximum(fractions[:, 0], fractions[:, 1]) < 1, hits[:, 1] - hits[:, 0]
    flat = blocked & (np.abs(dot(normals, across)) < _SAME_SURFACE_M)
    rays = len(found.fraction)
    rows = flat.nonzero()[0][: (rays_max - rays) // len(_DOWN)]

    # One end of a sight line is always at eye height, so the beam is shallowest midway.
    share = shares[:, 0]
    drops_m = np.maximum(beams.depths_m[:, 0] * (1 - share), beams.depths_m[:, 1] * share)
    probes = hits[rows, :1] + across[rows, None] * _ACROSS[:, None]
    probes[..., 1] -= drops_m[rows, None] * _DOWN
    normals = normals[rows, None]
    reach = normals * _PROBE_M
    found = world.cast_rays((probes + reach).reshape(-1, 3), (probes - reach).reshape(-1, 3))
    walled = np.zeros(len(share), bool)
    walled[rows] = (dot(found.normal.reshape(probes.shape), normals) > _SAME_FACING).all(axis=1)

    step = np.where(walled, -_BACK_M, _PAST_M) / beams.lengths_m
    next_share = np.minimum(np.maximum(np.minimum(share, shares[:, 1]) + step, 0), 1) * blocked
    return Search(walled, blocked | (from_share > 0), next_share, rays + len(found.fraction))
