"""What a player looks like: one body, a choice of headgear, and a parachute."""

import math
from itertools import pairwise

from constrictor.presentation import skeleton as bones
from tools.artmaker.model import ACCENT, GLOW, SKIN, TEAM, Model

JACKET, JACKET_SHADE = TEAM | 0xFFFFFF, TEAM | 0xB4B4B4
FLESH, FLESH_SHADE = SKIN | 0xFFFFFF, SKIN | 0xE6C8C0
TRIM = ACCENT | 0xFFFFFF
WEBBING, TROUSERS, GLOVE = 0x343B4E, 0x46567A, 0x2E3340
LEATHER, CANVAS, WHITE, INK, BRASS = 0x7A4B2C, 0xD9C08A, 0xF7F3EA, 0x1D1B26, 0xF2C14E


def body(model: Model) -> None:
    model.bone = bones.TORSO
    _torso(model)
    model.bone = bones.HEAD
    _head(model)
    for side in (0, 1):
        _arm(model, side)
        _leg(model, side)


def _torso(model: Model) -> None:
    model.column([(-0.1, 0.36, 0.25, 0), (0.1, 0.4, 0.28, 0)], TROUSERS, 0.035)
    model.column(
        [(0.08, 0.39, 0.27, 0), (0.42, 0.47, 0.31, 0), (0.59, 0.42, 0.26, 0)], JACKET, 0.04
    )
    model.box((0, 0.085, 0), (0.42, 0.06, 0.3), LEATHER, 0.012)
    model.box((0, 0.085, -0.152), (0.08, 0.06, 0.02), BRASS)
    model.box((0, 0.33, -0.135), (0.27, 0.27, 0.08), WEBBING, 0.02)
    model.rod((0, 0.555, 0), (0, 0.655, -0.01), (0.15, 0.175, 0.13), TRIM)
    model.loft(
        [
            [(-0.1, 0.58, -0.15), (0.1, 0.58, -0.15), (0, 0.58, -0.2)],
            [(-0.01, 0.43, -0.18), (0.01, 0.43, -0.18), (0, 0.43, -0.19)],
        ],
        TRIM,
    )
    model.box((0, 0.35, 0.2), (0.31, 0.34, 0.15), JACKET_SHADE, 0.035)
    model.box((0, 0.29, 0.28), (0.2, 0.14, 0.04), CANVAS, 0.012)
    model.rod((-0.19, 0.56, 0.21), (0.19, 0.56, 0.21), 0.06, CANVAS)
    with model.on_both_sides():
        model.box((0.065, 0.26, -0.185), (0.1, 0.11, 0.045), CANVAS)
        model.box((0.125, 0.52, 0), (0.05, 0.16, 0.3), WEBBING)


def _head(model: Model) -> None:
    levels = [(-0.165, 0.25, 0.25, -0.01), (-0.06, 0.32, 0.31, 0), (0.16, 0.31, 0.3, 0)]
    model.column(levels, FLESH, 0.04)
    model.column([(-0.055, 0.05, 0.06, -0.16), (0.0, 0.03, 0.02, -0.155)], FLESH_SHADE)
    model.box((0.01, -0.092, -0.146), (0.095, 0.02, 0.016), GLOW | WHITE)
    with model.on_both_sides():
        model.box((0.062, 0.012, -0.152), (0.062, 0.066, 0.012), GLOW | WHITE)
        model.box((0.054, 0.008, -0.157), (0.034, 0.048, 0.012), INK)
        model.rod((0.022, 0.052, -0.157), (0.102, 0.074, -0.155), 0.016, INK, 4)
        model.box((0.165, -0.015, 0.01), (0.035, 0.075, 0.05), FLESH_SHADE)


def _arm(model: Model, side: int) -> None:
    model.bone = bones.UPPER_ARM + side
    model.box((0, -0.01, 0), (0.165, 0.16, 0.175), JACKET_SHADE, 0.04)
    model.rod((0, -0.05, 0), (0, -0.32, 0), (0.072, 0.075, 0.066), JACKET, 6)
    model.bone = bones.FOREARM + side
    model.rod((0, 0.03, 0), (0, -0.1, 0), (0.06, 0.08, 0.074), JACKET, 6)
    model.rod((0, -0.09, 0), (0, -0.25, 0), (0.062, 0.05), FLESH, 6)
    model.box((0, -bones.FOREARM_M + 0.01, 0), (0.11, 0.135, 0.115), GLOVE, 0.025)


def _leg(model: Model, side: int) -> None:
    model.bone = bones.THIGH + side
    model.column([(-0.42, 0.16, 0.17, 0), (0.03, 0.2, 0.23, 0)], TROUSERS, 0.03)
    model.box((0.1 * (2 * side - 1), -0.2, 0), (0.04, 0.13, 0.12), JACKET_SHADE)
    model.bone = bones.SHIN + side
    model.rod((0, 0.02, 0), (0, -0.26, 0), (0.085, 0.095, 0.08), TROUSERS, 6)
    model.box((0, -0.02, -0.075), (0.135, 0.15, 0.07), JACKET, 0.022)
    model.rod((0, -0.22, 0), (0, -0.39, 0), (0.098, 0.082), LEATHER, 6)
    model.bone = bones.FOOT + side
    model.column([(-0.07, 0.165, 0.3, -0.055), (0.05, 0.15, 0.22, -0.025)], LEATHER, 0.025)
    model.box((0, -0.072, -0.055), (0.16, 0.036, 0.3), WHITE)


def _helmet(model: Model) -> None:
    model.ball((0, 0.075, 0.005), (0.2, 0.14, 0.205), JACKET, dome=True)
    model.box((0, 0.0, 0.08), (0.36, 0.17, 0.2), JACKET_SHADE, 0.035)
    with model.on_both_sides():
        model.rod((0.062, 0.12, -0.15), (0.062, 0.135, -0.205), 0.055, WEBBING)
        model.rod((0.062, 0.13, -0.19), (0.062, 0.137, -0.21), 0.04, GLOW | 0x8FE3FF)


def _cap(model: Model) -> None:
    _hair(model, 0x5B3A22)
    model.ball((0, 0.09, 0), (0.19, 0.12, 0.19), TRIM, dome=True)
    model.box((0, 0.1, -0.21), (0.25, 0.026, 0.16), JACKET, 0.01)
    model.box((0, 0.15, -0.158), (0.07, 0.05, 0.03), JACKET)


def _beanie(model: Model) -> None:
    model.rod((0, 0.085, 0), (0, 0.145, 0), 0.195, TRIM, 10)
    model.ball((0, 0.13, 0), (0.18, 0.1, 0.18), JACKET, dome=True)
    model.ball((0, 0.235, 0.03), (0.05, 0.05, 0.05), TRIM)
    model.column([(-0.24, 0.14, 0.08, -0.12), (-0.108, 0.3, 0.22, -0.06)], 0xB5561F, 0.02)
    _hair(model, 0xB5561F)


def _stetson(model: Model) -> None:
    _hair(model, 0x2B2430)
    model.rod((0, 0.095, 0), (0, 0.12, 0), (0.26, 0.29), CANVAS, 10)
    model.column([(0.1, 0.3, 0.3, 0), (0.24, 0.23, 0.25, 0)], CANVAS, 0.03)
    model.box((0, 0.14, 0), (0.305, 0.04, 0.305), JACKET, 0.015)
    with model.on_both_sides():
        model.rod((0, -0.066, -0.165), (0.1, -0.088, -0.155), (0.018, 0.024, 0.008), 0x2B2430, 5)


def _mohawk(model: Model) -> None:
    crest = [(-0.15, 0.12), (-0.19, 0.24), (0, 0.27), (0.19, 0.19), (0.22, 0.02), (0.14, -0.04)]
    model.plate(crest, 0.075, JACKET, 0.02)
    model.box((0, 0.03, -0.03), (0.335, 0.022, 0.27), INK)
    with model.on_both_sides():
        model.box((0.064, 0.014, -0.163), (0.108, 0.074, 0.022), INK, 0.008)
        model.box((0.05, 0.028, -0.174), (0.03, 0.014, 0.004), GLOW | 0x8FE3FF)


def _horns(model: Model) -> None:
    model.ball((0, 0.09, 0), (0.19, 0.125, 0.19), 0xAEB8C6, dome=True)
    model.rod((0, 0.08, 0), (0, 0.115, 0), 0.198, BRASS, 10)
    _hair(model, 0xF0C64B)
    with model.on_both_sides():
        model.rod((0.14, 0.13, 0), (0.25, 0.17, 0), (0.05, 0.038), WHITE, 6)
        model.rod((0.24, 0.155, 0), (0.27, 0.28, -0.02), (0.038, 0.006), WHITE, 6)
        model.rod((0.17, 0, 0.06), (0.19, -0.24, -0.03), (0.04, 0.045, 0.03, 0.04), 0xF0C64B, 5)


def _snake_hood(model: Model) -> None:
    model.box((0, 0.02, 0.055), (0.385, 0.36, 0.28), JACKET, 0.06)
    model.column([(0.09, 0.35, 0.36, -0.05), (0.21, 0.28, 0.3, -0.02)], JACKET, 0.035)
    with model.on_both_sides():
        model.box((0.1, 0.2, -0.13), (0.085, 0.085, 0.085), BRASS, 0.02)
        model.box((0.1, 0.205, -0.172), (0.018, 0.055, 0.01), INK)
        model.rod((0.115, 0.1, -0.19), (0.115, 0.02, -0.185), (0.022, 0.003), WHITE, 4)


def _hair(model: Model, paint: int) -> None:
    model.box((0, 0.025, 0.085), (0.335, 0.19, 0.17), paint, 0.03)


HEADGEAR = (_snake_hood, _helmet, _cap, _beanie, _stetson, _mohawk, _horns)


def parachute(model: Model) -> None:
    """A striped wing, on lines that meet at the hands."""
    model.bone = bones.HARNESS
    radius_m, cells = 3.3, 9
    section = ((0.25, -1.05), (0.55, -0.6), (0.3, 0.35), (-0.6, 1.15), (0, -0.4))
    ribs = []
    for rib in range(cells + 1):
        angle = (rib / cells - 0.5) * 1.7
        out, up, chord = math.sin(angle), math.cos(angle), 1 - 0.4 * angle**2
        ribs.append(
            [((radius_m + r) * out, (radius_m + r) * up + 0.1, z * chord) for r, z in section]
        )
        if rib % 3 == 0:
            for corner in (0, 3):
                hand = (math.copysign(0.3, angle), 0.3, -0.05)
                model.rod(hand, ribs[-1][corner], 0.009, WHITE, 3)
    for cell, pair in enumerate(pairwise(ribs)):
        model.loft(pair, WHITE if cell % 2 else JACKET)
