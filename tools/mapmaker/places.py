"""The island's named places. Each is laid out around its own centre, on levelled ground."""

from collections.abc import Callable
from typing import NamedTuple

from tools.mapmaker import palette
from tools.mapmaker.site import Site, around, rectangle

HOUSES = ("house_ochre", "house_rose", "house_mint")
CONTAINERS = ("container_red", "container_blue", "container_yellow")


class Plan(NamedTuple):
    title: str
    x: float
    z: float
    height_m: float
    radius_m: float
    build: Callable[[Site], None]


def _put_all(site: Site, name: str, *spots: tuple[float, float, float]) -> None:
    for x, z, yaw in spots:
        site.put(name, x, z, yaw)


def _town(site: Site) -> None:
    site.paint("Square", rectangle(0, 0, 24, 21), palette.COBBLES)
    for z in (-42, 42):
        site.paint("Lane", [(-52, z), (52, z)], palette.COBBLES, 5)
    site.put("church", -20, -29)
    _put_all(site, "inn", (16, -28, 0), (-16, 28, 180))
    site.put("villa", 16, 28, 180)
    spots = [(x, z, 0 if z < 0 else 180) for x in (-62, -47, -32, 32, 47, 62) for z in (-12, 12)]
    spots += [(x, z, 0 if z < 0 else 180) for x in (-43, -28, -13, 13, 28, 43) for z in (-52, 52)]
    spots += [(38, -31, 180), (-38, 31, 0), (38, 31, 0)]
    for index, (x, z, yaw) in enumerate(spots):
        site.put(HOUSES[(index + index // 4) % 3], x, z, yaw)
    site.put("fountain", -12, -10)
    _put_all(site, "stall", (11, -15, 0), (18, -15, 0), (11, 14, 180), (18, 14, 180), (-18, 12, 90))
    _put_all(site, "lamp", *[(x, z, 0) for x in (-54, -23, 23, 54) for z in (-5, 5)])
    _put_all(site, "maple", (-52, -30, 0), (54, -29, 70), (54, 29, 20), (-54, 29, 40), (-9, 13, 0))
    _put_all(site, "truck", (40, 2, 5), (-2, 35, 85))
    site.hill(0, 0, 12)


def _harbour(site: Site) -> None:
    site.paint("Yard", rectangle(0, 0, 46, 48), palette.YARD)
    _put_all(site, "warehouse", (-28, -34, 0), (-28, -15, 0), (-28, 17, 180))
    site.put("barracks", -28, 38, 90)
    for index, (x, z) in enumerate(
        (x, z) for x in (-2, 9, 20) for z in (-38, -30, -16, 16, 24, 38)
    ):
        if index % 5 != 3:
            site.put(CONTAINERS[(index + index // 6) % 3], x, z)
        if index % 5 in (0, 2):
            site.put(CONTAINERS[(index + 1) % 3], x, z, 180, lift_m=2.6)
        if index % 2:
            site.loot(x, z + 3.2)
    for z in (-22, 22):
        site.put("crane", 36, z)
        site.put("pier", 46, z, y=3.0)
    site.put("boat", 78, -12, 4, y=0)
    site.put("boat", 92, 6, 160, y=0)
    _put_all(site, "crates", (30, -6, 20), (22, 7, 200), (38, 38, 90), (38, -38, 0))
    site.put("truck", -6, 7, 170)
    site.hill(10, 0, 10)


def _fort(site: Site) -> None:
    site.paint("Bailey", rectangle(0, 0, 30, 30), palette.DIRT)
    _put_all(site, "rampart", *[(0, 0, yaw) for yaw in (0, 90, 180, 270)])
    site.put("keep", -12, -13)
    _put_all(site, "cabin", (14, -15, 0), (-15, 15, 90))
    _put_all(site, "crates", (12, 12, 30), (19, 6, 100), (-6, 20, 0))
    _put_all(site, "hay", (20, 20, 0), (-22, 4, 40))
    site.hill(2, 2, 9)


def _farm(site: Site) -> None:
    site.paint("Yard", around(8, 26), palette.DIRT)
    crops = (palette.BARLEY, palette.LAVENDER, palette.BARLEY, palette.SOIL)
    for (x, z), crop in zip(((-52, -38), (50, -44), (-48, 48), (50, 44)), crops, strict=True):
        site.paint("Field", rectangle(x, z, 24, 18), crop)
        site.reserve(x, z, 28)
        site.put("field_wall", x - 26, z - 8)
        site.put("field_wall", x + 8, z + 20, 90)
        if crop == palette.BARLEY:
            _put_all(site, "hay", *[(x + a * 1.4, z + b, a * 20) for a, b in around(5, 11)])
    _put_all(site, "barn", (-20, -17, 0), (20, 18, 180))
    _put_all(site, "house_ochre", (17, -16, 0))
    _put_all(site, "cottage", (-17, 16, 180), (-34, 14, 180))
    _put_all(site, "silo", (-36, -13, 0), (-43, -11, 0))
    site.put("windmill", 40, -15, 40)
    _put_all(site, "crates", (7, 8, 0), (-8, -7, 45))
    site.put("truck", -8, 30, 80)
    site.hill(0, 0, 10)


def _beacon(site: Site) -> None:
    site.paint("Green", around(8, 13), palette.COBBLES)
    site.put("lighthouse", 14, -20)
    _put_all(site, "cottage", (-14, -18, 20), (-26, -3, 80), (25, 6, 270), (13, 24, 200))
    _put_all(site, "field_wall", (-2, -33, 90), (33, -10, 0), (-24, 24, 50))
    _put_all(site, "crates", (3, 4, 10))
    site.put("lamp", -6, -6)


def _camp(site: Site) -> None:
    site.paint("Clearing", around(9, 24), palette.DIRT)
    _put_all(site, "cabin", (-24, -16, 40), (-8, -28, 10), (12, -28, 350), (-30, 14, 110))
    _put_all(site, "cabin", (-16, 28, 150))
    site.put("barn", 25, 20, 200)
    _put_all(site, "watchtower", (34, -14, 0))
    _put_all(site, "logs", (8, -10, 30), (13, -12, 30), (-11, 9, 100), (-38, -6, 0), (7, 34, 0))
    _put_all(site, "crates", (-10, -12, 0), (9, 8, 60))
    site.put("truck", -22, 4, 15)


def _temple(site: Site) -> None:
    site.paint("Court", around(12, 33), palette.COBBLES)
    site.put("temple", 0, 0)
    _put_all(site, "column", *[(x, z, 0) for x, z in around(12, 29)])
    _put_all(site, "ruin", (-30, -29, 45), (30, -29, 315), (30, 29, 225), (-30, 29, 135))
    _put_all(site, "palm", *[(x, z, x * 9) for x, z in around(10, 50)])
    site.hill(0, 0, 7, lift_m=8.4)


def _station(site: Site) -> None:
    site.paint("Apron", rectangle(0, 0, 27, 25), palette.ASPHALT)
    site.put("radar", 17, -18)
    site.put("mast", 22, 18)
    _put_all(site, "barracks", (-17, -16, 0), (-17, 16, 180))
    site.put("watchtower", 35, 4)
    _put_all(site, "barrier", (-30, 6, 0), (-30, -6, 0), (8, 28, 90), (-7, 28, 90), (0, -27, 90))
    _put_all(site, "container_yellow", (2, -18, 90))
    _put_all(site, "truck", (9, 14, 90))
    _put_all(site, "crates", (8, -6, 0), (-6, 5, 120))


def _resort(site: Site) -> None:
    site.paint("Promenade", [(-44, 0), (44, 0)], palette.DIRT, 5)
    _put_all(site, "beach_hut", *[(x, 11 - abs(x) / 12, 0) for x in (-36, -18, 0, 18, 36)])
    _put_all(site, "villa", (-16, -14, 0), (16, -14, 0))
    _put_all(site, "stall", (-33, -8, 0), (33, -8, 0))
    _put_all(site, "parasol", *[(x, 27 + x % 7, 0) for x in range(-30, 31, 12)])
    _put_all(site, "palm", *[(x, 19, x * 7) for x in (-45, -27, -9, 9, 27, 45)])
    site.put("boat", 20, 95, 30, y=0)


PLANS = (
    Plan("Saltmarket", 20, 70, 12, 76, _town),
    Plan("Gull Harbour", 385, 70, 3, 60, _harbour),
    Plan("Fort Kestrel", -230, -210, 44, 54, _fort),
    Plan("Barley Farm", -270, 90, 10, 62, _farm),
    Plan("Beacon Point", 300, -330, 17, 41, _beacon),
    Plan("Timber Camp", -20, -330, 15, 46, _camp),
    Plan("Sun Temple", 220, 290, 14, 50, _temple),
    Plan("Radar Station", 130, -140, 58, 44, _station),
    Plan("Coral Sands", -110, 385, 2.2, 50, _resort),
)
