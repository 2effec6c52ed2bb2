"""Walls, stairs, roofs and the storeyed shell that most buildings start from."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.mapmaker import palette
from tools.mapmaker.model import Prop, Span
from tools.mapmaker.palette import Colour

FLOOR_M = 0.15
STOREY_M = 3.2
WALL_M = 0.3
SLAB_M = 0.25
DOOR_M = 2.2
STAIR_WIDTH_M = 2.2
STAIR_RUN_M = 5.0
WINDOW = (1.0, 2.4)
"""The heights of sill and lintel. A crouching player cannot climb through."""


@dataclass(frozen=True)
class Finish:
    wall: Colour
    trim: Colour
    roof: Colour
    floor: Colour = palette.WOOD
    shutters: Colour | None = None
    lining: Colour = palette.GOLD_PAPER


def wall(model: Prop, half_m: float, bays: str, finish: Finish, height_m: float = STOREY_M) -> None:
    """Build along x with its outside at z = 0. Bays are w(indow), d(oor), g(ate) or a dot."""
    depth, bay_m = (-WALL_M, 0.0), 2 * half_m / len(bays)
    lintel = 4.0 if "g" in bays else WINDOW[1] + 0.1 if "d" in bays else WINDOW[1]
    if set(bays) == {"."}:
        model.box((-half_m, half_m), (0, height_m), depth, finish.wall)
        return
    model.box((-half_m, half_m), (lintel, height_m), depth, finish.wall)
    pier_from = sill_from = -half_m
    for index, bay in enumerate(bays):
        if bay == ".":
            continue
        middle = -half_m + (index + 0.5) * bay_m
        half_gap = {"w": 0.65, "d": DOOR_M / 2, "g": 2.2}[bay]
        left, right = middle - half_gap, middle + half_gap
        model.box((pier_from, left), (WINDOW[0], lintel), depth, finish.wall)
        pier_from, frame = right, (-WALL_M - 0.04, 0.06)
        model.box(
            (left - 0.15, right + 0.15), (lintel - 0.03, lintel + 0.17), frame, finish.trim, False
        )
        if bay == "w":
            model.box((left - 0.1, right + 0.1), (0.9, WINDOW[0] + 0.02), frame, finish.trim, False)
            for edge in (left - 0.5, right + 0.02) if finish.shutters else ():
                leaf = [
                    (edge + x, y, 0.03) for x, y in ((0, 1), (0.48, 1), (0.48, 2.37), (0, 2.37))
                ]
                model.sheet(leaf, (edge, 1, -1), finish.shutters or finish.trim)
        else:
            model.box((sill_from, left), (0, WINDOW[0]), depth, finish.wall)
            sill_from = right
            for jamb in ((left - 0.13, left + 0.02), (right - 0.02, right + 0.13)):
                model.box(jamb, (0, lintel - 0.03), frame, finish.trim, False)
    model.box((pier_from, half_m), (WINDOW[0], lintel), depth, finish.wall)
    model.box((sill_from, half_m), (0, WINDOW[0]), depth, finish.wall)


def walls(
    model: Prop, half: Span, sides: Sequence[str], finish: Finish, height_m: float = STOREY_M
) -> None:
    """Enclose a room. `sides` are the bays of the south, east, north and west walls."""
    for turn, bays in enumerate(sides):
        along, out = (half[1] - WALL_M, half[0]) if turn % 2 else half
        with (
            model.at(yaw=90 * turn),
            model.at(z=out),
            model.lined((0, 0, -1), finish.lining, finish.wall),
        ):
            wall(model, along, bays, finish, height_m)
            if finish.lining[3] == palette.PAPER and turn != 2:  # The stairs climb the north wall.
                for index in (index for index, bay in enumerate(bays) if bay == "."):
                    with model.at(along * ((2 * index + 1) / len(bays) - 1), 1.75, -WALL_M):
                        _picture(model, (palette.LEAF, palette.AUTUMN)[turn // 2])


def _picture(model: Prop, hills: Colour) -> None:
    """Hang a framed landscape on a wall that faces -z."""
    layers = (
        (palette.BARK, [(-0.65, -0.45), (0.65, -0.45), (0.65, 0.45), (-0.65, 0.45)]),
        (palette.WATER, [(-0.57, -0.37), (0.57, -0.37), (0.57, 0.37), (-0.57, 0.37)]),
        (palette.YELLOW, [(0.3, 0.06), (0.42, 0.18), (0.3, 0.3), (0.18, 0.18)]),
        (palette.NEEDLES, [(-0.57, -0.37), (0.3, -0.37), (-0.2, 0.2), (-0.57, -0.1)]),
        (hills, [(-0.3, -0.37), (0.57, -0.37), (0.57, -0.2), (0.25, -0.02)]),
    )
    for depth, (colour, outline) in enumerate(layers, 2):
        model.sheet([(x, y, -0.01 * depth) for x, y in outline], (0, 0, 1), colour)


def stairs(model: Prop, x: Span, y: Span, z: Span, colour: Colour, hanging: bool = False) -> None:
    """Climb from (x[0], y[0]) to (x[1], y[1]). Feet meet a smooth ramp through the treads."""
    steps = round((y[1] - y[0]) / 0.23)
    run, rise = (x[1] - x[0]) / steps, (y[1] - y[0]) / steps
    under = [(x[1], y[1] - 0.3), (x[0], y[0] - 0.3)] if hanging else [(x[1], y[0])]
    model.hull([[(*corner, side) for corner in [(x[0], y[0]), (x[1], y[1]), *under]] for side in z])
    colour = palette.patterned(colour, palette.PLAIN)
    sunk = [(x[0] + run / 2, y[0]), (x[1], y[1] - rise / 2)]
    model.prism([*sunk, *under], z, palette.darkened(colour), solid=False)
    for step in range(steps):
        left, low = x[0] + (step + 0.5) * run, y[0] + step * rise
        right = left + (run if step < steps - 1 else run / 2)
        rest = low + rise * (1 if step < steps - 1 else 0.5)
        tread = [(left, low), (left, low + rise), (right, low + rise), (right, rest)]
        model.prism(tread, z, colour, solid=False)


def gable_roof(model: Prop, half: Span, finish: Finish, pitch: float = 0.6) -> None:
    """Cover a room from y = 0, with the ridge along x."""
    with model.at(yaw=90):
        span, length = half[1], half[0]
        peak, eave = span * pitch, span + 0.6
        with model.lined((0, -1, 0), finish.lining, finish.wall):
            model.prism([(-span, 0), (span, 0), (0, peak)], (-length, length), finish.wall)
        for side in (-1, 1):
            low = (side * eave, -0.6 * pitch)
            outline = [low, (0, peak), (0, peak + 0.25), (low[0], low[1] + 0.25)]
            model.prism(outline, (-length - 0.5, length + 0.5), finish.roof)


def parapet(model: Prop, half: Span, colour: Colour, merlons: bool = False) -> None:
    for turn in range(4):
        along, out = (half[1] - WALL_M, half[0]) if turn % 2 else half
        with model.at(yaw=90 * turn):
            model.box((-along, along), (0, 1.0), (out - WALL_M, out), colour)
            count = round(along / 1.4) if merlons else 0
            for index in range(count):
                left = -along + (2 * along - 1.2) * index / (count - 1)
                model.box((left, left + 1.2), (1.0, 1.8), (out - WALL_M, out), colour)


def shell(
    model: Prop, half: Span, storeys: Sequence[Sequence[str]], finish: Finish, terrace: bool = False
) -> float:
    """Stack storeys, joined by stairs along the north wall, and return the height of the top.

    With `terrace` the stairs go on to a flat roof. Stairs need `half[0]` of 5 m or more.
    """
    x, z = half[0] - WALL_M, half[1] - WALL_M
    foundation(model, half, finish)
    well, edge = STAIR_RUN_M / 2, -z + STAIR_WIDTH_M
    for index, sides in enumerate(storeys):
        with model.at(y=FLOOR_M + index * STOREY_M):
            walls(model, half, sides, finish)
            model.loot(-x + 1.5, 0, z - 1.5)
            model.loot(x - 1.5, 0, z - 1.5)
            model.loot(0, 0, 0.8)
            _furnish(model, (x, z), index, finish)
            if index == len(storeys) - 1 and not terrace:
                break
            stairs(model, (-well, well), (0, STOREY_M), (-z, edge), palette.WOOD, index > 0)
            level = (STOREY_M - SLAB_M, STOREY_M)
            with model.lined((0, -1, 0), palette.CEILING, finish.floor):
                model.box((-x, x), level, (edge, z), finish.floor)
                model.box((-x, -well), level, (-z, edge), finish.floor)
                model.box((well, x), level, (-z, edge), finish.floor)
            for joist in (-well - 0.2, well):
                model.box(
                    (joist, joist + 0.2), (level[0] - 0.2, level[0]), (edge, z), palette.BARK, False
                )
            rail = (STOREY_M, STOREY_M + 0.95)
            model.box((-well + 0.8, well - 0.3), rail, (edge, edge + 0.12), finish.trim)
    top = FLOOR_M + len(storeys) * STOREY_M
    if terrace:
        model.loot(0, top, z - 1.5)
    return top


def _furnish(model: Prop, half: Span, storey: int, finish: Finish) -> None:
    """A rug and a lamp; a dresser downstairs, a bed upstairs. All are clear of doors and loot."""
    for inset, level, colour in ((0, 0.015, finish.trim), (0.2, 0.03, palette.ROSE)):
        x, z = 1.7 - inset, 1.1 - inset
        rug = [(east, level, 0.8 + south) for east, south in ((-x, -z), (x, -z), (x, z), (-x, z))]
        model.sheet(rug, (0, -1, 0), colour)
    with model.at(z=0.8):
        model.lathe(8, [(0.34, 2.62), (0.12, 2.85)], palette.YELLOW, solid=False)
        model.lathe(4, [(0.02, 2.85), (0.02, STOREY_M)], palette.IRON, solid=False)
    with model.at(-2.6, 0, half[1]):
        if storey % 2:
            model.box((0.6, 2.6), (0, 0.55), (-1.1, 0), palette.TEAL)
            model.box((0.55, 1.1), (0.3, 0.62), (-1.05, -0.05), palette.WHITE, False)
        else:
            model.box((-0.6, 1.1), (0, 0.85), (-0.55, 0), palette.DARK_WOOD)
            model.box((-0.65, 1.15), (0.8, 0.88), (-0.6, 0), palette.CREAM, False)


def foundation(model: Prop, half: Span, finish: Finish) -> None:
    x, z = half[0] + 0.12, half[1] + 0.12
    model.box((-x, x), (-1.5, FLOOR_M), (-z, z), finish.floor)


def crate(model: Prop, x: float, y: float, z: float, size_m: float = 1.0) -> None:
    half = size_m / 2
    with model.at(x, y, z):
        model.box((-half, half), (0, size_m), (-half, half), palette.WOOD)
        band = (-half - 0.02, half + 0.02)
        for level in ((0, 0.14), (size_m - 0.14, size_m + 0.01)):
            model.box(band, level, band, palette.BARK, solid=False)
