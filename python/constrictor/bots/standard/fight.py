"""Whether to fight the enemy in view, and how: the weapon, the range, footwork and cover."""

import math

import numpy as np

from constrictor.bots.path_follower import Errand, PathFollower
from constrictor.bots.skill import Skill
from constrictor.bots.standard.attention import Attention
from constrictor.bots.think_context import NO_ENEMY, ThinkContext
from constrictor.core.ticks import TICK_S, ticks_in
from constrictor.core.vectors import unit3
from constrictor.shared import body, body_size
from constrictor.shared.commands import AIM, CROUCH, SPRINT
from constrictor_kit.arrays import UP, Floats

_HIP_FIRE_M = 9.0
_KNEEL_M = 35.0
_BRAWL_M = 7.0
_STRIDE_M = 2.0
_CLOSE_IN_SHARE = 0.3
"""A weapon with less of its power left than this is carried nearer."""
_WOUNDED = 45.0
_SETTLE_S = 0.8
_COVER_EVERY_TICKS = ticks_in(1.5)
_HEAD_SHARE = 0.9
_FEET_SHARE = 0.15


class Fighter:
    def __init__(self, skill: Skill, attention: Attention, route: PathFollower) -> None:
        self._skill, self._attention, self._route = skill, attention, route
        self._side, self._next_cover_tick = 0, 0

    def engages(self, now: ThinkContext, slot: int | None, *, hurried: bool, eager: bool) -> bool:
        attention, route = self._attention, self._route
        gap_m, provoked = attention.distance_m, attention.threat is not None
        if attention.enemy == NO_ENEMY or now.me["swimming"]:
            return False
        if slot is None:
            if route.is_on(Errand.ITEM) and route.goal is not None and now.gap_m(route.goal) < 10:
                return False
            return gap_m < (_BRAWL_M if now.senses.zone else 4 * _BRAWL_M)
        weapon = int(now.me["weapons"][slot])
        limit_m = self._skill.engage_m * now.gear.steadiness[weapon]
        exposed = now.senses.zone is not None and not now.me["armour"]
        limit_m *= 2 if provoked else 1.2 if eager else 0.4 if hurried else 0.6 if exposed else 1
        return gap_m < limit_m and now.gear.reaches(weapon, gap_m)

    def fight(self, now: ThinkContext, slot: int | None, *, travelling: bool) -> None:
        """With `travelling`, shoot on the move and leave the route alone."""
        orders, attention = now.orders, self._attention
        foe, gap_m = now.senses.bodies[attention.enemy], attention.distance_m
        orders.enemy = attention.enemy
        if slot is None:
            if gap_m < now.gear.rules.melee.reach_m + 1.5:
                orders.attack_from_tick = attention.ready_tick
            orders.held = SPRINT
            if gap_m < 3:
                orders.straight_to = now.place_of(attention.enemy)
            else:
                self._route.go(Errand.HUNT, now.place_of(attention.enemy), 2)
            return
        weapon = int(now.me["weapons"][slot])
        orders.slot, orders.attack_from_tick = slot + 1, attention.ready_tick
        reloading = now.me["task"] == body.RELOADING and slot == now.me["slot"]
        sighted = gap_m > _HIP_FIRE_M and not travelling and not reloading
        orders.held = AIM if sighted else SPRINT
        tracked_s = max(now.tick - attention.ready_tick, 0) * TICK_S
        flurry = 1 + math.exp(-tracked_s / _SETTLE_S)
        steadiness = now.gear.steadiness[weapon] if sighted else 1
        orders.aim_error_rad = math.radians(self._skill.aim_error_deg) * flurry / steadiness
        if not now.map_queries.in_view(now.eyes, now.chest_of(attention.enemy)):
            orders.aim_share = _HEAD_SHARE
        if now.gear.s_per_m[weapon]:
            self._lead(now, weapon)
        if travelling:
            return
        wounded = now.me["health"] < _WOUNDED and bool(now.me["medkits"] or now.me["bandages"])
        vulnerable = gap_m > _BRAWL_M and (reloading or wounded) and not now.senses.hills
        if vulnerable and self.take_cover(now, body.eyes(foe)):
            orders.held, orders.attack_from_tick = SPRINT, math.inf
            orders.enemy = NO_ENEMY
        elif now.gear.share(weapon, gap_m) < _CLOSE_IN_SHARE and self._may_chase(now):
            orders.held = SPRINT
            self._route.go(Errand.HUNT, now.place_of(attention.enemy), 8)
        else:
            self._sidestep(now, now.place_of(attention.enemy))

    def take_cover(self, now: ThinkContext, threat_eyes: Floats) -> bool:
        """Return whether the bot is on its way to somewhere hidden from there."""
        if not self._route.is_on(Errand.COVER) and now.tick >= self._next_cover_tick:
            self._next_cover_tick = now.tick + _COVER_EVERY_TICKS
            if now.random.random() < self._skill.footwork:
                place = now.map_queries.cover(now.feet, threat_eyes, now.random)
                if place is not None:
                    self._route.go(Errand.COVER, place)
        return self._route.is_on(Errand.COVER)

    def _lead(self, now: ThinkContext, weapon: int) -> None:
        """Aim a projectile ahead, over its drop, and for a blast at the feet. Never too near."""
        orders, gap_m = now.orders, self._attention.distance_m
        rule, blast_m = now.gear.armoury.weapons[weapon], now.gear.blast_m[weapon]
        assert rule is not None
        orders.lead_s = gap_m * now.gear.s_per_m[weapon]
        if blast_m and orders.aim_share != _HEAD_SHARE:
            orders.aim_share = _FEET_SHARE
        orders.aim_share += (
            rule.gravity_m_per_s2 * orders.lead_s**2 / 2 / body_size.STANDING_HEIGHT_M
        )
        if gap_m < blast_m * 0.7:
            orders.attack_from_tick = math.inf

    def _may_chase(self, now: ThinkContext) -> bool:
        in_time = now.spare_s(now.place_of(self._attention.enemy)) > 0
        return in_time and not now.senses.hills

    def _sidestep(self, now: ThinkContext, foe: Floats) -> None:
        """Strafe, but not into a wall, off a ledge or off the hill."""
        random, orders = now.random, now.orders
        self._route.stop()
        if random.random() < 0.3:
            strafing = random.random() < self._skill.footwork
            self._side = strafing * (1 if random.random() < 0.5 else -1)
        if self._side:
            east, _, south = (foe - now.feet).tolist()
            x, _, z = unit3(east, 0, south)
            place = now.feet + np.array([z, 0, -x]) * (self._side * _STRIDE_M)
            hills = now.senses.hills
            on_hill = not hills or math.dist(place, hills[0].centre) < hills[0].radius_m
            if on_hill and now.map_queries.can_step(now.feet, place):
                orders.straight_to = place
            else:
                self._side = -self._side
        elif self._attention.distance_m > _KNEEL_M and orders.aim_share != _HEAD_SHARE:
            orders.held |= CROUCH * now.map_queries.in_view(now.feet + UP, foe + UP)
