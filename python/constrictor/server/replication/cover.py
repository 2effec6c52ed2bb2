"""Shows that two players are hidden from each other, and will be for a while.

Sampling sight lines cannot do that: between any two blocked rays there may be a gap between trees.
So this asks for more, that the terrain or one wall blocks the whole beam in which the two could be.
Only a slit narrower than the beam, in a single wall, can fool it.
"""

import math
from typing import NamedTuple

import numpy as np

from constrictor.core.vectors import Vector, dot3, moved
from constrictor.loops import loop
from constrictor.shared import body_size
from constrictor.world.height_grid import HeightGrid
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.rows import Span

_SAME_SURFACE_M = 0.2
_SAME_FACING = 0.7
_PAST_M = 0.05
_BACK_M = 2.5
_PROBE_M = 0.6
_ACROSS, _DOWN = (0.0, 1.0, 0.25, 0.5, 0.75), (1.0, 1.0, 0.15, 0.5, 0.15)
"""Where a wall is probed for doors and windows: shares of the way across the beam, and down it."""
_SIDE_M, _SIDE_M_PER_S = 0.05, 1.5
_RISE_M, _RISE_M_PER_S = 0.05, 0.5
"""Room for moves that the present velocity does not foretell."""
_EYES_M = body_size.STANDING_HEIGHT_M - body_size.EYES_BELOW_TOP_M
_PROBES = len(_DOWN)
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


def beams_between(feet: Floats, velocities: Floats, leeways: Floats, ahead_s: Floats) -> Beams:
    """Enclose every sight line within `ahead_s`. `feet` and `velocities` are (n, 2 players, 3).

    `leeways` are (n, 2 players, 2), and multiply the room to the side and above.
    """
    count = len(feet)
    starts, ends = np.empty((2, count, 2, 3))
    beams = Beams(starts, ends, np.empty((count, 2)), np.empty(count))
    _enclose(feet, velocities, leeways, ahead_s, *beams)
    return beams


def are_buried(terrain: HeightGrid, beams: Beams) -> Mask:
    edges = terrain.buries(beams.starts.reshape(-1, 3), beams.ends.reshape(-1, 3))
    return edges[::2] & edges[1::2]


def find_walls(world: RayCaster, beams: Beams, from_share: Floats, rays_max: int) -> Search:
    """Try the next obstacle along each beam. `rays_max` must cover EDGE_RAYS for every beam."""
    count, starts = len(from_share), np.empty((len(from_share) * EDGE_RAYS, 3))
    _resume(beams.starts, beams.ends, from_share, starts)
    edges = world.cast_rays(starts, beams.ends.reshape(-1, 3))
    room = min((rays_max - len(starts)) // _PROBES, count)
    probed, (fronts, backs) = np.empty(room, np.intp), np.empty((2, room * _PROBES, 3))
    room = _aim_probes(
        starts, beams.ends, beams.depths_m, from_share, *edges, probed, fronts, backs
    )
    faces = world.cast_rays(fronts[: room * _PROBES], backs[: room * _PROBES]).normal
    search = Search(
        np.zeros(count, bool), np.empty(count, bool), np.empty(count), len(starts) + len(faces)
    )
    _conclude(beams.lengths_m, from_share, *edges, probed[:room], faces, *search[:3])
    return search


@loop
def _enclose(
    feet: Span[Vector],
    velocities: Span[Vector],
    leeways: Span[float],
    aheads_s: Span[float],
    starts: Span[Vector],
    ends: Span[Vector],
    depths_m: Span[float],
    lengths_m: Span[float],
) -> None:
    for beam in range(len(lengths_m)):
        first, ahead_s = 2 * beam, aheads_s[beam]
        east, south = (
            feet[first + 1][0] - feet[first][0] + 1e-9,
            feet[first + 1][2] - feet[first][2],
        )
        lengths_m[beam] = math.sqrt(east * east + south * south)
        forward = east / lengths_m[beam], 0.0, south / lengths_m[beam]
        across = -forward[2], 0.0, forward[0]
        for end in range(2):
            move = moved((0.0, 0.0, 0.0), velocities[first + end], ahead_s)
            along_m, aside_m = dot3(move, forward), dot3(move, across)
            inward_m = min(along_m, 0.0) if end else max(along_m, 0.0)
            x, y, z = moved(moved(feet[first + end], forward, inward_m), across, aside_m / 2)
            # Standing eyes even for the crouched, who can stand up at once.
            pace, spring = leeways[2 * (first + end)], leeways[2 * (first + end) + 1]
            room_m = _RISE_M + _RISE_M_PER_S * ahead_s * spring
            middle = x, y + max(move[1], 0.0) + (_EYES_M + room_m), z
            half_m = abs(aside_m) / 2 + (_SIDE_M + _SIDE_M_PER_S * ahead_s * pace)
            edges = ends if end else starts
            edges[first], edges[first + 1] = (
                moved(middle, across, half_m),
                moved(middle, across, -half_m),
            )
            depths_m[first + end] = abs(move[1]) + (_EYES_M - body_size.KNEE_M + room_m)


def _between(start: Vector, end: Vector, share: float) -> Vector:
    return moved(start, moved(end, start, -1.0), share)


def _share_at(from_share: float, fraction: float) -> float:
    """Return how far along a whole edge a ray stopped, that began part of the way along it."""
    return 1 - (1 - from_share) * (1 - fraction)


@loop
def _resume(
    starts: Span[Vector], ends: Span[Vector], from_share: Span[float], resumed: Span[Vector]
) -> None:
    for edge in range(len(resumed)):
        resumed[edge] = _between(starts[edge], ends[edge], from_share[edge // EDGE_RAYS])


@loop
def _aim_probes(
    starts: Span[Vector],
    ends: Span[Vector],
    depths_m: Span[float],
    from_share: Span[float],
    fractions: Span[float],
    normals: Span[Vector],
    probed: Span[int],
    fronts: Span[Vector],
    backs: Span[Vector],
) -> int:
    """Probe the beams whose edges both met one flat surface, while there is room. Count them."""
    count = 0
    for beam in range(len(from_share)):
        left, right, normal = 2 * beam, 2 * beam + 1, normals[2 * beam]
        hit = _between(starts[left], ends[left], fractions[left])
        across = moved(_between(starts[right], ends[right], fractions[right]), hit, -1.0)
        is_blocked = max(fractions[left], fractions[right]) < 1
        if is_blocked and abs(dot3(normal, across)) < _SAME_SURFACE_M and count < len(probed):
            # One end of a sight line is always at eye height, so the beam is shallowest midway.
            share = _share_at(from_share[beam], fractions[left])
            drop_m = max(depths_m[left] * (1 - share), depths_m[right] * share)
            for probe in range(_PROBES):
                x, y, z = moved(hit, across, _ACROSS[probe])
                place, ray = (x, y - drop_m * _DOWN[probe], z), count * _PROBES + probe
                fronts[ray], backs[ray] = (
                    moved(place, normal, _PROBE_M),
                    moved(place, normal, -_PROBE_M),
                )
            probed[count] = beam
            count += 1
    return count


@loop
def _conclude(
    lengths_m: Span[float],
    from_share: Span[float],
    fractions: Span[float],
    normals: Span[Vector],
    probed: Span[int],
    faces: Span[Vector],
    walled: Span[bool],
    blocked: Span[bool],
    next_share: Span[float],
) -> None:
    for at in range(len(probed)):
        walled[probed[at]] = True
        for ray in range(at * _PROBES, (at + 1) * _PROBES):
            if dot3(faces[ray], normals[2 * probed[at]]) <= _SAME_FACING:
                walled[probed[at]] = False
    for beam in range(len(from_share)):
        left, right = fractions[2 * beam], fractions[2 * beam + 1]
        step = (-_BACK_M if walled[beam] else _PAST_M) / lengths_m[beam]
        share = _share_at(from_share[beam], min(left, right)) + step
        next_share[beam] = min(max(share, 0.0), 1.0) if max(left, right) < 1 else 0.0
        blocked[beam] = max(left, right) < 1 or from_share[beam] > 0
