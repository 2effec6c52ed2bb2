"""What a bot's author writes: a class that answers each view with an action."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from constrictor.bots.skill import SKILLS, Skill
from constrictor_kit.arrays import Floats

Place: TypeAlias = Floats | Sequence[float]
"""(x, y, z) in metres, with y up."""


@dataclass(slots=True)
class Action:
    """What to do until the next `act`. The default is to stand still."""

    move_to: Place | None = None
    look_at: Place | None = None
    fire: bool = False


class Bot:
    skill: Skill = SKILLS["hard"]

    def act(self, view: object) -> Action | None:
        raise NotImplementedError
