"""The models of supplies, entities, launch pads, airdrops and the plane."""

import math
from itertools import pairwise

import numpy as np

from tools.artmaker.model import GLOW, RARITY, TEAM, Model
from tools.generated import by_name

WHITE, RED, ORANGE, NAVY, SKY = 0xF4F0E6, 0xDD3F36, 0xFF8A2B, 0x2C3A5C, 0x3F8FE0
OLIVE, BRASS, COPPER, GREEN, IRON = 0x62783F, 0xF2C14E, 0xC8702F, 0x2DB56B, 0x3B4252
GLASS = GLOW | 0x27456E

PROPELLERS = tuple((x, 1.25, -4.3) for x in (-8.0, -4.2, 4.2, 8.0))
SUPPLY_GLOWS = {
    "ammo": (0.75, 0.75, 0.5),
    "armour": (0.4, 0.85, 1.0),
    "medkit": (0.35, 1.0, 0.45),
    "bandage": (0.35, 1.0, 0.45),
    "frag": (1.0, 0.35, 0.3),
    "smoke": (0.5, 0.9, 0.85),
}


def ammo(model: Model) -> None:
    model.box((0, -0.04, 0), (0.32, 0.17, 0.15), OLIVE, 0.015)
    model.box((0, -0.04, 0), (0.325, 0.04, 0.155), BRASS)
    for x in (-0.105, -0.035, 0.035, 0.105):
        model.rod((x, 0.04, 0), (x, 0.14, 0), 0.027, BRASS, 6)
        model.rod((x, 0.14, 0), (x, 0.21, 0), (0.023, 0.018, 0.004), COPPER, 6)


def armour(model: Model) -> None:
    model.column(
        [(-0.18, 0.3, 0.13, 0), (0.02, 0.36, 0.17, 0), (0.12, 0.25, 0.14, 0)],
        RARITY | 0xFFFFFF,
        0.025,
    )
    model.box((0, -0.13, 0), (0.33, 0.05, 0.16), NAVY)
    model.column([(-0.07, 0.01, 0.18, 0), (0, 0.12, 0.18, 0), (0.06, 0.12, 0.18, 0)], WHITE)
    with model.on_both_sides():
        model.box((0.1, 0.15, 0), (0.065, 0.1, 0.14), NAVY, 0.015)


def medkit(model: Model) -> None:
    model.box((0, 0, 0), (0.3, 0.22, 0.11), WHITE, 0.022)
    model.box((0, 0, 0), (0.304, 0.224, 0.02), GREEN, 0.006)
    model.box((0, 0, 0), (0.14, 0.046, 0.116), GREEN)
    model.box((0, 0, 0), (0.046, 0.14, 0.117), GREEN)
    model.box((0, 0.125, 0), (0.12, 0.022, 0.03), IRON)


def bandage(model: Model) -> None:
    for x, y in ((-0.065, -0.04), (0.065, -0.04), (0, 0.065)):
        model.rod((x, y, -0.075), (x, y, 0.075), 0.064, WHITE, 10)
        model.rod((x, y, -0.02), (x, y, 0.02), 0.067, GREEN, 10)
        model.rod((x, y, -0.077), (x, y, 0.077), 0.018, COPPER, 6)


def frag(model: Model) -> None:
    model.ball((0, 0, 0), (0.085, 0.105, 0.085), OLIVE)
    model.rod((0, -0.012, 0), (0, 0.012, 0), 0.089, GLOW | 0xFF4A38, 10)
    _fuse(model, 0.095)


def smoke(model: Model) -> None:
    model.rod((0, -0.11, 0), (0, 0.1, 0), 0.06, 0x8A96A8, 10)
    model.rod((0, -0.01, 0), (0, 0.05, 0), 0.062, GLOW | 0xD8F4F0, 10)
    _fuse(model, 0.1)


def _fuse(model: Model, y: float) -> None:
    model.rod((0, y, 0), (0, y + 0.04, 0), 0.026, IRON, 6)
    model.rod((0, y + 0.04, 0), (0.07, y + 0.015, 0), 0.013, WHITE, 4)
    model.rod((0.066, y + 0.02, 0), (0.096, y - 0.12, 0), 0.012, WHITE, 4)
    model.hoop((-0.045, y + 0.02, 0), 0.02, 0.007, 0.007, BRASS)


def rocket(model: Model) -> None:
    model.rod((0, 0, 0), (0, 0, -0.3), (0.04, 0.08, 0.07, 0.04, 0.008), RED)
    model.rod((0, 0, 0), (0, 0, 0.3), 0.035, OLIVE)
    model.box((0, 0, 0.26), (0.2, 0.012, 0.1), IRON)
    model.box((0, 0, 0.26), (0.012, 0.2, 0.1), IRON)
    model.rod((0, 0, 0.3), (0, 0, 0.8), (0.04, 0.09, 0.05, 0.005), GLOW | 0xFFC45A, 6)


def flag(model: Model) -> None:
    model.rod((0, 0, 0.3), (0, 2.8, 0.3), 0.03, WHITE, 6)
    model.ball((0, 2.83, 0.3), (0.06, 0.06, 0.06), BRASS)
    model.plate([(0.3, 2.75), (1.5, 2.38), (0.3, 2.0)], 0.03, TEAM | 0xFFFFFF)


def launch_pad(model: Model) -> None:
    """Of radius 1, and too low to look like a step. Its arrows point the way that it throws."""
    light = GLOW | 0x5FE8FF
    model.rod((0, -0.2, 0), (0, 0.06, 0), (1.15, 1.0), ORANGE, 12)
    model.rod((0, 0, 0), (0, 0.07, 0), 0.9, light, 12)
    model.rod((0, 0, 0), (0, 0.08, 0), 0.82, NAVY, 12)
    with model.on_both_sides():
        for z in (-0.55, -0.2, 0.15):
            model.rod((0, 0.05, z), (0.4, 0.05, z + 0.35), 0.075, light, 4)


SUPPLIES = by_name(ammo, armour, medkit, bandage, frag, smoke)
ENTITIES = {"frag": frag, "smoke_grenade": smoke, "projectile": rocket, "flag": flag}
"""By kind."""


def falling_crate(model: Model) -> None:
    model.box((0, 0.65, 0), (1.3, 1.3, 1.3), RED, 0.06)
    model.box((0, 1.2, 0), (1.42, 0.3, 1.42), SKY, 0.06)
    model.box((0, 0.66, 0), (0.16, 1.42, 1.44), WHITE)
    model.box((0, 0.66, 0), (1.44, 1.42, 0.16), WHITE)
    profile = ((3.2, 5.0), (2.9, 6.0), (1.9, 6.9), (0.1, 7.3), (0.1, 7.1))
    seams = [
        [(radius * math.sin(angle), y, radius * math.cos(angle)) for radius, y in profile]
        for angle in np.arange(13) * math.tau / 12
    ]
    for gore, pair in enumerate(pairwise(seams)):
        model.loft(pair, WHITE if gore % 2 else ORANGE)
        model.rod((0, 1.35, 0), pair[0][0], 0.018, WHITE, 3)


def opened_crate(model: Model) -> None:
    """It has fallen flat, since it would stop neither feet nor bullets."""
    model.box((0, 0.02, 0), (1.3, 0.06, 1.3), SKY)
    for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        model.box((1.32 * x, 0.02, 1.32 * z), (1.26, 0.06, 1.26), RED)
        model.box(
            (1.32 * x, 0.03, 1.32 * z), (0.16 + 1.1 * abs(x), 0.06, 0.16 + 1.1 * abs(z)), WHITE
        )


def plane(model: Model) -> None:
    """A four-engined freighter, 24 m long."""
    angles = (np.arange(12) + 0.5) * math.tau / 12
    circle = np.stack([np.sin(angles), np.cos(angles), 0 * angles], axis=1)
    stations = [
        *((-11.0, 0.25, -0.6), (-10.4, 0.9, -0.55), (-9.2, 1.4, -0.35), (-7.6, 1.9, 0)),
        *((-5.6, 2.0, 0), (-4.8, 2.0, 0), (3.0, 2.0, 0), (3.9, 1.95, 0.04), (4.5, 1.88, 0.1)),
        *((5.2, 1.78, 0.18), (9.0, 1.1, 0.8), (12.6, 0.35, 1.35)),
    ]
    paints = (NAVY, WHITE, WHITE, WHITE, ORANGE, WHITE, ORANGE, WHITE, NAVY, WHITE, WHITE)
    rings = [circle * radius + (0, y, z) for z, radius, y in stations]
    for pair, paint in zip(pairwise(rings), paints, strict=True):
        model.loft(pair, paint)
    model.plate([(-9.25, 0.55), (-8.0, 1.62), (-7.5, 1.5), (-7.5, 0.55)], 2.5, GLASS, 0.2)
    model.plate([(7.2, 1.8), (10.6, 6.4), (12.3, 6.4), (12.3, 1.4)], 0.4, ORANGE, 0.14)
    model.plate([(9.3, 4.4), (9.85, 5.15), (12.2, 5.15), (12.2, 4.4)], 0.44, WHITE)
    model.box((0, -1.45, 6.9), (2.0, 0.14, 4.2), IRON)
    with model.on_both_sides():
        wing = [_rib(0, 1.9, -2.6, 4.4), _rib(11, 2.2, -2.0, 3.0), _rib(12, 2.24, -1.9, 2.8)]
        model.loft(wing[:2], WHITE)
        model.loft(wing[1:], NAVY)
        model.loft([wing[2], _rib(14.5, 2.35, -1.4, 1.9)], ORANGE)
        model.loft([_rib(0, 1.5, 9.4, 2.9), _rib(5.2, 1.7, 10.9, 1.4)], ORANGE)
        model.rod((1.7, -1.1, -3.2), (1.7, -1.1, 2.6), (0.3, 0.85, 0.85, 0.85, 0.3), NAVY)
        for x, y, z in PROPELLERS[2:]:
            model.rod((x, y, z + 0.1), (x, y + 0.45, 1.2), (0.55, 0.8, 0.72, 0.55, 0.2), NAVY)
        for z in (-3.8, -2.3, -0.8, 0.7, 2.2):
            model.rod((1.8, 0.2, z), (1.97, 0.2, z), 0.3, GLASS)


def propeller(model: Model) -> None:
    model.rod((0, 0, 0.1), (0, 0, -0.7), (0.4, 0.3, 0.04), ORANGE)
    for angle in np.arange(4) * math.tau / 4:
        tip = (1.7 * math.cos(angle), 1.7 * math.sin(angle), -0.1)
        model.rod((0, 0, -0.1), tip, (0.07, 0.16, 0.14, 0.06), IRON, 4)


def _rib(x: float, y: float, front_z: float, chord: float) -> list[tuple[float, float, float]]:
    section = ((0, 0), (0.08, 0.2), (0.07, 0.5), (0, 1), (-0.04, 0.25))
    return [(x, y + up * chord, front_z + back * chord) for up, back in section]
