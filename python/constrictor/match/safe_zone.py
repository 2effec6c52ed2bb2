"""Runs the planned zone: announces each phase as the last ends, and hurts whoever is outside."""

import numpy as np

from constrictor.core.ticks import TICK_S
from constrictor.match import loot
from constrictor.match.health import STEADY_DAMAGE_TICKS
from constrictor.match.state import PendingDamage, State
from constrictor.shared import body, zones
from constrictor.shared.events import point
from constrictor.shared.timed import Airdrop
from constrictor_kit.arrays import UP
from constrictor_kit.timed import Shrink, microseconds
from constrictor_kit.zones import next_due

AIRDROP_FALL_S = 25.0
AIRDROP_HEIGHT_M = 180.0


def plan_zone(state: State, players: int) -> list[Shrink]:
    """Make the whole sequence now. It stays on the server; one phase at a time is announced."""
    circles = zones.plan_circles(state.rules.zone, state.layout, state.zone_secret)
    return zones.schedule(state.rules.zone, circles, state.now_us, players)


def advance_zone(state: State, plan: list[Shrink]) -> None:
    now_us = state.now_us
    while due := next_due(plan, state.zone, now_us):
        state.zone = due
        state.events.append(state.zone)
        if state.has_items and state.rules.zone.phases[state.zone.phase].airdrop:
            _send_airdrop(state, state.zone)
    for airdrop in [drop for drop in state.airdrops if now_us >= drop.end_us]:
        state.airdrops.remove(airdrop)
        loot.unpack_airdrop(state, np.array(airdrop.target))
    if state.zone and state.tick % STEADY_DAMAGE_TICKS == 0:
        outside = body.is_present(state.bodies)
        outside &= ~state.zone.at(now_us).contains(state.bodies["position"])
        amount = state.zone.damage_per_s * STEADY_DAMAGE_TICKS * TICK_S
        state.pending_damage += [
            PendingDamage(row, None, "zone", amount) for row in outside.nonzero()[0].tolist()
        ]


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
