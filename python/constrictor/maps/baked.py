"""All that a bake derives from a map, and the bytes it is kept in: arrays and JSON, no pickles."""

import hashlib
import io
import json
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from constrictor.maps.walkways import Walkways
from constrictor.world.height_grid import HeightGrid
from constrictor.world.layout import Layout, Place, Volume
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground

CHECKSUM_BYTES = 32
VERSION = 1
"""Part of every map's digest. Raise it when a bake of the same map would play differently.

A recording names its map by digest, so an addition that alters no outcome must not raise it.
"""
METHOD = 2
"""Raise this to have every cached bake redone, while the maps keep their digests."""


@dataclass(frozen=True, eq=False)
class Baked:
    layout: Layout
    walkways: Walkways
    minimap: NDArray[np.uint8]
    sources: str
    """A hash of the files that the map was read from. A repainted map keeps its digest."""

    def encode(self) -> bytes:
        layout, ground, terrain = self.layout, self.layout.ground, self.layout.height_grid
        facts = {
            "name": layout.name,
            "digest": layout.digest,
            "sources": self.sources,
            "method": METHOD,
            "play_area": layout.play_area,
            "water_level_m": layout.water_level_m,
            "top_m": layout.top_m,
            "grid": (ground.west_m, ground.north_m, ground.cell_m),
            "land": terrain and (terrain.west_m, terrain.north_m, terrain.cell_m),
            "places": [(place.name, place.area) for place in layout.places],
            "volumes": list(map(astuple, layout.volumes)),
        }
        file = io.BytesIO()
        np.savez_compressed(
            file,
            facts=np.frombuffer(json.dumps(facts).encode(), dtype=np.uint8),
            ground=ground.heights_m,
            land=terrain.heights if terrain else np.zeros(0),
            spawns=layout.spawns,
            loot=layout.loot,
            hills=layout.hills,
            minimap=self.minimap,
            **vars(self.walkways),
        )
        return hashlib.sha256(file.getvalue()).digest() + file.getvalue()

    @classmethod
    def decode(cls, data: bytes) -> "Baked | None":
        """Return None for a damaged or outdated file, which only has to be baked again."""
        checksum, archive = data[:CHECKSUM_BYTES], data[CHECKSUM_BYTES:]
        if hashlib.sha256(archive).digest() != checksum:
            return None
        with np.load(io.BytesIO(archive)) as file:
            facts = json.loads(file["facts"].tobytes())
            if facts.get("method") != METHOD:
                return None
            terrain = None
            if facts["land"]:
                west_m, north_m, cell_m = facts["land"]
                terrain = HeightGrid(west_m, north_m, cell_m, file["land"])
            west_m, north_m, cell_m = facts["grid"]
            layout = Layout(
                name=facts["name"],
                digest=facts["digest"],
                play_area=Circle(*facts["play_area"]),
                water_level_m=facts["water_level_m"],
                top_m=facts["top_m"],
                ground=Ground(west_m, north_m, cell_m, file["ground"]),
                spawns=file["spawns"],
                loot=file["loot"],
                hills=file["hills"],
                places=tuple(Place(name, Circle(*area)) for name, area in facts["places"]),
                height_grid=terrain,
                volumes=tuple(
                    Volume(effect, tuple(place), radius_m, height_m, tuple(velocity), damage)
                    for effect, place, radius_m, height_m, velocity, damage in facts.get(
                        "volumes", ()
                    )
                ),
            )
            walkways = Walkways(
                file["vertices"], file["triangles"], file["patches"], file["borders"]
            )
            return cls(layout, walkways, file["minimap"], facts["sources"])
