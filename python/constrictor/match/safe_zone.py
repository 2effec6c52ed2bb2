"""Takes the zone's phases and damage into the match, and sends the airdrops that come with them."""

from typing import Protocol

import numpy as np

from constrictor.match import loot
from constrictor.match.state import PendingDamage, State
from constrictor.shared import zones
from constrictor.shared.events import point
from constrictor.shared.timed import Airdrop
from constrictor_kit.arrays import UP, Floats, Ints
from constrictor_kit.timed import Shrink, microseconds
from constrictor_kit.zones import ZoneRun, schedule

AIRDROP_FALL_S = 25.0
AIRDROP_HEIGHT_M = 180.0


class MatchZone(Protocol):
    """One match's zone. In the game it is the SafeZone node."""

    def start(self) -> None: ...
    def stop(self) -> None: ...
    def step(self, now_us: int) -> list[Shrink]:
        """Go on to this time, and return what has been announced since the last step."""

    def damage_due(self) -> float: ...
    def hurt_players(self, players: Ints, positions: Floats) -> list[int]: ...


class PureZone(ZoneRun):
    def __init__(self, state: State, players: int) -> None:
        super().__init__()
        self._state, self._pace = state, zones.pace(state.rules.zone, players)

    def start(self) -> None:
        state, rules = self._state, self._state.rules.zone
        circles = zones.plan_circles(rules, state.layout, state.zone_secret)
        plan = schedule(rules.phases, circles, state.now_us, self._pace)
        self.begin(plan, state.now_us, rules.hurt_interval_s)

    def step(self, now_us: int) -> list[Shrink]:
        announced = list(self.announce(now_us))
        self.pulse(now_us, self._state.rules.zone.hurt_interval_s)
        return announced

    def damage_due(self) -> float:
        return self.damage

    def hurt_players(self, players: Ints, positions: Floats) -> list[int]:
        rows = self._shrink.at(self._state.now_us).outsiders(positions) if self._shrink else []
        return [players.item(row) for row in rows]


def advance_zone(state: State, zone: MatchZone) -> None:
    now_us = state.now_us
    for shrink in zone.step(now_us):
        state.events.append(shrink)
        state.zone = None if shrink.phase == zones.STOPPED else shrink
        phases = state.rules.zone.phases  # A stop is not among them, nor what a script has added.
        if state.has_items and shrink.phase < len(phases) and phases[shrink.phase].airdrop:
            _send_airdrop(state, shrink)
    for airdrop in [drop for drop in state.airdrops if now_us >= drop.end_us]:
        state.airdrops.remove(airdrop)
        loot.unpack_airdrop(state, np.array(airdrop.target))
    if amount := zone.damage_due():
        players = state.present()
        for player in zone.hurt_players(players, state.bodies["position"][players]):
            state.pending_damage.append(PendingDamage(player, None, "zone", amount))


def _send_airdrop(state: State, zone: Shrink) -> None:
    """Aim at open ground inside the circle that everyone has just been told of."""
    points = state.layout.ground.points()
    points = points[zone.target.contains(points)]
    if len(points):
        points = points[state.loot_random.integers(len(points), size=16)]
        under_sky = state.world.are_clear(points + UP * AIRDROP_HEIGHT_M, points + UP)
        target = points[under_sky.argmax()]
        origin = point(target + UP * AIRDROP_HEIGHT_M)
        airdrop = Airdrop(state.now_us, microseconds(AIRDROP_FALL_S), origin, point(target))
        state.airdrops.append(airdrop)
        state.events.append(airdrop)
