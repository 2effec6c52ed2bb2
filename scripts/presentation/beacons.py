"""Shafts of light with a ring at the foot, which mark loot, airdrops, pings and hills."""

from numpy.typing import ArrayLike

from constrictor.core.arrays import Records
from scripts.presentation.meshes import copies_at

SQUARES = 2
"""The shaft and the ring."""


def beacons_at(
    positions: ArrayLike, colours: ArrayLike, width_m: float, height_m: ArrayLike, ring_m: ArrayLike
) -> Records:
    """Return copies for a `MeshBatch` that draws with beacon.gdshader."""
    copies = copies_at(positions)
    copies["colour"][:, :3], sizes = colours, copies["custom"]
    sizes[:, 0], sizes[:, 1], sizes[:, 2] = width_m, height_m, ring_m
    return copies
