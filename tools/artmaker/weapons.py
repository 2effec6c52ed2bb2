"""The weapons' models, and the arms that hold them in first person.

A weapon's origin is the middle of the hand on its grip, and it points along -z.
"""

import math
from typing import NamedTuple

from constrictor_kit.timed import Point
from tools.artmaker.model import GLOW, RARITY, Model
from tools.artmaker.person import FLESH, GLOVE, JACKET, JACKET_SHADE
from tools.generated import by_name

STEEL, GUNMETAL, BLACK, SILVER = 0x66708A, 0x414860, 0x252938, 0xCBD3DF
WALNUT, SAND, WHITE = 0xB4652E, 0xE3B873, 0xF1EEE6
OLIVE = 0x6C7F45
ORANGE, TEAL, RED, VIOLET, BRASS = 0xFF7A2E, 0x27BDB4, 0xDD3F36, 0x7D55D9, 0xF2C14E
BEAD = GLOW | 0xFF3B30
TIER = RARITY | 0xFFFFFF
PIP = GLOW | 0x8CFF6B


class WeaponParts(NamedTuple):
    frame: Model
    magazine: Model
    """The part that the left hand takes away in a reload."""
    muzzle: Point
    support: Point
    """Where the left hand holds it."""
    sight: Point
    """Where the eye is when aiming. The line from there along -z meets the bead."""
    glow: tuple[float, float, float]
    """The colour that marks it on the ground."""
    one_handed: bool = False


def _grip(model: Model, paint: int) -> None:
    model.plate(
        [(-0.034, 0.05), (0.014, 0.05), (0.046, -0.066), (-0.002, -0.07)], 0.036, paint, 0.007
    )
    model.box((0, 0.002, -0.055), (0.012, 0.007, 0.07), BLACK)
    model.box((0, 0.022, -0.088), (0.012, 0.046, 0.007), BLACK)
    model.rod((0, 0.045, -0.05), (0, 0.015, -0.058), 0.005, SILVER, 4)


def _iron_sights(model: Model, base_y: float, y: float, rear_z: float, front_z: float) -> None:
    with model.on_both_sides():
        model.box(
            (0.0105, (base_y + y) / 2 + 0.001, rear_z), (0.008, y - base_y + 0.002, 0.008), BLACK
        )
        model.box((0.0105, y - 0.002, rear_z + 0.004), (0.003, 0.003, 0.002), PIP)
    model.box((0, (base_y + y) / 2 - 0.002, front_z), (0.005, y - base_y - 0.002, 0.012), BLACK)
    model.box((0, y - 0.001, front_z + 0.003), (0.005, 0.005, 0.01), BEAD)


def _reflex_sight(model: Model, base_y: float, y: float, z: float, trim: int) -> None:
    model.box((0, (base_y + y - 0.024) / 2, z), (0.022, y - 0.024 - base_y, 0.045), BLACK, 0.003)
    model.hoop((0, y, z), 0.025, 0.003, 0.016, BLACK)
    model.hoop((0, y, z - 0.011), 0.025, 0.0055, 0.006, trim)
    model.rod((0.027, y, z), (0.038, y, z), 0.008, STEEL, 6)
    model.rod((0, y, z - 0.011), (0, y, z - 0.01), 0.0014, BEAD)


def _rail(model: Model, y: float, back_z: float, teeth: int) -> None:
    for tooth in range(teeth):
        model.box((0, y, back_z - tooth * 0.022), (0.026, 0.009, 0.012), BLACK)


def pistol() -> WeaponParts:
    frame, magazine = Model(), Model()
    _grip(frame, WALNUT)
    frame.box((0, 0.052, -0.065), (0.034, 0.024, 0.2), GUNMETAL, 0.005)
    frame.plate([(0.042, 0.06), (0.034, 0.1), (-0.18, 0.1), (-0.186, 0.06)], 0.038, SILVER, 0.006)
    frame.rod((0, 0.08, -0.18), (0, 0.08, -0.2), 0.012, BLACK)
    frame.box((0, 0.076, -0.11), (0.0392, 0.016, 0.1), TIER)
    frame.box((0, 0.078, 0.044), (0.01, 0.022, 0.014), BLACK)
    for notch in range(4):
        frame.box((0, 0.079, 0.02 - notch * 0.011), (0.0392, 0.022, 0.004), STEEL)
    _iron_sights(frame, 0.1, 0.112, 0.022, -0.168)
    magazine.plate([(-0.02, 0.02), (0.014, 0.02), (0.046, -0.08), (-0.002, -0.082)], 0.026, BLACK)
    hold, eye = (-0.008, -0.04, -0.005), (0, 0.112, 0.36)
    return WeaponParts(frame, magazine, (0, 0.08, -0.2), hold, eye, (0.85, 0.9, 1), one_handed=True)


def smg() -> WeaponParts:
    frame, magazine = Model(), Model()
    _grip(frame, BLACK)
    side = [(0.07, 0.04), (0.06, 0.112), (-0.24, 0.112), (-0.29, 0.085), (-0.28, 0.04)]
    frame.plate(side, 0.054, TEAL, 0.009)
    frame.plate(
        [(-0.095, 0.045), (-0.1, -0.01), (-0.16, -0.01), (-0.2, 0.045)], 0.044, GUNMETAL, 0.005
    )
    frame.box((0, 0.085, -0.06), (0.056, 0.022, 0.12), TIER)
    frame.rod((0, 0.078, -0.28), (0, 0.078, -0.32), 0.012, STEEL)
    frame.rod((0, 0.078, -0.31), (0, 0.078, -0.42), 0.022, BLACK)
    frame.rod((0, 0.078, -0.385), (0, 0.078, -0.4), 0.0235, TEAL)
    frame.box((0, 0.04, 0.215), (0.04, 0.11, 0.022), BLACK, 0.006)
    with frame.on_both_sides():
        frame.rod((0.016, 0.075, 0.06), (0.014, 0.075, 0.21), 0.006, SILVER, 6)
    for vent in range(3):
        frame.box((0, 0.08, -0.17 - vent * 0.028), (0.056, 0.026, 0.012), BLACK)
    _rail(frame, 0.115, -0.08, 7)
    _reflex_sight(frame, 0.11, 0.16, -0.02, TEAL)
    magazine.plate([(-0.11, 0), (-0.15, 0), (-0.16, -0.16), (-0.12, -0.16)], 0.028, STEEL, 0.004)
    magazine.box((0, -0.16, -0.14), (0.034, 0.016, 0.05), WHITE)
    hold, eye = (0, 0.03, -0.235), (0, 0.16, 0.2)
    return WeaponParts(frame, magazine, (0, 0.078, -0.42), hold, eye, (0.2, 1, 0.75))


def rifle() -> WeaponParts:
    frame, magazine = Model(), Model()
    _grip(frame, BLACK)
    frame.plate([(0.07, 0.04), (0.05, 0.116), (-0.2, 0.116), (-0.2, 0.04)], 0.05, GUNMETAL, 0.008)
    frame.plate(
        [(-0.095, 0.045), (-0.1, 0), (-0.18, 0.008), (-0.19, 0.045)], 0.046, GUNMETAL, 0.005
    )
    frame.plate([(-0.19, 0.036), (-0.19, 0.12), (-0.43, 0.114), (-0.45, 0.052)], 0.06, SAND, 0.011)
    frame.box((0, 0.079, -0.205), (0.063, 0.088, 0.018), TIER, 0.01)
    frame.box((0, 0.09, -0.08), (0.052, 0.018, 0.09), SILVER)
    frame.box((0, 0.06, -0.03), (0.052, 0.014, 0.1), TIER)
    frame.rod((-0.02, 0.09, -0.11), (-0.046, 0.09, -0.11), 0.007, BLACK, 6)
    frame.rod((0, 0.082, -0.44), (0, 0.082, -0.58), 0.012, STEEL)
    frame.rod((0, 0.082, -0.56), (0, 0.082, -0.63), (0.016, 0.02, 0.02, 0.016), BLACK)
    frame.rod((0, 0.08, 0.06), (0, 0.08, 0.15), 0.017, BLACK)
    frame.plate([(0.13, 0.1), (0.27, 0.1), (0.27, -0.02), (0.13, 0.055)], 0.044, SAND, 0.009)
    frame.box((0, 0.04, 0.277), (0.046, 0.125, 0.018), BLACK, 0.005)
    for vent in range(4):
        frame.box((0, 0.092, -0.255 - vent * 0.045), (0.062, 0.014, 0.028), BLACK)
    _rail(frame, 0.12, -0.09, 15)
    frame.box((0, 0.112, 0.045), (0.07, 0.01, 0.012), STEEL, 0.003)
    frame.box((0, 0.1165, 0.02), (0.012, 0.002, 0.04), ORANGE)
    frame.rod((0, 0.08, 0.055), (0, 0.08, 0.075), 0.023, STEEL)
    _reflex_sight(frame, 0.114, 0.168, -0.03, ORANGE)
    magazine.plate([(-0.108, 0.01), (-0.175, 0.01), (-0.185, -0.06), (-0.118, -0.07)], 0.032, SAND)
    curve = [(-0.118, -0.07), (-0.185, -0.06), (-0.212, -0.125), (-0.15, -0.148)]
    magazine.plate(curve, 0.032, ORANGE)
    hold, eye = (0, 0.035, -0.33), (0, 0.168, 0.19)
    return WeaponParts(frame, magazine, (0, 0.082, -0.63), hold, eye, (0.3, 0.65, 1))


def shotgun() -> WeaponParts:
    frame, shell = Model(), Model()
    _grip(frame, WALNUT)
    frame.plate([(0.07, 0.04), (0.02, 0.112), (-0.19, 0.112), (-0.19, 0.035)], 0.052, RED, 0.009)
    frame.box((0, 0.078, -0.196), (0.056, 0.084, 0.03), TIER, 0.008)
    frame.rod((0, 0.094, -0.19), (0, 0.094, -0.64), 0.019, STEEL)
    frame.rod((0, 0.054, -0.19), (0, 0.054, -0.58), 0.016, GUNMETAL)
    frame.box((0, 0.074, -0.56), (0.042, 0.08, 0.02), BLACK, 0.008)
    frame.rod((0, 0.094, -0.62), (0, 0.094, -0.66), 0.023, BLACK)
    frame.rod(
        (0, 0.052, -0.26),
        (0, 0.052, -0.45),
        (0.03, 0.035, 0.031, 0.035, 0.031, 0.035, 0.03),
        WALNUT,
    )
    frame.plate([(0.04, 0.085), (0.3, 0.06), (0.3, -0.06), (0.05, 0.035)], 0.046, WALNUT, 0.01)
    frame.box((0, 0, 0.305), (0.048, 0.125, 0.018), BLACK, 0.005)
    for spare in range(4):
        z = -0.055 - spare * 0.027
        frame.rod((-0.033, 0.046, z), (-0.033, 0.09, z), 0.011, WHITE, 6)
        frame.rod((-0.033, 0.09, z), (-0.033, 0.102, z), 0.012, BRASS, 6)
    _iron_sights(frame, 0.111, 0.134, -0.02, -0.6)
    shell.rod((0, 0.04, -0.11), (0, 0.04, -0.17), 0.012, WHITE, 6)
    hold, eye = (0, 0.024, -0.34), (0, 0.134, 0.24)
    return WeaponParts(frame, shell, (0, 0.094, -0.66), hold, eye, (1, 0.4, 0.25))


def sniper() -> WeaponParts:
    frame, magazine = Model(), Model()
    _grip(frame, BLACK)
    side = [(0.08, 0.035), (0.07, 0.085), (-0.46, 0.085), (-0.48, 0.06), (-0.2, 0.03)]
    frame.plate(side, 0.056, VIOLET, 0.01)
    frame.box((0, 0.062, -0.3), (0.058, 0.02, 0.3), TIER)
    frame.rod((0, 0.09, 0.05), (0, 0.09, -0.2), 0.022, GUNMETAL)
    frame.rod((0, 0.09, -0.2), (0, 0.09, -0.8), (0.016, 0.011), STEEL)
    frame.box((0, 0.09, -0.83), (0.046, 0.034, 0.08), BLACK, 0.008)
    frame.rod((0.015, 0.095, 0.02), (0.06, 0.07, 0.03), (0.005, 0.005, 0.012), SILVER, 6)
    frame.plate([(0.07, 0.08), (0.3, 0.09), (0.3, -0.04), (0.08, 0.035)], 0.046, VIOLET, 0.01)
    frame.box((0, 0.025, 0.307), (0.048, 0.135, 0.018), BLACK, 0.005)
    lens = (0.026, 0.026, 0.018, 0.018, 0.018, 0.02, 0.033, 0.033)
    frame.rod((0, 0.155, 0.04), (0, 0.155, -0.28), lens, BLACK, 12)
    frame.rod((0, 0.155, 0.03), (0, 0.155, 0.041), 0.021, GLOW | 0x5FB8F0, 12)
    frame.rod((0, 0.155, 0.041), (0, 0.155, 0.042), 0.001, BEAD)
    frame.rod((0, 0.155, -0.265), (0, 0.155, -0.283), 0.035, BRASS, 12)
    frame.rod((-0.034, 0.155, -0.1), (0.034, 0.155, -0.1), 0.011, BRASS)
    frame.rod((0, 0.155, -0.1), (0, 0.19, -0.1), 0.012, STEEL)
    for z in (-0.06, -0.15):
        frame.box((0, 0.135, z), (0.042, 0.08, 0.016), STEEL, 0.007)
    magazine.box((0, 0.005, -0.14), (0.034, 0.08, 0.075), GUNMETAL, 0.005)
    hold, eye = (0, 0.035, -0.31), (0, 0.155, 0.14)
    return WeaponParts(frame, magazine, (0, 0.09, -0.87), hold, eye, (0.9, 0.4, 1))


def marksman() -> WeaponParts:
    frame, magazine = Model(), Model()
    _grip(frame, WALNUT)
    frame.plate([(0.07, 0.04), (0.04, 0.108), (-0.22, 0.108), (-0.22, 0.036)], 0.048, BLACK, 0.008)
    frame.plate([(-0.2, 0.034), (-0.2, 0.104), (-0.5, 0.1), (-0.53, 0.056)], 0.054, WALNUT, 0.012)
    frame.box((0, 0.072, -0.08), (0.05, 0.02, 0.18), TIER)
    for z in (-0.22, -0.45):
        frame.box((0, 0.072, z), (0.058, 0.078, 0.016), TIER, 0.008)
    frame.rod((0, 0.082, -0.5), (0, 0.082, -0.7), 0.011, STEEL)
    frame.rod((0, 0.082, -0.68), (0, 0.082, -0.76), (0.014, 0.018, 0.014), BLACK)
    frame.plate([(0.05, 0.09), (0.29, 0.085), (0.29, -0.04), (0.07, 0.04)], 0.044, WALNUT, 0.01)
    frame.box((0, 0.022, 0.296), (0.046, 0.13, 0.016), BLACK, 0.005)
    frame.box((0, 0.119, -0.045), (0.024, 0.024, 0.08), GUNMETAL, 0.003)
    frame.hoop((0, 0.162, -0.04), 0.03, 0.004, 0.06, BLACK)
    frame.hoop((0, 0.162, -0.078), 0.032, 0.006, 0.018, BRASS)
    frame.rod((0, 0.162, -0.08), (0, 0.162, -0.079), 0.001, BEAD)
    magazine.plate([(-0.11, 0.04), (-0.19, 0.04), (-0.195, -0.05), (-0.115, -0.06)], 0.032, STEEL)
    hold, eye = (0, 0.035, -0.34), (0, 0.162, 0.11)
    return WeaponParts(frame, magazine, (0, 0.082, -0.76), hold, eye, (1, 0.8, 0.4))


def launcher() -> WeaponParts:
    frame, warhead = Model(), Model()
    _grip(frame, BLACK)
    frame.box((0, 0.055, -0.03), (0.04, 0.03, 0.16), GUNMETAL, 0.005)
    frame.rod((0, 0.11, 0.24), (0, 0.11, -0.46), 0.048, OLIVE, 10)
    frame.rod((0, 0.11, 0.22), (0, 0.11, 0.34), (0.05, 0.07), BLACK, 10)
    frame.rod((0, 0.11, -0.42), (0, 0.11, -0.5), (0.052, 0.062, 0.062), BLACK, 10)
    for z in (-0.36, -0.16, 0.04):
        frame.rod((0, 0.11, z), (0, 0.11, z - 0.03), 0.052, TIER, 10)
    frame.box((0, 0.05, -0.28), (0.04, 0.04, 0.12), BLACK, 0.008)
    _reflex_sight(frame, 0.15, 0.215, -0.09, ORANGE)
    warhead.rod((0, 0.11, -0.02), (0, 0.11, -0.26), (0.025, 0.04, 0.04, 0.028, 0.006), RED, 10)
    hold, eye = (0, 0.025, -0.28), (0, 0.215, 0.16)
    return WeaponParts(frame, warhead, (0, 0.11, -0.5), hold, eye, (1, 0.5, 0.2))


def machine_gun() -> WeaponParts:
    frame, drum = Model(), Model()
    _grip(frame, BLACK)
    frame.plate([(0.08, 0.036), (0.06, 0.125), (-0.26, 0.125), (-0.28, 0.03)], 0.07, GUNMETAL, 0.01)
    frame.box((0, 0.122, -0.14), (0.074, 0.016, 0.17), TIER, 0.005)
    frame.box((0, 0.07, 0), (0.072, 0.018, 0.1), TIER)
    frame.rod((0, 0.084, -0.27), (0, 0.084, -0.56), 0.034, BLACK)
    for ring in range(5):
        z = -0.3 - 0.055 * ring
        frame.rod((0, 0.084, z), (0, 0.084, z - 0.018), 0.037, STEEL)
    frame.rod((0, 0.084, -0.55), (0, 0.084, -0.74), (0.015, 0.015, 0.015, 0.026), STEEL)
    with frame.on_both_sides():
        frame.rod((0.02, 0.055, -0.53), (0.035, 0.03, -0.72), 0.007, BLACK, 5)
    frame.plate([(0.07, 0.105), (0.28, 0.095), (0.28, -0.04), (0.1, 0.04)], 0.052, BLACK, 0.01)
    for link in range(5):
        x, y = -0.042 - 0.012 * math.sin(0.7 * link), 0.1 - 0.019 * link
        drum.rod((x, y, -0.11), (x, y, -0.19), (0.009, 0.009, 0.004), BRASS, 6)
    drum.box((-0.012, -0.03, -0.15), (0.11, 0.12, 0.11), OLIVE, 0.012)
    _reflex_sight(frame, 0.124, 0.178, -0.02, BRASS)
    hold, eye = (0, 0.04, -0.35), (0, 0.178, 0.2)
    return WeaponParts(frame, drum, (0, 0.084, -0.74), hold, eye, (1, 0.7, 0.15))


MODELS = by_name(pistol, smg, rifle, shotgun, sniper, marksman, launcher, machine_gun)


def gripping_arm(model: Model) -> None:
    """The right one, closed round a grip at the origin."""
    model.box((0.016, -0.008, 0.026), (0.05, 0.092, 0.085), GLOVE, 0.013)
    model.box((0.04, -0.004, 0.012), (0.012, 0.066, 0.044), JACKET, 0.004)
    for finger in range(4):
        y, z = 0.026 - finger * 0.023, -0.03 + finger * 0.005
        model.box((0.006, y, z), (0.062, 0.022, 0.03), FLESH, 0.006)
        model.box((-0.023, y, z + 0.015), (0.018, 0.02, 0.036), FLESH, 0.005)
    model.rod((0, 0.024, 0.055), (-0.03, 0.036, 0.012), (0.02, 0.016), GLOVE, 6)
    model.rod((-0.03, 0.036, 0.014), (-0.03, 0.034, -0.028), (0.014, 0.014, 0.01), FLESH, 6)
    _forearm(model, (0.018, -0.016, 0.05), (0.15, -0.2, 0.5))


def fist(model: Model) -> None:
    """The right one, clenched at the origin, with its knuckles ahead and its back up."""
    model.box((0, 0, 0.012), (0.1, 0.07, 0.1), GLOVE, 0.017)
    model.box((0.003, 0.034, 0.012), (0.066, 0.012, 0.048), JACKET, 0.004)
    for finger, reach_m in enumerate((0.004, 0.008, 0.004, -0.003)):
        x = -0.0375 + finger * 0.025
        model.box((x, -0.008, -0.045 - reach_m), (0.026, 0.076, 0.04), FLESH, 0.008)
        model.box((x, -0.04, -0.02), (0.025, 0.026, 0.06), FLESH, 0.007)
        model.ball((x, 0.03, -0.036 - reach_m), (0.015, 0.013, 0.018), FLESH)
    model.rod((-0.034, -0.008, 0.05), (-0.06, -0.024, 0.004), (0.022, 0.026, 0.02), GLOVE)
    model.rod((-0.06, -0.022, 0.01), (-0.054, -0.046, -0.034), (0.018, 0.018, 0.017), FLESH)
    model.rod((-0.06, -0.046, -0.032), (-0.014, -0.058, -0.044), (0.016, 0.016, 0.012), FLESH)
    _forearm(model, (0, -0.002, 0.052), (0.04, -0.03, 0.52))


def supporting_arm(model: Model) -> None:
    """The left one, cupped under the origin."""
    model.box((-0.014, -0.018, 0.006), (0.078, 0.036, 0.095), GLOVE, 0.012)
    model.box((-0.042, 0.0, 0.016), (0.026, 0.05, 0.07), GLOVE, 0.009)
    model.box((-0.055, -0.002, 0.016), (0.006, 0.024, 0.04), JACKET)
    model.rod((-0.042, 0.016, 0.012), (-0.037, 0.04, -0.045), (0.016, 0.015, 0.011), FLESH, 6)
    for finger in range(4):
        model.box((0.034, 0.008, 0.032 - finger * 0.023), (0.02, 0.07, 0.021), FLESH, 0.006)
    _forearm(model, (-0.026, -0.022, 0.035), (-0.27, -0.33, 0.5))


def muzzle_flash(model: Model) -> None:
    model.rod((0, 0, 0), (0, 0, -0.26), (0.012, 0.042, 0.026, 0.012, 0.001), GLOW | 0xFFF6C8, 6)
    for petal in range(5):
        x, y = math.sin(petal * math.tau / 5), math.cos(petal * math.tau / 5)
        reach_m = 0.12 if petal % 2 else 0.085
        tip = (reach_m * x, reach_m * y, -0.12)
        model.rod((0, 0, -0.03), tip, (0.008, 0.022, 0.012, 0.001), GLOW | 0xFFB638, 4)


def _forearm(model: Model, wrist: Point, elbow: Point) -> None:
    def at(share: float) -> Point:
        x, y, z = (a + (b - a) * share for a, b in zip(wrist, elbow, strict=True))
        return x, y, z

    model.rod(at(0), at(0.08), (0.032, 0.037), GLOVE)
    model.rod(at(0.07), at(0.27), (0.031, 0.041), FLESH)
    model.rod(at(0.24), at(0.34), (0.048, 0.054, 0.051), JACKET_SHADE)
    model.rod(at(0.33), at(1.3), (0.048, 0.06, 0.066), JACKET)
