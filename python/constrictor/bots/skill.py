"""How good a bot is, in a human's terms, and what it is called."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Skill:
    reaction_s: float
    """From first sight of an enemy to the first shot."""
    aim_error_deg: float
    tracking_lag_s: float
    """It aims where a moving target was this long ago."""
    turn_deg_per_s: float
    recoil_control: float
    """The share of the kick that it pulls against."""
    engage_m: float
    """It starts no fight from farther away."""
    footwork: float
    """How often it strafes and looks for cover."""


SKILLS = {
    "easy": Skill(0.8, 4.0, 0.22, 160, 0.2, 45, 0.3),
    "normal": Skill(0.5, 2.2, 0.13, 260, 0.55, 65, 0.7),
    "hard": Skill(0.28, 1.0, 0.06, 420, 0.85, 90, 1.0),
}

_SNAKES = (
    *("Adder", "Asp", "Boa", "Boomslang", "Cobra", "Copperhead", "Coral", "Garter", "Habu"),
    *("Hognose", "Keelback", "Krait", "Mamba", "Racer", "Rattler", "Sidewinder", "Taipan", "Viper"),
)


def bot_name(number: int) -> str:
    return _SNAKES[number % len(_SNAKES)]
