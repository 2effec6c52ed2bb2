"""One thought of one bot: what it has to go on, and the orders that it leaves for its body."""

import math
from dataclasses import dataclass

import numpy as np

from constrictor.arrays import Floats, Ints
from constrictor.bots.senses import Senses
from constrictor.play import body
from constrictor.ticks import tick_start_us

THINK_TICKS = 15
NO_ENEMY = -1


@dataclass
class Orders:
    """These stand until the next thought."""

    held: int = 0
    pressed: int = 0
    slot: int = 0
    enemy: int = NO_ENEMY
    """Whom to follow with the sights."""
    attack_from_tick: float = math.inf
    aim_share: float = 0.7
    """How far up the enemy to aim."""
    aim_error_rad: float = 0.0
    look_at: Floats | None = None
    """With no enemy and nothing to look at, a bot faces the way it goes."""
    straight_to: Floats | None = None
    """A place to make for instead of following the route."""


class Moment:
    def __init__(self, senses: Senses, player: int) -> None:
        self.senses, self.player, self.tick = senses, player, senses.tick
        self.now_us = tick_start_us(senses.tick)
        self.me = senses.bodies[player]
        self.feet: Floats = self.me["position"].astype(np.float64)
        self.orders = Orders()
        self._point = self.feet.tolist()

    @property
    def eyes(self) -> Floats:
        return body.eyes(self.me)

    def gap_m(self, place: Floats) -> float:
        return math.dist(place.tolist(), self._point)

    def mates(self) -> Ints:
        teams = self.senses.teams
        members = (teams == teams[self.player]).nonzero()[0]
        mates: Ints = members[members != self.player]
        return mates

    def nearest_mate(self, stance: int) -> Floats | None:
        bodies = self.senses.bodies
        mates = [mate for mate in self.mates().tolist() if bodies["stance"][mate] == stance]
        return min((self.place_of(mate) for mate in mates), key=self.gap_m, default=None)

    def place_of(self, player: int) -> Floats:
        place: Floats = self.senses.bodies["position"][player].astype(np.float64)
        return place
