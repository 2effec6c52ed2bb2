"""Buildings to enter. Each faces south (+z) and carries its own loot points."""

from dataclasses import replace
from functools import partial

from tools.generated import by_name
from tools.mapmaker import palette
from tools.mapmaker.carpentry import (
    FLOOR_M,
    SLAB_M,
    STOREY_M,
    WALL_M,
    Finish,
    crate,
    foundation,
    gable_roof,
    parapet,
    shell,
    stairs,
    walls,
)
from tools.mapmaker.model import Prop, Recipe
from tools.mapmaker.palette import CREAM, PLANKS, RIBS, TERRACOTTA, TILES, WHITE, patterned

GROUND_FLOOR = ("wdw", "d.", "...", "w.")
UPPER_FLOOR = ("www", "w.", "w...w", ".w")


def _house(model: Prop, finish: Finish) -> None:
    half = (5.3, 4.3)
    top = shell(model, half, [GROUND_FLOOR, UPPER_FLOOR], finish)
    with model.at(y=top):
        gable_roof(model, half, finish)
        model.box((2.4, 3.4), (1, 3.6), (-1.6, -0.6), palette.BRICK)
    model.box((-5, -4.2), (FLOOR_M, 1.05), (-0.4, 1.2), palette.DARK_WOOD)


def _cottage(model: Prop, finish: Finish) -> None:
    half = (4.6, 3.5)
    top = shell(model, half, [("wdw", "w", ".d.", "w")], finish)
    with model.at(y=top):
        gable_roof(model, half, finish, 0.75)
    model.box((-4.3, -2.3), (FLOOR_M, 0.75), (-3.2, -2.1), palette.RED)
    crate(model, 3.8, FLOOR_M, -2.7)


def _block(model: Prop, storeys: int, finish: Finish, merlons: bool = False) -> None:
    half = (6.5, 5.5)
    floors = [("wdw", "dw", "...", "wd"), *[("www", "ww", "w...w", "ww")] * (storeys - 1)]
    top = shell(model, half, floors, finish, terrace=True)
    with model.at(y=top):
        parapet(model, half, finish.wall, merlons)
        crate(model, -3.5, 0, 1, 1.4)
    for storey in range(storeys):
        level = FLOOR_M + storey * STOREY_M
        model.box((2, 2.3), (level, level + STOREY_M - SLAB_M), (0, 2.4), finish.wall)


def _hall(model: Prop, finish: Finish, pitch: float) -> None:
    """One tall room with a gate at each end and a loft along the north wall."""
    half, height = (10.0, 7.0), 6.6
    x, z = half[0] - WALL_M, half[1] - WALL_M
    foundation(model, half, finish)
    with model.at(y=FLOOR_M):
        walls(model, half, ("w.d.w", "g", ".w.w.", "g"), finish, height)
        model.box((-x, x), (STOREY_M - SLAB_M, STOREY_M), (-z, -3), palette.WOOD)
        model.box((-3, x), (STOREY_M, STOREY_M + 0.95), (-3.12, -3), finish.trim)
        with model.at(-4.5, 0, 2, yaw=90):
            stairs(model, (0, 5), (0, STOREY_M), (-1.2, 1.2), palette.WOOD)
        for east, south, size in ((4, 2.5, 1.6), (5.3, 2.6, 1.0), (1, -5.9, 1.6), (-8.9, 5.9, 1.6)):
            crate(model, east, 0, south, size)
        for east in (-7.5, -2, 7):
            model.loot(east, STOREY_M, -5)
            model.loot(east, 0, -4.8)
        model.loot(0, 0, 1)
        model.loot(7.5, 0, 5)
        with model.at(y=height):
            gable_roof(model, half, finish, pitch)


def church(model: Prop) -> None:
    finish = Finish(WHITE, palette.OCHRE, TERRACOTTA, palette.PAVING, lining=palette.PLASTER)
    half = (9.0, 5.0)
    foundation(model, half, finish)
    with model.at(y=FLOOR_M):
        walls(model, half, ("wwdww", "d", "wwwww", "."), finish, 6)
        for east in (-4.0, 4.0):
            model.box((east - 0.3, east + 0.3), (0, 0.9), (-4.7, -1.3), palette.DARK_WOOD)
            model.box((east - 0.3, east + 0.3), (0, 0.9), (1.3, 4.7), palette.DARK_WOOD)
        for east in (-6.5, 0, 6.5):
            model.loot(east, 0, -2)
        with model.at(y=6):
            gable_roof(model, half, finish, 0.8)
    with model.at(-12.5, 0, 0, yaw=-90):
        tower = (5.2, 3.5)
        floors = [("d", ".", ".", "."), *[("w", "w", ".", "w")] * 2, ("www", "w", "w.w", "w")]
        top = shell(model, tower, floors, replace(finish, lining=palette.GREEN_PAPER))
        eaves = [(-5.7, top, -4), (5.7, top, -4), (5.7, top, 4), (-5.7, top, 4)]
        model.loft([eaves, [(0.0, top + 10, 0)] * 4], palette.SLATE)


def watchtower(model: Prop) -> None:
    deck = 6.0
    model.box((-2.5, 2.5), (deck - 0.25, deck), (-2.5, 2.5), palette.WOOD)
    stairs(model, (-11.5, -2.5), (-0.5, deck), (-1.2, 1.2), palette.WOOD, hanging=True)
    for turn in range(4):
        with model.at(yaw=90 * turn):
            model.box((2.15, 2.55), (-1, deck + 2.8), (2.15, 2.55), palette.BARK)
            if turn != 3:
                model.box((-2.15, 2.15), (deck, deck + 1.05), (2.3, 2.45), palette.DARK_WOOD)
                model.beam((-2.3, 2.6, 2.35), (2.3, deck - 0.3, 2.35), 0.2, palette.BARK)
    model.lathe(4, [(4.4, deck + 2.8), (0, deck + 4.6)], patterned(palette.OLIVE, PLANKS))
    model.loot(0.5, deck, 0)


def ruin(model: Prop) -> None:
    stone = palette.SANDSTONE
    finish = Finish(stone, CREAM, stone, palette.PAVING, lining=stone)
    foundation(model, (5, 4), finish)
    with model.at(y=FLOOR_M):
        walls(model, (5, 4), ("wdw", "d", "w.w", "w"), finish)
        model.prism([(-5, STOREY_M), (3, STOREY_M), (-3, 6), (-5, 5.4)], (-4, -3.7), stone)
        model.box((-4.7, -1.5), (STOREY_M - SLAB_M, STOREY_M), (-3.7, 3.7), stone)
        model.loot(-3, 0, -2)
        model.loot(2, 0, -1.5)


_BOARDS = patterned(CREAM, PLANKS)
_OCHRE = Finish(palette.OCHRE, WHITE, TERRACOTTA, shutters=palette.TEAL, lining=palette.GREEN_PAPER)
_ROSE = Finish(palette.ROSE, WHITE, palette.SLATE, shutters=WHITE, lining=palette.BLUE_PAPER)
_MINT = Finish(palette.MINT, WHITE, TERRACOTTA, shutters=palette.BLUE)
_WHITEWASH = Finish(WHITE, palette.BLUE, patterned(palette.BLUE, PLANKS), shutters=palette.BLUE)
_TIMBER = Finish(palette.DARK_WOOD, CREAM, patterned(palette.OLIVE, PLANKS), lining=_BOARDS)
_THATCH = Finish(patterned(palette.TEAL, PLANKS), WHITE, palette.STRAW)
_BRICK = Finish(palette.BRICK, CREAM, TERRACOTTA)
_ARMY = Finish(patterned(palette.CONCRETE, TILES), palette.OLIVE, TERRACOTTA, palette.PAVING)
_STONE = Finish(palette.STONE, palette.RED, TERRACOTTA, lining=palette.STONE)
_STUCCO = Finish(CREAM, palette.TEAL, TERRACOTTA, palette.PAVING, lining=palette.GREEN_PAPER)
_RED_PLANKS = Finish(patterned(palette.RED, PLANKS), WHITE, palette.SLATE, lining=_BOARDS)
_STEEL = Finish(
    patterned(palette.BLUE, RIBS),
    palette.YELLOW,
    palette.CONCRETE,
    palette.PAVING,
    lining=patterned(palette.CONCRETE, RIBS),
)
RECIPES: dict[str, Recipe] = {
    "house_ochre": partial(_house, finish=_OCHRE),
    "house_rose": partial(_house, finish=_ROSE),
    "house_mint": partial(_house, finish=_MINT),
    "cottage": partial(_cottage, finish=_WHITEWASH),
    "cabin": partial(_cottage, finish=_TIMBER),
    "beach_hut": partial(_cottage, finish=_THATCH),
    "inn": partial(_block, storeys=3, finish=_BRICK),
    "barracks": partial(_block, storeys=2, finish=_ARMY),
    "keep": partial(_block, storeys=4, finish=_STONE, merlons=True),
    "villa": partial(_block, storeys=2, finish=_STUCCO),
    "barn": partial(_hall, finish=_RED_PLANKS, pitch=0.75),
    "warehouse": partial(_hall, finish=_STEEL, pitch=0.25),
    **by_name(church, watchtower, ruin),
}
