"""The island: its coast and hills, the roads between its places, and the country in between."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from constrictor.maps.terrain import smoothstep, value_noise
from constrictor_kit.arrays import Floats
from tools.generated import Output
from tools.mapmaker import palette
from tools.mapmaker.places import PLANS
from tools.mapmaker.relief import Relief
from tools.mapmaker.site import Site
from tools.scene_builder import pose

SEED = 11
PLAY_RADIUS_M = 550
SPAWNS = 160
HILLS = (
    (130, -140, 105, 50),
    (-230, -210, 110, 36),
    (-100, 230, 65, 24),
    (270, -70, 55, 16),
    (120, 220, 55, 15),
    (-370, -50, 60, 20),
    (90, -330, 60, 18),
)
"""Each is x, z, radius and height."""
LAKE = (-85, -75)
HIGHWAYS = (
    [
        (-270, 90),
        (-200, 90),
        (-130, 55),
        (-70, 70),
        (20, 70),
        (110, 70),
        (200, 105),
        (290, 70),
        (345, 70),
    ],
    [(20, -5), (20, 70), (20, 150), (10, 230), (-40, 300), (-110, 325), (-110, 385)],
    [(20, -5), (15, -70), (-5, -150), (-30, -240), (-20, -330)],
    [(290, 70), (330, -20), (335, -130), (285, -230), (292, -318)],
)
TRACKS = (
    [(-270, 90), (-270, 20), (-255, -60), (-230, -130), (-230, -185)],
    [(-205, -210), (-150, -210), (-90, -245), (-30, -240)],
    [(110, 70), (170, 10), (190, -50), (130, -75), (130, -120)],
    [(200, 105), (235, 170), (220, 220), (220, 262)],
    [(10, 230), (80, 300), (150, 290), (192, 290)],
    [(-270, 90), (-270, 170), (-235, 270), (-170, 320), (-110, 325)],
    [(-20, -330), (50, -315), (130, -270), (210, -265), (285, -230)],
)
HOMESTEADS = (
    ("cabin", -135, -5, 140),
    ("cottage", -175, 115, 180),
    ("house_rose", 215, 70, 0),
    ("barn", 50, 215, 270),
    ("cabin", -350, -140, 60),
    ("cottage", 365, -110, 270),
    ("house_mint", -285, 240, 70),
    ("ruin", -100, 225, 20),
    ("cabin", 140, -300, 10),
    ("watchtower", -372, -48, 0),
    ("ruin", 335, 215, 60),
    ("house_ochre", -45, -170, 90),
    ("beach_hut", 70, 385, 0),
    ("cabin", -160, -330, 30),
    ("watchtower", 268, -70, 90),
    ("cottage", -390, 150, 90),
    ("warehouse", 245, -205, 60),
)
COVER = (
    (("hay", -1.8, 0, 0), ("hay", 1.9, 1, 70)),
    (("field_wall", 0, -3, 90), ("hay", 1, 1.5, 20)),
    (("sandbags", 0, 0, 0),),
    (("broken_wall", 0, 0, 0),),
    (("broken_wall", -1, -1, 0), ("hay", 2.5, 2.5, 0)),
    (("field_wall", 0, 0, 0),),
)
"""What may stand in an open field: each piece's name, x, z and yaw."""
OPEN_M = 7.0
"""Level ground with nothing within this distance is given cover."""
LAUNCH_PADS = 16


def write(output: Output) -> None:
    highways, tracks = ([_rounded(line) for line in lines] for lines in (HIGHWAYS, TRACKS))
    site = Site(output, "island", _relief([*highways, *tracks]), PLAY_RADIUS_M)
    for track in tracks:
        site.paint("Track", track, palette.DIRT, 5)
    for highway in highways:
        site.paint("Road", highway, palette.ASPHALT, 7)
    for plan in PLANS:
        site.open_folder(plan.title, plan.x, plan.z)
        site.name_place(plan.title, plan.radius_m)
        plan.build(site)
    site.open_folder("Homesteads")
    for name, x, z, yaw in HOMESTEADS:
        site.put(name, x, z, yaw)
    random = np.random.default_rng(SEED)
    _scatter_supplies(site, random, [*highways, *tracks])
    site.open_folder("Spawns")
    _scatter_spawns(site, random)
    for plan in PLANS:
        site.reserve(plan.x, plan.z, plan.radius_m - 6)
    for road in (*highways, *tracks):
        for x, z in _evenly(road):
            site.reserve(x, z, 5)
    _scatter_nature(site, random)
    _scatter_launch_pads(site, random)
    _scatter_cover(site, random)
    site.save()


def _rounded(line: list[tuple[int, int]]) -> Floats:
    """Cut the corners off a line until it curves."""
    points = np.array(line, dtype=np.float64)
    for _ in range(2):
        cuts = [(3 * a + b, a + 3 * b) for a, b in itertools.pairwise(points)]
        points = np.vstack([points[0], np.reshape(cuts, (-1, 2)) / 4, points[-1]])
    return points


def _evenly(line: Floats, step_m: float = 6) -> Floats:
    along = np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])
    stops = np.arange(0, along[-1], step_m)
    return np.column_stack([np.interp(stops, along, axis) for axis in line.T])


def _relief(roads: list[Floats]) -> Relief:
    relief = Relief(cells=224)
    inland_m = 462 - np.hypot(relief.x, relief.z) + 34 * relief.noise(170, 1)
    inland_m += 12 * relief.noise(60, 2) + 55 * relief.bump(320, -345, 70)
    for x, z, radius_m in ((190, -440, 75), (-400, 270, 85), (130, 450, 60), (-420, -220, 60)):
        inland_m -= 85 * relief.bump(x, z, radius_m)
    land = 9 + 6 * relief.noise(130, 3) + 2.6 * relief.noise(48, 4) + 0.5 * relief.noise(15, 5)
    for x, z, radius_m, height_m in HILLS:
        land += height_m * relief.bump(x, z, radius_m) * (1 + 0.16 * relief.noise(36, 6))
    shore = np.interp(inland_m, (-75, -15, 0, 30), (-10, -1.6, 0, 2))
    relief.heights_m = shore + np.maximum(land, 0.5) * smoothstep(18, 110, inland_m)
    relief.level(*LAKE, 14, -3, 58)
    relief.level(LAKE[0] - 35, LAKE[1] - 20, 8, -2, 45)
    relief.dig(-110, 490, 30, -3, 30)
    for plan in PLANS:
        relief.level(plan.x, plan.z, plan.radius_m, plan.height_m, 45)
    for road in roads:
        relief.grade(_evenly(road))
    for plan in PLANS:
        relief.level(plan.x, plan.z, plan.radius_m + 3, plan.height_m, 14)
    for z in (40, 70, 100):
        relief.dig(490, z, 38, -5, 14)
    for _, x, z, _ in HOMESTEADS:
        relief.level(x, z, 17, max(2.2, float(relief.at(x, z))), 16)
    return relief


def _scatter_supplies(site: Site, random: np.random.Generator, roads: list[Floats]) -> None:
    """Leave crates by the roads, so that a poor landing is not a hopeless one."""
    site.open_folder("Supplies")
    for road in roads:
        for x, z in _evenly(road, 38) + random.choice((-8, 8), 2):
            on_road = min(np.hypot(*(_evenly(other) - (x, z)).T).min() for other in roads) < 7
            in_place = any(np.hypot(x - p.x, z - p.z) < p.radius_m for p in PLANS)
            if (
                not (on_road or in_place)
                and site.is_free(x, z, 4)
                and site.relief.slope(x, z) < 0.2
            ):
                site.put("crates", x, z, int(random.integers(360)), lift_m=-0.15)
                site.reserve(x, z, 3.5)


def _scatter_spawns(site: Site, random: np.random.Generator) -> None:
    chosen = np.full((1, 2), np.inf)
    for x, z in random.uniform(-480, 480, (20_000, 2)).round():
        if len(chosen) > SPAWNS:
            return
        gentle = site.relief.at(x, z) > 1.5 and site.relief.slope(x, z) < 0.3
        if gentle and np.hypot(*(chosen - (x, z)).T).min() > 42 and site.is_free(x, z, 4):
            chosen = np.vstack([chosen, (x, z)])
            site.spawn(x, z)
            site.loot(x + 1.5, z)


def _scatter_nature(site: Site, random: np.random.Generator) -> None:
    spots = random.uniform(-510, 510, (34_000, 2)).round(1)
    woods = value_noise(spots[:, 0] / 120, spots[:, 1] / 120, 8)
    woods += 0.45 * np.exp(-((np.hypot(spots[:, 0] + 20, spots[:, 1] + 330) / 150) ** 2))
    site.open_folder("Nature")
    for (x, z), wood, (draw, kind, size) in zip(
        spots, woods, random.random((len(spots), 3)), strict=True
    ):
        height_m, slope = float(site.relief.at(x, z)), site.relief.slope(x, z)
        if height_m < 0.6:
            continue
        if height_m < 2.6:
            name = "palm" if z > 120 else "boulder"
            chance = 0.07 if z > 120 else 0.025
        elif slope > 0.5:
            name, chance = ("crag" if kind < 0.4 else "boulder"), 0.12
        elif wood > 0.6:
            broadleaf = "maple" if x > 90 and kind < 0.55 else "oak"
            name, chance = ("pine" if z + 240 * kind < 20 else broadleaf), 0.42
        else:
            name, chance = (
                ("oak", "bush", "boulder", "pine", "bush", "crag")[int(kind * 5.3)],
                0.085,
            )
        scale = round(0.85 + 0.5 * size, 1)
        # Gaps stay wider than a player, so that nobody is wedged between two of them.
        if draw < chance and site.is_free(x, z, site.reach_m(name) * scale + 1.2):
            site.put(name, x, z, int(size * 7200) % 360, -0.4 * slope, scale)


def _open_ground(site: Site, random: np.random.Generator, slope_max: float) -> Iterator[Floats]:
    """Yield spots in no order, each still open when it is yielded."""
    for spot in random.uniform(-470, 470, (20_000, 2)).round(1):
        is_level = site.relief.at(*spot) > 3 and site.relief.slope(*spot) < slope_max
        if is_level and site.is_free(spot[0], spot[1], OPEN_M):
            yield spot


def _scatter_launch_pads(site: Site, random: np.random.Generator) -> None:
    """Each throws toward the middle, which is where most circles end."""
    site.open_folder("Launch pads")
    chosen = np.zeros((1, 2))
    for x, z in _open_ground(site, random, 0.08):
        if len(chosen) <= LAUNCH_PADS and np.hypot(*(chosen - (x, z)).T).min() > 130:
            chosen = np.vstack([chosen, (x, z)])
            site.launch_pad(x, z, round(math.degrees(math.atan2(x, z))), up=26, forward=18)


def _scatter_cover(site: Site, random: np.random.Generator) -> None:
    site.open_folder("Cover")
    for x, z in _open_ground(site, random, 0.2):
        yaw = int(random.integers(360))
        for name, east, south, turn in COVER[random.integers(len(COVER))]:
            at_x, _, at_z, _ = (pose(x, 0, z, yaw) @ (east, 0, south, 1)).round(1)
            site.put(name, at_x, at_z, (yaw + turn) % 360, -0.5 * site.relief.slope(x, z))
        site.reserve(x, z, 1.5 * OPEN_M)
