"""The colours that carry meaning, in the usual set and in one that is safe for the colour-blind."""

from dataclasses import dataclass
from typing import TypeAlias

Rgb: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Colours:
    ally: Rgb
    enemy: Rgb
    zone: Rgb
    next_zone: Rgb
    hill: Rgb
    danger: Rgb
    airdrop: Rgb
    own: Rgb


_USUAL = Colours(
    ally=(0.33, 0.9, 0.52),
    enemy=(1.0, 0.36, 0.32),
    zone=(0.62, 0.33, 1.0),
    next_zone=(1.0, 1.0, 1.0),
    hill=(1.0, 0.79, 0.24),
    danger=(1.0, 0.24, 0.24),
    airdrop=(1.0, 0.55, 0.2),
    own=(1.0, 0.82, 0.28),
)
# Blue against orange survives the common kinds of colour blindness; red against green does not.
_COLOUR_BLIND = Colours(
    ally=(0.34, 0.71, 1.0),
    enemy=(0.95, 0.55, 0.0),
    zone=(0.36, 0.33, 1.0),
    next_zone=(1.0, 1.0, 1.0),
    hill=(0.96, 0.92, 0.26),
    danger=(0.95, 0.45, 0.0),
    airdrop=(0.9, 0.6, 0.8),
    own=(0.96, 0.92, 0.26),
)


def colours(colour_blind: bool) -> Colours:
    return _COLOUR_BLIND if colour_blind else _USUAL
