"""Derives everything that a bake holds from a map's scene, once that is in the tree."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from constrictor.maps import minimap, placement, survey
from constrictor.maps.baked import Baked
from constrictor.maps.level import NOT_SOLID
from constrictor.maps.survey import MapError
from constrictor.maps.walkways import Grain, join_tiles, largest_islands, nearest_triangles
from constrictor.wire.grid import Grid
from constrictor.world.layout import VOLUMES_MAX, Layout, Place
from constrictor_kit.arrays import Floats
from godot import Node
from scripts.maps import navigation_baker
from scripts.maps.hill import Hill
from scripts.maps.level_scene import LevelScene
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

Kind = TypeVar("Kind", bound=MapMarker)


def bake_map(
    scene: Node,
    world: PhysicsQueries,
    key: tuple[str, str, str],
    report: Callable[[str], None],
    title: str = "",
) -> Baked:
    """`key` is the map's name, its digest and the hash of its sources.

    A map file is given the markers that it lacks.
    """
    name, digest, sources = key
    play_area = _play_area(scene)
    area, water_m = play_area.circle(), play_area.water_m()

    def is_usable(marker: MapMarker, footing_fault: str = "") -> bool:
        if fault := marker.size_fault() or footing_fault:
            print(f"{title or name}: left out {scene.get_path_to(marker)}, which {fault}")
        return not fault

    def sound(kind: type[Kind]) -> tuple[list[Kind], Floats]:
        """Return the markers that can be used, and where they come to rest."""
        markers = find_all(scene, kind)
        points = np.array([tuple(marker.global_position) for marker in markers]).reshape(-1, 3)
        footings = zip(markers, survey.faults(world, points, area, water_m), strict=True)
        kept = [at for at, (marker, footing) in enumerate(footings) if is_usable(marker, footing)]
        return [markers[at] for at in kept], survey.settle(world, points[kept])[0]

    solids = navigation_baker.collider_triangles(scene)
    if not len(solids):
        raise MapError("it has no static colliders on collision layer 1")
    spawns, loot, (hills, hill_feet) = sound(SpawnPoint)[1], sound(LootPoint)[1], sound(Hill)
    file = scene if isinstance(scene, LevelScene) else None
    if not len(spawns) and not file:
        raise MapError("it has no spawn point where a player can stand")
    grain = Grain.for_radius(area.radius_m)
    tiles = navigation_baker.bake_tiles(solids, area, water_m, grain, report)
    if file and not len(spawns):
        islands = largest_islands(tiles, grain, placement.ISLANDS_TRIED)
        marked = np.vstack([hill_feet, loot])
        chosen = placement.choose_ground(world, islands, file.solids.fronts, marked, area, water_m)
        spawns = placement.Spots(world, chosen, area, water_m).spawns()
        report(f"placed {len(spawns)} spawn points")
    walkways = join_tiles(tiles, grain, np.vstack([spawns, hill_feet]))
    walkable = walkways.vertices[walkways.triangles].astype(np.float64)
    if nearest_triangles(walkable, spawns[:1])[0] < 0:
        raise MapError("there is no room to walk around its first spawn point")
    circles = np.column_stack([hill_feet, [hill.radius_m for hill in hills]])
    if file and not (len(loot) and len(circles)):
        spots = placement.Spots(world, walkable, area, water_m)
        if not len(loot):
            report(f"placed {len(loot := spots.loot())} loot points")
        if not len(circles):
            report(f"placed {len(circles := spots.hills())} hills")
    report("ground")
    volumes = tuple(each.volume() for each in find_all(scene, VolumeMarker) if is_usable(each))
    if len(volumes) > VOLUMES_MAX:
        raise MapError(f"it has {len(volumes)} volumes, and may have {VOLUMES_MAX}")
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
        hills=circles,
        places=tuple(Place(place.title, place.circle()) for place in find_all(scene, NamedPlace)),
        height_grid=survey.find_height_grid(world, area, top_m),
        volumes=volumes,
    )
    layout = survey.without_hazards(layout)
    if not len(layout.ground.points()):
        raise MapError("it has no dry ground to stand on")
    report("minimap")
    strokes = [stroke for terrain in find_all(scene, Terrain) for stroke in terrain.strokes()]
    if file:
        _check_height(layout)
        surfaces = file.surfaces(placement.roof_height_m(layout.ground, solids, area))
    else:
        surfaces = gather_surfaces(scene)
    picture = minimap.draw(surfaces, strokes, area, water_m)
    return Baked(layout, walkways, picture, sources)


def _check_height(layout: Layout) -> None:
    """Positions are sent as distances from the highest solid."""
    height_m, reach_m = layout.top_m - layout.ground.points()[:, 1].min(), Grid(layout).reach_m
    if height_m > reach_m:
        raise MapError(
            f"its highest solid is {height_m:,.0f} m above its lowest ground, and the limit at its "
            f"width is {reach_m:,.0f} m. Name a sky or a tower ...{NOT_SOLID}"
        )


def _play_area(scene: Node) -> PlayArea:
    areas = find_all(scene, PlayArea)
    if len(areas) != 1:
        raise MapError(f"it needs one PlayArea marker, and has {len(areas)}")
    if fault := areas[0].size_fault():
        raise MapError(f"its play area {fault}")
    return areas[0]
