"""Derives everything that a bake holds from a map's scene, once that is in the tree."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from constrictor.arrays import Floats
from constrictor.layout import VOLUMES_MAX, Layout, Place, Volume
from constrictor.maps import minimap, survey
from constrictor.maps.baked import Baked
from constrictor.maps.survey import MapError
from constrictor.maps.walkways import Grain, join_tiles, nearest_triangles
from godot import Node
from scripts.maps import navigation_baker
from scripts.maps.hill import Hill
from scripts.maps.loot_point import LootPoint
from scripts.maps.marker import MapMarker
from scripts.maps.named_place import NamedPlace
from scripts.maps.node_search import find_all
from scripts.maps.physics_queries import PhysicsQueries
from scripts.maps.play_area import PlayArea
from scripts.maps.spawn_point import SpawnPoint
from scripts.maps.surfaces import gather_surfaces
from scripts.maps.terrain import Terrain
from scripts.maps.volume_marker import VolumeMarker

Marker = TypeVar("Marker", bound=MapMarker)


def bake_map(
    scene: Node, world: PhysicsQueries, key: tuple[str, str, str], report: Callable[[str], None]
) -> Baked:
    """`key` is the map's name, its digest and the hash of its sources."""
    name, digest, sources = key
    play_area = _play_area(scene)
    area, water_m = play_area.circle(), play_area.water_m()

    def sound(kind: type[Marker]) -> tuple[list[Marker], Floats]:
        """Return the markers that can be used, and where they come to rest."""
        markers = find_all(scene, kind)
        points = np.array([tuple(marker.global_position) for marker in markers]).reshape(-1, 3)
        footings = zip(markers, survey.faults(world, points, area, water_m), strict=True)
        faults = [marker.size_fault() or footing for marker, footing in footings]
        for marker, fault in zip(markers, faults, strict=True):
            if fault:
                print(f"{name}: left out {scene.get_path_to(marker)}, which {fault}")
        kept = [index for index, fault in enumerate(faults) if not fault]
        return [markers[index] for index in kept], survey.settle(world, points[kept])[0]

    solids = navigation_baker.collider_triangles(scene)
    if not len(solids):
        raise MapError("it has no static colliders on collision layer 1")
    spawns, loot, (hills, hill_feet) = sound(SpawnPoint)[1], sound(LootPoint)[1], sound(Hill)
    if not len(spawns):
        raise MapError("it has no spawn point where a player can stand")
    grain = Grain.for_radius(area.radius_m)
    tiles = navigation_baker.bake_tiles(solids, area, water_m, grain, report)
    walkways = join_tiles(tiles, grain, np.vstack([spawns, hill_feet]))
    walkable = walkways.vertices[walkways.triangles].astype(np.float64)
    if nearest_triangles(walkable, spawns[:1])[0] < 0:
        raise MapError("there is no room to walk around its first spawn point")
    report("ground")
    top_m = float(solids[..., 1].max())
    layout = Layout(
        name=name,
        digest=digest,
        play_area=area,
        water_level_m=water_m,
        top_m=top_m,
        ground=survey.find_ground(world, walkable, area, water_m),
        spawns=spawns,
        loot=loot,
        hills=np.column_stack([hill_feet, [hill.radius_m for hill in hills]]),
        places=tuple(Place(place.title, place.circle()) for place in find_all(scene, NamedPlace)),
        land=survey.find_land(world, area, top_m),
        volumes=_volumes(scene, name),
    )
    if not len(layout.ground.points()):
        raise MapError("it has no dry ground to stand on")
    report("minimap")
    strokes = [stroke for terrain in find_all(scene, Terrain) for stroke in terrain.strokes()]
    picture = minimap.draw(gather_surfaces(scene), strokes, area, water_m)
    return Baked(layout, walkways, picture, sources)


def _volumes(scene: Node, name: str) -> tuple[Volume, ...]:
    volumes = []
    for marker in find_all(scene, VolumeMarker):
        if fault := marker.size_fault():
            print(f"{name}: left out {scene.get_path_to(marker)}, which {fault}")
        else:
            volumes.append(marker.volume())
    if len(volumes) > VOLUMES_MAX:
        raise MapError(f"it has {len(volumes)} volumes, and may have {VOLUMES_MAX}")
    return tuple(volumes)


def _play_area(scene: Node) -> PlayArea:
    areas = find_all(scene, PlayArea)
    if len(areas) != 1:
        raise MapError(f"it needs one PlayArea marker, and has {len(areas)}")
    if fault := areas[0].size_fault():
        raise MapError(f"its play area {fault}")
    return areas[0]
