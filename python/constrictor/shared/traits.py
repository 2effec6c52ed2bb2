"""Traits: how a mode has made one player differ from the rules.

Everyone is told them, to draw with. The mover reads the body's own copy, which changes on a
Command that the player's client has been warned of, so prediction changes on the same one.
"""

import re
from dataclasses import dataclass
from typing import Annotated

from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.schema import ValidationError, Within
from constrictor.shared.body import HEALTH_MAX, Body

FACTOR = Within(0, 3)
"""At the rules' highest speeds, this still takes the mover only four substeps."""
GRAVITY = Within(0.1, 3)
MAX_HEALTH = Within(1, 1000)


@dataclass(frozen=True)
class Traits:
    speed: Annotated[float, FACTOR] = 1.0
    jump: Annotated[float, FACTOR] = 1.0
    """Of the speed at take-off."""
    gravity: Annotated[float, GRAVITY] = 1.0
    """These three multiply the usual values, and are kept to a hundredth."""
    max_health: Annotated[int, MAX_HEALTH] = int(HEALTH_MAX)
    tint: str | None = None

    def __post_init__(self) -> None:
        if self.tint is not None and not re.fullmatch("#[0-9a-fA-F]{6}", self.tint):
            raise ValidationError("tint", f'{self.tint[:20]!r} is not a colour such as "#55cc33"')

    @property
    def extras(self) -> tuple[int, int, int]:
        """Speed, jump and gravity as a body holds them: in per cent above the usual."""
        speed, jump, gravity = (round(100 * x) - 100 for x in (self.speed, self.jump, self.gravity))
        return speed, jump, gravity

    @property
    def rgb(self) -> int | None:
        return None if self.tint is None else int(self.tint[1:], 16)


USUAL = Traits()


@dataclass(frozen=True)
class TraitsChanged:
    """Both a match's event and the message that tells everyone of it."""

    player: Annotated[int, Within(0, PLAYERS_MAX - 1)]
    traits: Traits


def factor(extra_percent: int) -> float:
    return (100 + extra_percent) / 100


def max_health_of(one: Body) -> float:
    return HEALTH_MAX + one.extra_health


def cushion_of(one: Body) -> float:
    """Return what the speed of a fall is divided by, so that no jump hurts its own jumper."""
    return factor(max(one.extra_jump, 0))


def count_down(one: Body) -> None:
    """Call for each Command, before it moves the body."""
    if one.change_ticks:
        one.change_ticks -= 1
        if not one.change_ticks:
            one.extra_speed, one.extra_jump = one.next_speed, one.next_jump
            one.extra_gravity = one.next_gravity
