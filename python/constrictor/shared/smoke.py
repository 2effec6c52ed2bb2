"""Clouds of smoke, and the sight lines that they block. Bullets and feet pass through.

A cloud is the part of a ball that one of its sources has a clear line to. They are its centre and
four points that the centre can see, so it flows round a crate or a trunk, and walls hold it. How
far it spreads from each source is measured once, by whoever needs it, as a cube map.
scenes/presentation/smoke.gdshader draws from the same maps, by the same rule.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from constrictor.shared.entities import Entity
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import Floats, Mask, dot, length
from constrictor_kit.spawns import Sight
from constrictor_kit.timed import SECOND_US

KIND = "smoke"
OPAQUE_M = 2.0
"""This much smoke along a line hides what is beyond it."""
GROWS_US = SECOND_US
THINS_US = 2 * SECOND_US
SIDE = 11
"""Rays along each side of a cube map's face. They are about 9 degrees apart."""
SAMPLES = 16
"""How many points of a line through the ball are looked up in the maps."""
_MEASURED_SHARE = 1.25
"""Of the radius: walls hold the billows that are drawn around it too."""
_SOURCES = np.array([(0, 0, 0), *((x, 1.2, z) for x in (-1.4, 1.4) for z in (-1.4, 1.4))])
"""Metres from the centre. They are higher than a crate, and lower than a wall."""
_SHORT_SHARE = 0.8
"""A source goes this much of the way to whatever stops it."""
_SHORTEST_M = 1e-6
_SHARES = (np.arange(SAMPLES) + 0.5) / SAMPLES


class Spread(NamedTuple):
    sources: Floats
    """(n, 3), from the cloud's centre."""
    nearness: Floats
    """(n, 6, SIDE, SIDE): one over the depth of what each ray met, along its face's axis.

    Like a depth buffer, it interpolates exactly across a wall or a floor.
    """


class Cloud(NamedTuple):
    centre: Floats
    radius_m: float
    spread: Spread


_measured: WeakKeyDictionary[Entity, tuple[RayCaster, Spread]] = WeakKeyDictionary()


def radius_m(cloud: Entity, now_us: int) -> float:
    left = 1.0 if cloud.end_us is None else (cloud.end_us - now_us) / THINS_US
    return cloud.radius_m * max(min((now_us - cloud.start_us) / GROWS_US, left, 1.0), 0.0)


def spread_of(world: RayCaster, cloud: Entity) -> Spread:
    if (known := _measured.get(cloud)) and known[0] is world:
        return known[1]
    centres = np.tile(cloud.position, (len(_SOURCES), 1))
    free = world.cast_rays(centres, centres + _SOURCES).fraction
    sources = _SOURCES * np.where(free < 1, free * _SHORT_SHARE, 1)[:, None]
    reach_m, ways = cloud.radius_m * _MEASURED_SHARE + length(sources).max(), _cube_ways()
    starts = (centres + sources).repeat(len(ways), axis=0)
    ends = starts + np.tile(ways, (len(sources), 1)) * reach_m
    depths_m = np.maximum(world.cast_rays(starts, ends).fraction * reach_m, _SHORTEST_M)
    spread = Spread(sources, 1 / depths_m.reshape(-1, 6, SIDE, SIDE))
    _measured[cloud] = world, spread
    return spread


def clouds_of(
    world: RayCaster, entities: Iterable[Entity], now_us: int, until_us: int | None = None
) -> list[Cloud]:
    """List the clouds, each with the least that its radius is over this time."""
    times_us = now_us, now_us if until_us is None else until_us
    return [
        Cloud(
            np.array(cloud.position),
            min(radius_m(cloud, time_us) for time_us in times_us),
            spread_of(world, cloud),
        )
        for cloud in entities
        if cloud.kind == KIND
    ]


def are_obscured(clouds: Sequence[Cloud], starts: Floats, ends: Floats) -> Mask:
    lengths_m = np.maximum(length(ends - starts), _SHORTEST_M)[:, None]
    centres, radii_m = (np.array([cloud[field] for cloud in clouds]) for field in (0, 1))
    ways, offsets = (ends - starts) / lengths_m, centres - starts[:, None]
    along_m = dot(offsets, ways[:, None])
    halves_m = np.sqrt(np.maximum(radii_m**2 - dot(offsets, offsets) + along_m**2, 0))
    entries_m = np.maximum(along_m - halves_m, 0)
    chords_m = np.minimum(along_m + halves_m, lengths_m) - entries_m
    hidden = np.zeros(len(starts), bool)
    for at in (chords_m >= OPAQUE_M).any(axis=0).nonzero()[0].tolist():
        rows = ((chords_m[:, at] >= OPAQUE_M) & ~hidden).nonzero()[0]
        samples_m = entries_m[rows, at, None] + chords_m[rows, at, None] * _SHARES
        points = ways[rows, None] * samples_m[..., None] - offsets[rows, at, None]
        filled = _are_filled(clouds[at].spread, points.reshape(-1, 3)).reshape(-1, SAMPLES)
        hidden[rows] = chords_m[rows, at] * filled.mean(axis=1) >= OPAQUE_M
    return hidden


def sight(world: RayCaster, entities: Iterable[Entity], now_us: int) -> Sight:
    """Return a map's geometry as eyes find it now: `are_clear` counts smoke too."""
    clouds = clouds_of(world, entities, now_us)
    return Obscured(world, clouds) if clouds else world


def _cube_ways() -> Floats:
    """Faces go +x, -x, +y and so on. Rows run along the next axis, and columns along the last."""
    back, row, column = np.indices((2, SIDE, SIDE)).reshape(3, -1)
    ways = np.column_stack([1 - 2 * back, row * 2 / (SIDE - 1) - 1, column * 2 / (SIDE - 1) - 1])
    return np.vstack([np.roll(ways, axis, axis=1) for axis in range(3)])


def _are_filled(spread: Spread, offsets: Floats) -> Mask:
    """Tell which points, given from its centre, no wall keeps a cloud from."""
    filled = np.zeros(len(offsets), bool)
    for source, nearness in zip(*spread, strict=True):
        if not len(rest := (~filled).nonzero()[0]):
            break
        filled[rest] = _are_reached(nearness, offsets[rest] - source)
    return filled


def _are_reached(nearness: Floats, offsets: Floats) -> Mask:
    axes = np.abs(offsets).argmax(axis=1)
    ahead, *aside = (offsets[np.arange(len(axes)), (axes + turn) % 3] for turn in range(3))
    faces, depths_m = 2 * axes + (ahead < 0), np.maximum(np.abs(ahead), _SHORTEST_M)
    places = (np.array(aside) / depths_m + 1) * ((SIDE - 1) / 2)
    rows, columns = corners = np.minimum(places.astype(np.intp), SIDE - 2)
    down, across = places - corners
    upper, lower = (
        nearness[faces, row, columns] * (1 - across) + nearness[faces, row, columns + 1] * across
        for row in (rows, rows + 1)
    )
    reached: Mask = depths_m * (upper * (1 - down) + lower * down) < 1
    return reached


class Obscured:
    """Lines of sight that both solids and smoke block."""

    def __init__(self, solids: Sight, clouds: Sequence[Cloud]) -> None:
        self._solids, self._clouds = solids, clouds

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        return self._solids.are_clear(starts, ends) & ~are_obscured(self._clouds, starts, ends)
