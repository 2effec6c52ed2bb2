"""One thought of one bot: what it has to go on, and the orders that it leaves for its body."""

import math
from dataclasses import dataclass

import numpy as np

from constrictor.bots.map_queries import MapQueries
from constrictor.bots.senses import Senses
from constrictor.bots.standard.gear import GearValues
from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_start_us
from constrictor.shared import body_size
from constrictor_kit.arrays import Floats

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
    lead_s: float = 0.0
    """How long a shot takes to arrive."""
    look_at: Floats | None = None
    """With no enemy and nothing to look at, a bot faces the way it goes."""
    straight_to: Floats | None = None
    """A place to make for instead of following the route."""


class ThinkContext:
    def __init__(
        self,
        senses: Senses,
        player: int,
        gear: GearValues,
        map_queries: MapQueries,
        random: np.random.Generator,
    ) -> None:
        self.senses, self.player, self.tick = senses, player, senses.tick
        self.gear, self.map_queries, self.random = gear, map_queries, random
        self.now_us = tick_start_us(senses.tick)
        self.me = senses.bodies[player]
        self.point: list[float] = self.me["position"].tolist()
        self.feet: Floats = np.array(self.point)
        self.orders = Orders()

    @property
    def eyes(self) -> Floats:
        return _above(self.point, self.me, 1, -body_size.EYES_BELOW_TOP_M)

    def chest_of(self, player: int) -> Floats:
        other = self.senses.bodies[player]
        return _above(other["position"].tolist(), other, 0.6, 0)

    def gap_m(self, place: Floats) -> float:
        return math.dist(place.tolist(), self.point)

    def spare_s(self, place: Floats) -> float:
        return self.map_queries.spare_s(place, self.senses.zone, self.now_us)

    def mates(self, *stances: int) -> list[int]:
        """List its teammates, or only those in these stances."""
        teams, stance_of = self.senses.teams, self.senses.bodies["stance"].item
        team = (teams == teams[self.player]).nonzero()[0].tolist()
        return [p for p in team if p != self.player and (not stances or stance_of(p) in stances)]

    def nearest_mate(self, stance: int) -> Floats | None:
        return min(map(self.place_of, self.mates(stance)), key=self.gap_m, default=None)

    def place_of(self, player: int) -> Floats:
        return np.array(self.senses.bodies["position"][player].tolist())


def _above(feet: list[float], one: Records, share: float, offset_m: float) -> Floats:
    height_m = body_size.CROUCHING_HEIGHT_M if one["crouched"] else body_size.STANDING_HEIGHT_M
    return np.array([feet[0], feet[1] + (height_m * share + offset_m), feet[2]])
