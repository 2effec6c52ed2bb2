"""The colours that carry meaning, in the usual set and in one that is safe for the colour-blind."""

from dataclasses import dataclass
from typing import TypeAlias

from constrictor.core.limits import NOBODY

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
    ally_2: Rgb = (0.3, 0.8, 1.0)
    ally_3: Rgb = (1.0, 0.55, 0.85)
    """With `ally`, one for each of a squad's other members."""

    def of_team(self, team: int, own_team: int) -> Rgb:
        """For what a team holds, or what nobody does."""
        return self.hill if team == NOBODY else self.ally if team == own_team else self.enemy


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
    ally_2=(0.85, 0.85, 0.9),
    ally_3=(0.8, 0.47, 0.75),
)
_TIERS = ((1.0, 1.0, 1.0), (0.8, 0.83, 0.86), (0.25, 0.62, 1.0), (0.8, 0.4, 1.0), (1.0, 0.7, 0.15))
CROSSHAIRS = {
    "white": (1.0, 1.0, 1.0),
    "green": (0.3, 1.0, 0.3),
    "cyan": (0.2, 1.0, 1.0),
    "yellow": (1.0, 1.0, 0.2),
    "magenta": (1.0, 0.3, 1.0),
}


def colours(colour_blind: bool) -> Colours:
    return _COLOUR_BLIND if colour_blind else _USUAL


def tier_colour(tier: int) -> Rgb:
    """Grey, blue, purple and gold. The HUD adds a word or pips, for those who cannot tell them."""
    return _TIERS[min(tier, len(_TIERS) - 1)]
