"""Buildings to enter. Each faces south (+z) and carries its own loot points."""

from collections.abc import Iterator
from dataclasses import replace

from tools.mapmaker import palette
from tools.mapmaker.carpentry import (
    FLOOR_M,
    SLAB_M,
    STOREY_M,
    WALL_M,
    Style,
    crate,
    foundation,
    gable_roof,
    parapet,
    shell,
    stairs,
    walls,
)
from tools.mapmaker.model import Prop
from tools.mapmaker.palette import PLANKS, RIBS, patterned

GROUND_FLOOR = ("wdw", "d.", "...", "w.")
UPPER_FLOOR = ("www", "w.", "w...w", ".w")


def models() -> Iterator[Prop]:
    white, tiles = palette.WHITE, palette.TERRACOTTA
    yield _house(
        "house_ochre",
        Style(palette.OCHRE, white, tiles, shutters=palette.TEAL, lining=palette.GREEN_PAPER),
    )
    yield _house(
        "house_rose",
        Style(palette.ROSE, white, palette.SLATE, shutters=white, lining=palette.BLUE_PAPER),
    )
    yield _house("house_mint", Style(palette.MINT, white, tiles, shutters=palette.BLUE))
    blue_roof = patterned(palette.BLUE, PLANKS)
    yield _cottage("cottage", Style(white, palette.BLUE, blue_roof, shutters=palette.BLUE))
    green_roof = patterned(palette.OLIVE, PLANKS)
    yield _cottage(
        "cabin",
        Style(
            palette.DARK_WOOD, palette.CREAM, green_roof, lining=patterned(palette.CREAM, PLANKS)
        ),
    )
    yield _cottage("beach_hut", Style(patterned(palette.TEAL, PLANKS), white, palette.STRAW))
    yield _block("inn", 3, Style(palette.BRICK, palette.CREAM, tiles))
    yield _block(
        "barracks",
        2,
        Style(patterned(palette.CONCRETE, palette.TILES), palette.OLIVE, tiles, palette.PAVING),
    )
    yield _block(
        "keep", 4, Style(palette.STONE, palette.RED, tiles, lining=palette.STONE), merlons=True
    )
    yield _block(
        "villa",
        2,
        Style(palette.CREAM, palette.TEAL, tiles, palette.PAVING, lining=palette.GREEN_PAPER),
    )
    yield _hall(
        "barn",
        Style(
            patterned(palette.RED, PLANKS),
            white,
            palette.SLATE,
            lining=patterned(palette.CREAM, PLANKS),
        ),
        0.75,
    )
    steel = Style(
        patterned(palette.BLUE, RIBS),
        palette.YELLOW,
        palette.CONCRETE,
        palette.PAVING,
        lining=patterned(palette.CONCRETE, RIBS),
    )
    yield _hall("warehouse", steel, 0.25)
    yield from (_church(), _watchtower(), _ruin())


def _house(name: str, style: Style) -> Prop:
    model, half = Prop(name), (5.3, 4.3)
    top = shell(model, half, [GROUND_FLOOR, UPPER_FLOOR], style)
    with model.at(y=top):
        gable_roof(model, half, style)
        model.box((2.4, 3.4), (1, 3.6), (-1.6, -0.6), palette.BRICK)
    model.box((-5, -4.2), (FLOOR_M, 1.05), (-0.4, 1.2), palette.DARK_WOOD)
    return model


def _cottage(name: str, style: Style) -> Prop:
    model, half = Prop(name), (4.6, 3.5)
    top = shell(model, half, [("wdw", "w", ".d.", "w")], style)
    with model.at(y=top):
        gable_roof(model, half, style, 0.75)
    model.box((-4.3, -2.3), (FLOOR_M, 0.75), (-3.2, -2.1), palette.RED)
    crate(model, 3.8, FLOOR_M, -2.7)
    return model


def _block(name: str, storeys: int, style: Style, merlons: bool = False) -> Prop:
    model, half = Prop(name), (6.5, 5.5)
    floors = [("wdw", "dw", "...", "wd"), *[("www", "ww", "w...w", "ww")] * (storeys - 1)]
    top = shell(model, half, floors, style, terrace=True)
    with model.at(y=top):
        parapet(model, half, style.wall, merlons)
        crate(model, -3.5, 0, 1, 1.4)
    for storey in range(storeys):
        level = FLOOR_M + storey * STOREY_M
        model.box((2, 2.3), (level, level + STOREY_M - SLAB_M), (0, 2.4), style.wall)
    return model


def _hall(name: str, style: Style, pitch: float) -> Prop:
    """One tall room with a gate at each end and a loft along the north wall."""
    model, half, height = Prop(name), (10.0, 7.0), 6.6
    x, z = half[0] - WALL_M, half[1] - WALL_M
    foundation(model, half, style)
    with model.at(y=FLOOR_M):
        walls(model, half, ("w.d.w", "g", ".w.w.", "g"), style, height)
        model.box((-x, x), (STOREY_M - SLAB_M, STOREY_M), (-z, -3), palette.WOOD)
        model.box((-3, x), (STOREY_M, STOREY_M + 0.95), (-3.12, -3), style.trim)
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
            gable_roof(model, half, style, pitch)
    return model


def _church() -> Prop:
    model = Prop("church")
    style = Style(
        palette.WHITE, palette.OCHRE, palette.TERRACOTTA, palette.PAVING, lining=palette.PLASTER
    )
    half = (9.0, 5.0)
    foundation(model, half, style)
    with model.at(y=FLOOR_M):
        walls(model, half, ("wwdww", "d", "wwwww", "."), style, 6)
        for east in (-4.0, 4.0):
            model.box((east - 0.3, east + 0.3), (0, 0.9), (-4.7, -1.3), palette.DARK_WOOD)
            model.box((east - 0.3, east + 0.3), (0, 0.9), (1.3, 4.7), palette.DARK_WOOD)
        for east in (-6.5, 0, 6.5):
            model.loot(east, 0, -2)
        with model.at(y=6):
            gable_roof(model, half, style, 0.8)
    with model.at(-12.5, 0, 0, yaw=-90):
        tower = (5.2, 3.5)
        floors = [("d", ".", ".", "."), *[("w", "w", ".", "w")] * 2, ("www", "w", "w.w", "w")]
        top = shell(model, tower, floors, replace(style, lining=palette.GREEN_PAPER))
        eaves = [(-5.7, top, -4), (5.7, top, -4), (5.7, top, 4), (-5.7, top, 4)]
        model.loft([eaves, [(0.0, top + 10, 0)] * 4], palette.SLATE)
    return model


def _watchtower() -> Prop:
    model, deck = Prop("watchtower"), 6.0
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
    return model


def _ruin() -> Prop:
    model, stone = Prop("ruin"), palette.SANDSTONE
    style = Style(stone, palette.CREAM, stone, palette.PAVING, lining=stone)
    foundation(model, (5, 4), style)
    with model.at(y=FLOOR_M):
        walls(model, (5, 4), ("wdw", "d", "w.w", "w"), style)
        model.prism([(-5, STOREY_M), (3, STOREY_M), (-3, 6), (-5, 5.4)], (-4, -3.7), stone)
        model.box((-4.7, -1.5), (STOREY_M - SLAB_M, STOREY_M), (-3.7, 3.7), stone)
        model.loot(-3, 0, -2)
        model.loot(2, 0, -1.5)
    return model
