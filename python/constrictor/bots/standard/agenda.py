"""Where the built-in bot is going, and why."""

import math
from enum import Enum, auto

from constrictor.bots.view import BotView
from constrictor_kit.arrays import Floats


class Errand(Enum):
    NONE = auto()
    ZONE = auto()
    COVER = auto()
    HUNT = auto()
    MATE = auto()
    HILL = auto()
    OBJECTIVE = auto()
    ITEM = auto()
    SEARCH = auto()
    AIRDROP = auto()
    PRIZE = auto()
    ROAM = auto()


class Agenda:
    def __init__(self) -> None:
        self.stop()

    def stop(self) -> None:
        self.errand = Errand.NONE
        self.goal: Floats | None = None
        self._has_arrived = self.is_hopeless = False

    @property
    def move_to(self) -> Floats | None:
        return None if self._has_arrived else self.goal

    def update(self, view: BotView) -> None:
        status = view.path_status
        self._has_arrived |= status == "arrived"
        self.is_hopeless = status == "blocked"

    def is_on(self, errand: Errand) -> bool:
        """Tell whether this errand is under way, and neither done nor hopeless."""
        return self.errand is errand and not (self._has_arrived or self.is_hopeless)

    def go(self, errand: Errand, goal: Floats, tolerance_m: float = 0.3) -> None:
        """Set off, unless already bound for much the same place."""
        is_same = self.goal is not None and math.dist(goal, self.goal) < tolerance_m
        if errand is not self.errand or not is_same:
            self.stop()
            self.errand, self.goal = errand, goal
