"""Where tufts of grass and flowers grow on a terrain."""

from typing import NamedTuple

import numpy as np

from constrictor.maps import terrain
from constrictor.shared import body_size
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import UP, Floats, length

TILE_M = 20.0
TUFTS_PER_M2 = 2.2
TUFTS_MAX = 1200
"""In a tile, which on a coarse terrain is larger than TILE_M."""
HEIGHT_MAX_M = 0.8 * body_size.KNEE_M
"""Below the lowest part of a player that counts as seen, so grass hides nobody."""
_FLOWERS = np.array([(1, 0.98, 0.9), (1, 0.82, 0.2), (0.95, 0.3, 0.25), (0.62, 0.55, 1)])
_HEADROOM_M, _SLACK_M = 2.5, 0.04


class Tufts(NamedTuple):
    positions: Floats
    heights_m: Floats
    colours: Floats
    petals: Floats
    """(n, 4) A flower's colour and then 1, or zeros."""


def tiles_of(points: Floats) -> list[Floats]:
    """Cut a terrain's (rows, columns, 3) grid into squares of about TILE_M."""
    if min(points.shape[:2]) < 2:
        return []
    cells = max(round(TILE_M / float(length(points[0, 1] - points[0, 0]))), 1)
    return terrain.tiles(points, cells)


def sow(tile: Floats, world: RayCaster, seed: int) -> Tufts:
    """Scatter tufts on the green ground of a tile, except where something is built on it."""
    random, facets = np.random.default_rng(seed), terrain.facets(tile)
    area_m2 = length(tile[0, -1] - tile[0, 0]) * length(tile[-1, 0] - tile[0, 0])
    which = random.integers(len(facets), size=min(int(area_m2 * TUFTS_PER_M2), TUFTS_MAX))
    weights = random.dirichlet((1, 1, 1), len(which))[:, None]
    places = (weights @ facets[which])[:, 0]
    colours = (weights @ terrain.corner_colours(facets)[which])[:, 0]
    is_green = (colours[:, 1] > 0.99 * colours[:, 0]) & (colours[:, 1] > 1.4 * colours[:, 2])
    places, colours = places[is_green], colours[is_green]
    is_bare = world.are_clear(places + UP * _HEADROOM_M, places + UP * _SLACK_M)
    places, colours = places[is_bare], colours[is_bare]

    x, z, (size, luck) = places[:, 0], places[:, 2], random.random((2, len(places)))
    patch = terrain.value_noise(x / 7, z / 7, 21)
    petals = np.zeros((len(places), 4))
    petals[:, :3] = _FLOWERS[
        (x // 13 * 3 + z // 13 + (size > 0.6) + (size > 0.85)).astype(int) % len(_FLOWERS)
    ]
    petals[:, 3] = luck < 0.04 + 0.5 * terrain.smoothstep(0.55, 0.85, patch)
    return Tufts(places, HEIGHT_MAX_M * (0.5 + 0.2 * size + 0.3 * patch), colours, petals)
