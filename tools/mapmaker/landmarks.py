"""The large, one-of-a-kind structures by which players tell where they are."""

import math

from tools.generated import by_name
from tools.mapmaker import palette
from tools.mapmaker.carpentry import Finish, crate, parapet, shell, stairs
from tools.mapmaker.model import Prop, ring
from tools.mapmaker.palette import RIBS, patterned


def lighthouse(model: Prop) -> None:
    finish = Finish(palette.WHITE, palette.RED, palette.SLATE, palette.PAVING)
    floors = [("wdw", "d.", "...", "w."), ("www", "ww", "w...w", "ww")]
    top = shell(model, (6.5, 7.5), floors, finish, terrace=True)
    with model.at(y=top):
        parapet(model, (6.5, 7.5), palette.WHITE)
        for band in range(6):
            profile = [(3.2 - 0.18 * step, 3.6 * step) for step in (band, band + 1)]
            model.lathe(10, profile, palette.WHITE if band % 2 else palette.RED)
        model.lathe(10, [(2.1, 21.6), (3.2, 22.4)], palette.IRON)
        model.lathe(10, [(1.7, 22.4), (1.7, 25)], palette.YELLOW)
        model.lathe(10, [(2.4, 25), (0, 27.6)], palette.RED)


def windmill(model: Prop) -> None:
    model.lathe(8, [(4.2, -1), (4.0, 2.5)], palette.STONE)
    model.lathe(8, [(3.8, 2.5), (2.5, 13)], palette.WHITE)
    model.lathe(8, [(3.0, 13), (2.2, 15.2), (0, 16.6)], palette.TERRACOTTA)
    model.beam((0, 13.8, 2), (0, 13.8, 4.5), 0.6, palette.BARK)
    for sail in range(4):
        cos, sin = math.cos(0.5 + sail * math.pi / 2), math.sin(0.5 + sail * math.pi / 2)
        model.beam((0, 13.8, 4.3), (9.5 * cos, 13.8 + 9.5 * sin, 4.3), 0.3, palette.BARK)
        cloth = ((2, 0.15), (9.4, 0.15), (9.4, 2.1), (2, 1.7))
        outline = [(a * cos - b * sin, 13.8 + a * sin + b * cos) for a, b in cloth]
        model.prism(outline, (4.25, 4.35), palette.CREAM)


def silo(model: Prop) -> None:
    model.lathe(10, [(3, -1), (3, 12)], patterned(palette.CONCRETE, palette.PLANKS))
    model.lathe(10, [(3.2, 12), (2.2, 13.6), (0, 14.5)], palette.RED)


def crane(model: Prop) -> None:
    for z in (-4, 4):
        for x in (-5, 5):
            model.beam((x, -0.5, z), (x * 0.7, 17, z), 0.9, palette.YELLOW)
        model.beam((-4.4, 7, z), (4.4, 7, z), 0.6, palette.YELLOW)
        model.beam((-4.4, 7, z), (3.5, 16.5, z), 0.45, palette.YELLOW)
    model.box((-4.5, 4.5), (17, 18), (-4.6, 4.6), palette.YELLOW)
    model.box((-10, 24), (18, 19.2), (-0.9, 0.9), palette.YELLOW)
    model.box((-10, -5), (19.2, 22), (-1.8, 1.8), patterned(palette.WHITE, RIBS))
    model.beam((0, 19, 0), (0, 27, 0), 0.7, palette.RED)
    for end in ((22, 19.2, 0), (-8, 22, 0)):
        model.beam((0, 26.8, 0), end, 0.2, palette.IRON)
    model.beam((20, 18, 0), (20, 10, 0), 0.15, palette.IRON)
    model.box((19.5, 20.5), (9, 10), (-0.4, 0.4), palette.RED)


def pier(model: Prop) -> None:
    """Runs east from the shore. A slipway at its side lets swimmers out."""
    model.box((-6, 46), (-14, 0.12), (-4, 4), palette.PAVING)
    model.prism([(30, 0.12), (42, -5), (42, -14), (30, -14)], (4, 7), palette.CONCRETE)
    model.box((26, 30), (-14, 0.12), (4, 7), palette.PAVING)
    for x in (8, 20, 44):
        for z in (-3.6, 3.6):
            with model.at(x, 0, z):
                model.lathe(6, [(0.25, 0), (0.35, 0.8)], palette.IRON)
    crate(model, 36, 0.12, -2, 1.5)
    for x in (18, 40):
        model.loot(x, 0.12, 0)


def rampart(model: Prop) -> None:
    """One side of a 64 m square fort centred on the origin: gate, wall walk, stairs and turret."""
    stone, walk = palette.STONE, 5.0
    for span in ((-28.5, -2.5), (2.5, 28.5)):
        model.box(span, (-3, walk), (28.5, 32), stone)
    model.box((-2.5, 2.5), (3.8, walk), (28.5, 32), stone)
    model.box((28.5, 32), (-3, walk), (28.5, 32), stone)
    model.box((-32, 31.5), (walk, walk + 1), (31.5, 32), stone)
    for left in range(-28, 28, 3):
        model.box((left, left + 1.6), (walk + 1, walk + 1.9), (31.5, 32), stone)
    stairs(model, (7, 15), (0, walk), (26, 28.5), stone)
    model.box((15, 18), (-1, walk), (26, 28.5), stone)
    with model.at(34, 0, 34):
        model.lathe(8, [(4.6, -4), (4, 11)], stone)
        model.lathe(8, [(4.8, 11), (0, 17)], patterned(palette.RED, palette.PLANKS))
    for x in (-5.5, 4):
        banner = [(x, 5.6), (x + 1.5, 5.6), (x + 1.5, 2.4), (x + 0.75, 1.8), (x, 2.4)]
        model.sheet([(*corner, 32.04) for corner in banner], (x, 3, 0), palette.RED)
    for x in (-20, 0, 22):
        model.loot(x, walk, 30)


def temple(model: Prop) -> None:
    stone = palette.SANDSTONE
    for tier, half in enumerate((17, 12.5, 8)):
        top = 2.8 * (tier + 1)
        model.box((-half, half), (top - 2.8 - (tier == 0), top), (-half, half), stone)
    for turn in range(4):
        with model.at(yaw=90 * turn):
            stairs(model, (-22, -17), (0, 2.8), (-2.5, 2.5), palette.CREAM)
            stairs(model, (-6, -1), (2.8, 5.6), (12.5, 14.8), palette.CREAM)
            model.box((-1, 2), (2.8, 5.6), (12.5, 14.8), stone)
            stairs(model, (6, 1), (5.6, 8.4), (8, 10.3), palette.CREAM)
            model.box((-2, 1), (5.6, 8.4), (8, 10.3), stone)
            with model.at(4.5, 8.4, 4.5):
                model.lathe(8, [(0.8, 0), (0.65, 5)], palette.CREAM)
            for x, y in ((14.8, 2.8), (10.2, 5.6), (2.2, 8.4)):
                model.loot(x, y, x)
    model.box((-6, 6), (13.4, 14.3), (-6, 6), stone)
    model.lathe(4, [(7.6, 14.3), (0, 18.5)], palette.TEAL)


def radar(model: Prop) -> None:
    model.lathe(8, [(5, -1), (4.2, 8)], patterned(palette.CONCRETE, palette.BLOCKS))
    model.lathe(8, [(5.6, 8), (5.6, 8.7)], palette.RED)
    angles = [math.radians(degrees) for degrees in (-45, -15, 15, 45, 70, 88)]
    rings = [
        ring(10, 6.5 * math.cos(angle), 13.2 + 6.5 * math.sin(angle), turn / 2)
        for turn, angle in enumerate(angles)
    ]
    model.loft(rings, palette.WHITE)


def mast(model: Prop) -> None:
    for stage in range(6):
        colour = palette.WHITE if stage % 2 else palette.RED
        low, high = (ring(3, 3.2 - 0.5 * at, 6 * at - 0.5) for at in (stage, stage + 1))
        for leg in range(3):
            model.beam(low[leg], high[leg], 0.35, colour)
            model.beam(high[leg], high[leg - 1], 0.2, colour)
            if stage:
                model.beam(low[leg], high[leg - 1], 0.16, colour)


RECIPES = by_name(lighthouse, windmill, silo, crane, pier, rampart, temple, radar, mast)
