"""Plants, rocks and the things that stand between buildings."""

from functools import partial

import numpy as np

from constrictor_kit.arrays import UP
from tools.generated import by_name
from tools.mapmaker import palette
from tools.mapmaker.carpentry import crate
from tools.mapmaker.model import Prop, Recipe, ring
from tools.mapmaker.palette import Colour, patterned

_SACK = ((0.55, -1), (0.92, -0.55), (1, 0), (0.92, 0.55), (0.55, 1))


def pine(model: Prop) -> None:
    model.lathe(5, [(0.42, -1), (0.28, 3)], palette.BARK)
    for radius, low, high in ((2.7, 2.9, 7.2), (2.1, 5.2, 9.2), (1.35, 7.6, 11.4)):
        model.lathe(6, [(radius, low), (0, high)], palette.NEEDLES, solid=False)
    model.hull([ring(6, 2.6, 2.9), ring(6, 0, 11.4)])


def _broadleaf(model: Prop, colour: Colour) -> None:
    model.lathe(5, [(0.55, -1), (0.3, 3.6)], palette.BARK)
    profile = ((1.5, 3.1), (3.1, 4.6), (2.7, 6.6), (1.0, 8.0))
    rings = np.array([ring(6, radius, y, turn / 2) for turn, (radius, y) in enumerate(profile)])
    model.loft(rings + np.random.default_rng(4).uniform(-0.25, 0.25, rings.shape), colour)


def palm(model: Prop) -> None:
    model.loft([ring(5, 0.36, -1), np.add(ring(5, 0.2, 7), (0.9, 0, 0))], palette.DARK_WOOD)
    for frond in range(7):
        with model.at(0.9, 7, 0, frond * 360 / 7):
            root, tip = [(0, 0, 0)] * 3, [(3.4, -0.9 + frond % 2 * 0.6, 0)] * 3
            middle = [(1.7, 0.45, -0.6), (1.7, 0.8, 0), (1.7, 0.45, 0.6)]
            model.loft(np.array([root, middle, tip]), palette.LEAF, solid=False)


def _lump(model: Prop, size: tuple[float, float, float], colour: Colour, seed: int) -> None:
    profile = ((0.9, -0.6), (1.0, 0.25), (0.8, 0.72), (0.35, 1.0))
    rings = np.array([ring(6, radius, y, turn / 2) for turn, (radius, y) in enumerate(profile)])
    rings += np.random.default_rng(seed).uniform(-0.07, 0.07, rings.shape)
    model.loft(rings * size, colour)


def _container(model: Prop, colour: Colour) -> None:
    model.box((-3, 3), (0, 2.6), (-1.2, 1.2), patterned(colour, palette.RIBS))
    for end in (-3.02, 2.87):
        model.box((end, end + 0.15), (0, 2.62), (-1.22, 1.22), palette.IRON, solid=False)


def crates(model: Prop) -> None:
    crate(model, -0.5, 0, 0, 1.5)
    crate(model, 0.77, 0, 0.1, 0.9)
    model.loot(0, 0, 2)


def hay(model: Prop) -> None:
    outline = ring(8, 0.95, 0)[:, ::2] + (0, 0.7)
    model.prism([(x, y) for x, y in outline], (-0.8, 0.8), palette.STRAW)


def logs(model: Prop) -> None:
    for x, y in ((-0.8, 0.3), (0, 0.3), (0.8, 0.3), (-0.4, 1.0), (0.4, 1.0), (0, 1.7)):
        outline = [(a, b) for a, b in ring(6, 0.46, 0)[:, ::2] + (x, y)]
        model.prism(outline, (-2.5, 2.5), palette.BARK, solid=False)
        for end in (-2.51, 2.51):
            model.sheet([(a, b, end) for a, b in outline], (x, y, 0), palette.CREAM)
    outline = [(-1.2, -0.2), (1.2, -0.2), (1.2, 0.5), (0.3, 2.05), (-0.3, 2.05), (-1.2, 0.5)]
    model.hull([[(x, y, end) for x, y in outline] for end in (-2.5, 2.5)])


def barrier(model: Prop) -> None:
    model.prism([(-0.4, -0.3), (0.4, -0.3), (0.2, 1.3), (-0.2, 1.3)], (-1.8, 1.8), palette.CONCRETE)
    band = [(-0.26, 0.9), (0.26, 0.9), (0.235, 1.1), (-0.235, 1.1)]
    model.prism(band, (-1.81, 1.81), palette.YELLOW, solid=False)


def field_wall(model: Prop) -> None:
    model.box((-0.35, 0.35), (-1, 1.15), (-3.5, 3.5), palette.STONE)
    for end in (-4.3, 3.5):
        model.box((-0.45, 0.45), (-1, 1.5), (end, end + 0.8), palette.STONE)


def sandbags(model: Prop) -> None:
    """Three sides of a nest. It hides someone who crouches, and can be fired over."""
    sack = np.array([ring(8, r, y, 0.5) for r, y in _SACK])
    # Squarer, as a pillow.
    sack[..., ::2] = np.sign(sack[..., ::2]) * np.abs(sack[..., ::2]) ** 0.6
    for yaw in (-50, 0, 50):
        with model.at(yaw=yaw):
            for course in range(6):
                for x in (-0.7, 0, 0.7):
                    paint = palette.CANVAS if (course + round(x * 3)) % 4 else palette.CREAM
                    place = x + 0.3 * (course % 2) - 0.13, 0.29 * course - 0.3, 2.2
                    model.loft(sack * (0.39, 0.17, 0.33) + place, paint, solid=False)
            model.hull(
                [(x, y, z) for x in (-1.1, 1.15) for y in (-0.6, 1.28) for z in (1.92, 2.48)]
            )


def broken_wall(model: Prop) -> None:
    """The corner of a house, with a window to shoot through."""
    for x, y in (
        ((-2, -1), (-1, 3)),
        ((-1, 0.5), (-1, 1)),
        ((0.5, 1.5), (-1, 2.5)),
        ((1.5, 2.5), (-1, 1.5)),
    ):
        model.box(x, y, (-2, -1.5), palette.BRICK)
    model.box((-1, 0.5), (2, 2.5), (-2, -1.5), palette.BRICK)
    for z, top in (((-1.5, -0.5), 2.5), ((-0.5, 1), 2), ((1, 2), 1)):
        model.box((-2, -1.5), (-1, top), z, palette.BRICK)
    model.box((-1.1, 0.6), (1, 1.08), (-2.08, -1.42), palette.CREAM, solid=False)


def column(model: Prop) -> None:
    model.box((-0.9, 0.9), (-0.5, 0.7), (-0.9, 0.9), palette.SANDSTONE)
    model.lathe(8, [(0.68, 0.7), (0.55, 5.6)], palette.CREAM)
    model.box((-0.8, 0.8), (5.6, 6.1), (-0.8, 0.8), palette.SANDSTONE)


def lamp(model: Prop) -> None:
    model.lathe(4, [(0.16, -0.3), (0.08, 3.6)], palette.IRON)
    model.lathe(4, [(0.16, 3.6), (0.3, 4.1)], palette.YELLOW, solid=False)
    model.lathe(4, [(0.42, 4.1), (0, 4.45)], palette.IRON, solid=False)


def stall(model: Prop) -> None:
    model.box((-1.8, 1.8), (0, 1.0), (-0.6, 0.6), palette.WOOD)
    for x in (-1.8, 1.68):
        model.box((x, x + 0.12), (1.0, 2.75), (-0.06, 0.06), palette.BARK)
    awning = [(-1.4, 2.5), (1.4, 2.5), (0, 3.2)]
    with model.at(yaw=90):
        for stripe in range(5):
            colour = palette.WHITE if stripe % 2 else palette.RED
            model.prism(awning, (stripe * 0.8 - 2, stripe * 0.8 - 1.2), colour, solid=False)
        model.hull([[(x, y, end) for x, y in awning] for end in (-2, 2)])
    model.loot(0, 0, 1.8)


def fountain(model: Prop) -> None:
    model.lathe(8, [(3, -0.3), (3, 0.8)], palette.STONE)
    model.sheet(ring(8, 2.6, 0.82), (0, 0, 0), palette.WATER)
    model.lathe(8, [(0.6, 0.8), (0.3, 2.8)], palette.WHITE)
    model.lathe(8, [(0.3, 2.8), (1.3, 3.3)], palette.WHITE)
    model.sheet(ring(8, 1.1, 3.32), (0, 0, 0), palette.WATER)


def truck(model: Prop) -> None:
    model.box((-2.9, 2.9), (0, 1.1), (-0.95, 0.95), palette.IRON)
    model.box((-3, 0.9), (1.1, 3.0), (-1.15, 1.15), patterned(palette.OLIVE, palette.RIBS))
    cab = [(0.9, 1.1), (3, 1.1), (3, 1.75), (2.5, 2.6), (0.9, 2.6)]
    model.prism(cab, (-1.1, 1.1), palette.WHITE)
    glass = [(1.5, 1.8), (2.99, 1.8), (2.59, 2.48), (1.5, 2.48)]
    model.prism(glass, (-1.11, 1.11), palette.BLUE, solid=False)
    for axle in (-1.8, 1.9):
        wheel = [(x, y) for x, y in ring(8, 0.56, 0)[:, ::2] + (axle, 0.5)]
        model.prism(wheel, (-1.12, 1.12), palette.IRON, solid=False)


def boat(model: Prop) -> None:
    deck = np.array([(-5, 0, -1.8), (2, 0, -2), (6, 0, 0), (2, 0, 2), (-5, 0, 1.8)])
    model.loft([deck * 0.7 - (0, 1, 0), deck + 1.1 * UP], palette.RED)
    model.sheet(deck * 0.9 + (0, 1.12, 0), (0, 0, 0), palette.WOOD)
    model.box((-3.4, -0.4), (1.1, 3.2), (-1.1, 1.1), palette.WHITE)
    model.box((-3, -0.38), (2.2, 2.8), (-1.12, 1.12), palette.BLUE, solid=False)
    model.beam((1.5, 1.1, 0), (1.5, 7, 0), 0.2, palette.BARK)


def parasol(model: Prop) -> None:
    model.lathe(4, [(0.07, -0.5), (0.07, 2.5)], palette.WHITE)
    rim = ring(8, 1.8, 2.5)
    for side in range(8):
        for behind in ((0, 0, 0), (0, 9, 0)):
            colour = palette.WHITE if side % 2 else palette.TEAL
            model.sheet([rim[side - 1], rim[side], (0, 3.2, 0)], behind, colour)
    model.hull([*rim, (0, 3.2, 0)])


RECIPES: dict[str, Recipe] = {
    **by_name(pine, palm, crates, hay, logs, barrier, field_wall, sandbags, broken_wall),
    **by_name(column, lamp, stall, fountain, truck, boat, parasol),
    "oak": partial(_broadleaf, colour=palette.LEAF),
    "maple": partial(_broadleaf, colour=palette.AUTUMN),
    "boulder": partial(_lump, size=(2.3, 2.6, 1.8), colour=palette.ROCK, seed=1),
    "crag": partial(_lump, size=(4.5, 6.5, 3.6), colour=palette.ROCK, seed=2),
    "bush": partial(_lump, size=(1.3, 1.45, 1.2), colour=palette.NEEDLES, seed=3),
    "container_red": partial(_container, colour=palette.RED),
    "container_blue": partial(_container, colour=palette.BLUE),
    "container_yellow": partial(_container, colour=palette.YELLOW),
}
