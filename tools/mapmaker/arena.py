"""The arena: a walled citadel on an islet. Its four quarters are alike, but for their colours."""

from functools import partial

import numpy as np

from constrictor.maps.terrain import smoothstep
from tools.generated import Output
from tools.mapmaker import palette
from tools.mapmaker.carpentry import FLOOR_M, STOREY_M, Finish, crate, parapet, shell, stairs
from tools.mapmaker.model import Prop
from tools.mapmaker.palette import CREAM, SANDSTONE, Colour
from tools.mapmaker.relief import Relief
from tools.mapmaker.site import Site, around

HALF_M = 38
GROUND_M = 3.0
DECK_M = FLOOR_M + STOREY_M
QUARTERS = {"Red": palette.RED, "Blue": palette.BLUE, "Gold": palette.YELLOW, "Teal": palette.TEAL}


def write(output: Output) -> None:
    relief = Relief(cells=64)
    distance_m = np.hypot(relief.x, relief.z) + 12 * relief.noise(45, 1)
    relief.heights_m = np.interp(distance_m, (70, 100, 150), (4, 0, -10))
    relief.heights_m += 24 * relief.bump(-30, -85, 24) + 17 * relief.bump(80, 40, 20)
    relief.heights_m += relief.noise(14, 2) * smoothstep(0, 6, relief.heights_m)
    relief.level(0, 0, 58, GROUND_M - 0.1, 10)
    site = Site(output, "arena", relief, radius_m=55)
    site.open_folder("Dais")
    site.adopt("citadel", "dais", _dais)
    site.put("dais", 0, 0, y=GROUND_M)
    site.hill(0, 0, 6.5, lift_m=DECK_M + 0.1)
    site.name_place("The Dais", 11)
    for turn, (name, colour) in enumerate(QUARTERS.items()):
        site.open_folder(f"{name} Quarter", yaw=90 * turn)
        site.adopt("citadel", f"quarter_{name.lower()}", partial(_quarter, colour=colour))
        site.put(f"quarter_{name.lower()}", 0, 0, y=GROUND_M)
        site.name_place(f"{name} Court", 15, 20, 20)
        site.hill(17, 16, 5, lift_m=0.1)
        site.launch_pad(-5.5, 14.5, 0, up=15.5, forward=6.5, lift_m=0.1)
        site.put("stall", 27, 9, 270, y=GROUND_M)
        site.put("palm", 7, 26, 70 * turn, y=GROUND_M)
        site.put("column", 11, 21, y=GROUND_M)
        site.put("crates", 18, 6, 15, y=GROUND_M)
        for x, z, lift_m in ((-8, 35, 0), (9, 35.5, 0), (33, 30, FLOOR_M), (35.5, 21, 0)):
            site.spawn(x, z, lift_m + 0.1)
        for x, z, lift_m in ((-14, 35.5, 1), (15, 35.5, 1), (26, 29, 1), (33, 30, 2)):
            site.spawn(x, z, FLOOR_M + lift_m * STOREY_M + 0.1)
    site.open_folder("Shore")
    for index, (x, z) in enumerate(around(26, 1)):
        radius_m = 63 + index * 7 % 20
        name = ("palm", "palm", "crag", "palm", "boulder")[index % 5]
        site.put(name, x * radius_m, z * radius_m, index * 50, -0.3, 1.2 + index % 3 * 0.3)
    site.save()


def _dais(model: Prop) -> None:
    """A deck over a hall of pillars, under a canopy."""
    model.box((-HALF_M - 2, HALF_M + 2), (-2, 0), (-HALF_M - 2, HALF_M + 2), palette.PAVING)
    model.box((-9, 9), (DECK_M - 0.4, DECK_M), (-9, 9), palette.patterned(SANDSTONE, palette.TILES))
    model.box((-1.5, 1.5), (0, DECK_M - 0.4), (-1.5, 1.5), palette.BRICK)
    for turn in range(4):
        with model.at(yaw=90 * turn):
            model.box((3, 8.9), (0, DECK_M - 0.4), (8.2, 8.9), SANDSTONE)
            model.box((8.2, 8.9), (0, DECK_M - 0.4), (6, 8.2), SANDSTONE)
            model.box((-9, -1.8), (DECK_M, DECK_M + 1.05), (8.6, 9), SANDSTONE)
            model.box((1.8, 4.6), (DECK_M, DECK_M + 1.05), (8.6, 9), SANDSTONE)
            with model.at(6.4, 0, 14.5, yaw=90):
                stairs(model, (0, 5.5), (0, DECK_M), (-1.6, 1.6), CREAM)
            with model.at(4, DECK_M, 4):
                model.lathe(8, [(0.75, 0), (0.6, 5)], palette.WHITE)
            model.loot(4.5, 0, 4.5)
            model.loot(0, DECK_M, 5)
    top = DECK_M + 5
    model.box((-5.2, 5.2), (top, top + 0.7), (-5.2, 5.2), SANDSTONE)
    dome = [(4.8, top + 0.7), (4.4, top + 2.4), (3, top + 4), (0, top + 5)]
    model.lathe(12, dome, palette.TERRACOTTA)


def _quarter(model: Prop, colour: Colour) -> None:
    """The south wall with its gallery, the bridge to the dais, and the south-east tower."""
    model.box((-HALF_M, HALF_M + 2), (0, 9.5), (HALF_M, HALF_M + 2), SANDSTONE)
    for x in range(-36, 40, 4):
        model.box((x, x + 2), (9.5, 10.6), (HALF_M, HALF_M + 2), SANDSTONE)
    with model.at(HALF_M + 2.5, 0, HALF_M + 2.5):
        model.lathe(8, [(3.8, -2), (3.4, 15)], SANDSTONE)
        model.lathe(8, [(4.2, 15), (0, 21)], palette.patterned(colour, palette.PLANKS))
    for x in (-16, -6, 4, 14):
        banner = [(x, 9), (x + 2, 9), (x + 2, 5.6), (x + 1, 4.8), (x, 5.6)]
        model.sheet([(*corner, HALF_M - 0.04) for corner in banner], (x, 7, 99), colour)
    _gallery(model, colour)
    finish = Finish(palette.WHITE, colour, colour, palette.WOOD)
    with model.at(30.5, 0, 32, yaw=180):
        floors = [("wdw", "d.", ".", ".."), ("www", "wd", ".", "..")]
        with model.at(y=shell(model, (7.5, 6), floors, finish, terrace=True)):
            parapet(model, (7.5, 6), palette.patterned(colour, palette.BLOCKS))
    inlay = [(17 + x, 0.02, 16 + z) for x, z in around(8, 5.4)]
    model.sheet(inlay, (17, -1, 16), palette.patterned(colour, palette.TILES))
    model.box((15, 21), (0, 1.3), (21.6, 22.3), palette.BRICK)
    model.box((22.6, 23.3), (0, 2.6), (13, 18), palette.BRICK)
    model.box((-9, -4), (0, 2.6), (19, 19.7), palette.BRICK)
    crate(model, 13.5, 0, 12.5, 1.4)
    crate(model, 3.5, 0, 20, 1.6)
    model.loot(17, 0, 16)
    model.loot(0, 0, 23)


def _gallery(model: Prop, colour: Colour) -> None:
    deck, rail = (DECK_M - 0.35, DECK_M), (DECK_M, DECK_M + 1.05)
    boards = palette.patterned(colour, palette.RIBS)
    model.box((-26, 23), deck, (32, HALF_M), palette.WOOD)
    model.box((-1.8, 1.8), deck, (9, 32), palette.WOOD)
    for span in ((-26, -21.4), (-18.6, -1.8), (1.8, 19)):
        model.box(span, rail, (32, 32.25), boards)
    for side in (-1.8, 1.6):
        model.box((side, side + 0.2), rail, (14, 26), boards)
    for x in (-24.0, -13, -3, 3, 12):
        model.box((x - 0.5, x + 0.5), (0, deck[0]), (32, 33), SANDSTONE)
    for x in (-5, 6):
        model.box((x - 0.3, x + 0.3), (0, deck[0]), (35, HALF_M), SANDSTONE)
    model.box((-1.2, 1.2), (0, deck[0]), (17, 18), SANDSTONE)
    with model.at(-20, 0, 26.5, yaw=270):
        stairs(model, (0, 5.5), (0, DECK_M), (-1.4, 1.4), CREAM)
    for x in (-11, 11.5):
        crate(model, x, DECK_M, 37, 2)
    for x, y, z in ((0, DECK_M, 20), (0, DECK_M, 35), (-23, DECK_M, 35), (0, 0, 35.5), (17, 0, 35)):
        model.loot(x, y, z)
