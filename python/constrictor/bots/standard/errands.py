"""Where a bot goes when it is not shooting. A method returns True if it has taken the bot on."""

import math
from collections.abc import Callable

import numpy as np

from constrictor.bots.hearing import STEPS_HEARD_M
from constrictor.bots.map_queries import MapQueries, around
from constrictor.bots.path_follower import Errand, PathFollower
from constrictor.bots.standard.attention import Attention
from constrictor.bots.think_context import ThinkContext
from constrictor.core.arrays import FLAT, unit
from constrictor.core.ticks import ticks_in
from constrictor.shared import body
from constrictor.shared.body_size import REVIVE_REACH_M
from constrictor.shared.commands import CROUCH, USE
from constrictor.shared.entities import Entity
from constrictor.shared.items import PRIZE
from constrictor_kit.arrays import UP, Floats, dot, length
from constrictor_kit.timed import SECOND_US

SQUAD_M = 30.0
"""How far a bot strays from its leader."""
_HOLD_TICKS = ticks_in(25)
"""How long a pinged place is held."""
_POST_M, _COVERING_M = 4.0, 9.0
_PRIZE_M = 32.0
_AIRDROP_M = 170.0
_HILL_LEAVE_US = 6 * SECOND_US
_CHASE_TICKS = ticks_in(6)
_CHASE_M = 40.0
"""In a royale, where a life is dear. In other modes any distance will do."""
_WITHDRAW_M = 30.0
_PAD_FROM_M, _PAD_NEAR_M = 70.0, 20.0
_STROLL_M = 50.0


class Errands:
    def __init__(self, attention: Attention, route: PathFollower) -> None:
        self._attention, self._route = attention, route
        self.ping: Floats | None = None
        self._ping_kind, self._held_since = "place", -1
        self._prize: Entity | None = None
        self._airdrop: Floats | None = None
        self._airdrop_us = self._chased_tick = -1
        self._wait_until, self._gaze = 0, np.zeros(3)

    def flee_zone(self, now: ThinkContext) -> bool:
        zone, route = now.senses.zone, self._route
        if zone is None:
            return False
        goal = route.goal if route.is_on(Errand.ZONE) else None
        if goal is not None and zone.target.distances(goal) < zone.target.radius_m + 1:
            return True
        if now.spare_s(now.feet) > 0:
            return False
        inner = zone.target._replace(radius_m=zone.target.radius_m * 0.8)
        points = now.map_queries.ground_in(inner, now.random, 24)
        if not len(points):
            points = np.array([[inner.x, now.feet[1], inner.z]])
        route.stop()
        route.go(Errand.ZONE, points[length(points - now.feet).argmin()])
        return True

    def crawl_to_help(self, now: ThinkContext) -> None:
        mate = now.nearest_mate(body.ON_FOOT)
        if mate is None or now.gap_m(mate) < 2 * REVIVE_REACH_M:
            self._route.stop()
        else:
            self._route.go(Errand.MATE, mate, 4)

    def revive(self, now: ThinkContext, mate: Floats) -> None:
        in_reach = now.gap_m(mate) < REVIVE_REACH_M * 0.8
        if in_reach and now.map_queries.in_view(now.feet + UP, mate + UP * 0.7):
            now.orders.held, now.orders.look_at = USE | CROUCH, mate
            self._route.stop()
        else:
            self._route.go(Errand.MATE, mate, 1)

    def cover(self, now: ThinkContext, mate: Floats) -> None:
        """Stand guard near a teammate whom another is reviving, facing where the enemy was."""
        if now.gap_m(mate) > _COVERING_M:
            self._route.go(Errand.MATE, mate, 2)
            return
        self.keep_watch(now)
        if (threat := self._attention.last_place) is not None:
            now.orders.held, now.orders.look_at = 0, threat + UP * 1.5

    def take_ping(
        self, place: Floats, kind: str, map_queries: MapQueries, random: np.random.Generator
    ) -> None:
        """Bots spread out round a pinged place. Pinged loot is left to people."""
        if kind != "loot":
            posts = map_queries.ground_in(around(place, _POST_M), random, 4)
            posts = posts[np.abs(posts[:, 1] - place[1]) < 2]
            self.ping = posts[0] if len(posts) else place
            self._ping_kind, self._held_since = kind, -1

    def answer_ping(self, now: ThinkContext) -> bool:
        """Go to it. A place is then held for a while; an enemy is only looked for."""
        if self.ping is not None and _is_safe(now, self.ping):
            if now.gap_m(self.ping) > _POST_M / (1 if self._held_since >= 0 else 2):
                self._route.go(Errand.MATE, self.ping)
                if self._route.is_on(Errand.MATE):
                    return True
            if self._held_since < 0:
                self._held_since = now.tick
            if self._ping_kind == "place" and now.tick < self._held_since + _HOLD_TICKS:
                self.keep_watch(now)
                return True
        self.ping = None
        return False

    def fetch_prize(self, now: ThinkContext, wants: Callable[[str], bool]) -> bool:
        """Head for a marked prize nearby, until it is near enough to be seen and picked up."""
        route = self._route
        prizes = [
            (now.gap_m(place := np.array(entity.position)), place.tolist(), entity)
            for entity in now.senses.entities
            if entity.kind == PRIZE and entity is not self._prize and wants(entity.label)
        ]
        gap_m, goal, prize = min(prizes, key=lambda row: row[0], default=(math.inf, [], None))
        if gap_m > _PRIZE_M:
            return False
        route.go(Errand.PRIZE, np.array(goal))
        if gap_m < 1 or not route.is_on(Errand.PRIZE):
            self._prize = prize  # Out of reach, or not worth it after all.
        return route.is_on(Errand.PRIZE)

    def follow(self, now: ThinkContext, leader: Floats) -> bool:
        leash_m = SQUAD_M / 3 if self._route.is_on(Errand.MATE) else SQUAD_M * 1.3
        if now.gap_m(leader) < leash_m or not _is_safe(now, leader):
            return False
        self._route.go(Errand.MATE, leader, max(now.gap_m(leader) / 3, 6))
        return True

    def make_for_hill(self, now: ThinkContext) -> bool:
        """Go to the open hill, or to the next when it is nearly due. False once on it."""
        if not (hills := now.senses.hills):
            return False
        hill = hills[-1] if hills[0].end_us - now.now_us < _HILL_LEAVE_US else hills[0]
        centre, route = np.array(hill.centre), self._route
        if now.gap_m(centre) < hill.radius_m * 0.85 and abs(now.feet[1] - centre[1]) < 1:
            return False
        goal = route.goal if route.is_on(Errand.HILL) else None
        if goal is None or math.dist(goal, centre) > hill.radius_m:
            east, south = now.random.uniform(-0.5, 0.5, 2) * hill.radius_m
            route.go(Errand.HILL, centre + np.array([east, 0, south]))
        return True

    def pursue(self, now: ThinkContext) -> bool:
        """Make for the nearest entity that the mode has sent this bot after. False once there."""
        goals = [
            (np.array(entity.at(now.now_us)), entity.radius_m)
            for entity in now.senses.entities
            if now.player in entity.pursuers
        ]
        if not goals:
            return False
        place, radius_m = min(goals, key=lambda goal: now.gap_m(goal[0]))
        if now.gap_m(place) <= max(radius_m * 0.6, 0.5):
            return False
        if self._route.is_hopeless:
            self._route.stop()
        self._route.go(Errand.OBJECTIVE, place, max(now.gap_m(place) / 4, 0.5))
        return True

    def hunt(self, now: ThinkContext) -> bool:
        """Go to where an enemy has just slipped out of sight, or to gunfire nearby."""
        attention, route, zone = self._attention, self._route, now.senses.zone
        if attention.seen_tick > self._chased_tick and attention.last_place is not None:
            self._chased_tick, place = attention.seen_tick, attention.last_place
            fresh = now.tick - attention.seen_tick < _CHASE_TICKS
            near = zone is None or now.gap_m(place) < _CHASE_M
            if fresh and near and _is_safe(now, place):
                route.go(Errand.HUNT, place, 8)
        elif attention.noise and attention.heard_tick == now.tick and not route.is_on(Errand.HUNT):
            place = np.array(attention.noise.place)
            gunfire = attention.noise.reach_m != STEPS_HEARD_M
            if gunfire and (zone is None or now.gap_m(place) < _CHASE_M):
                points = now.map_queries.ground_in(around(place, 8), now.random, 4)
                if len(points) and _is_safe(now, points[0]):
                    route.go(Errand.HUNT, points[0])
        return route.is_on(Errand.HUNT)

    def seek(self, now: ThinkContext) -> bool:
        """Look for a fight: where an enemy was last seen or heard, or else mid-circle."""
        attention, route, zone = self._attention, self._route, now.senses.zone
        if zone is None:
            return False
        if attention.last_place is not None and now.tick - attention.seen_tick < _CHASE_TICKS:
            area = around(attention.last_place, 10)
        elif attention.noise is not None and now.tick - attention.heard_tick < _CHASE_TICKS:
            area = around(np.array(attention.noise.place), 10)
        elif route.is_on(Errand.HUNT):
            return True
        else:
            area = zone.target._replace(radius_m=zone.target.radius_m / 2)
        goal = route.goal if route.is_on(Errand.HUNT) else None
        if goal is None or area.distances(goal) > area.radius_m + now.gap_m(goal) / 3:
            points = now.map_queries.ground_in(area, now.random, 6)
            if len(points) and _is_safe(now, points[0]):
                route.go(Errand.HUNT, points[0])
        return route.is_on(Errand.HUNT)

    def withdraw(self, now: ThinkContext, threat: Floats) -> bool:
        """Put ground between itself and a threat, without leaving the next circle for it."""
        route, zone = self._route, now.senses.zone
        if not route.is_on(Errand.COVER):
            points = now.map_queries.ground_in(around(now.feet, _WITHDRAW_M), now.random)
            points = points[zone.target.contains(points)] if zone else points
            points = points[np.abs(points[:, 1] - now.feet[1]) < _WITHDRAW_M / 5]
            gains_m = length(points - threat) - now.gap_m(threat)
            if len(points) and gains_m.max() > _WITHDRAW_M / 4:
                route.go(Errand.COVER, points[gains_m.argmax()])
        return route.is_on(Errand.COVER)

    def meet_airdrop(self, now: ThinkContext) -> bool:
        for airdrop in now.senses.airdrops:
            if airdrop.end_us > self._airdrop_us:
                place, self._airdrop_us = np.array(airdrop.target), airdrop.end_us
                self._airdrop = place if now.gap_m(place) < _AIRDROP_M else None
        if self._airdrop is None:
            return False
        arrived, landed = now.gap_m(self._airdrop) < 6, now.now_us > self._airdrop_us + SECOND_US
        if not arrived:
            self._route.go(Errand.AIRDROP, self._airdrop)
        elif not landed:
            self.keep_watch(now)
        if self._route.is_hopeless or (arrived and landed) or not _is_safe(now, self._airdrop):
            self._airdrop = None
        return self._airdrop is not None

    def take_launch_pad(self, now: ThinkContext) -> None:
        """On a long way, step onto a pad nearby that throws in that direction."""
        goal = self._route.goal
        if goal is None or now.orders.straight_to is not None or now.gap_m(goal) < _PAD_FROM_M:
            return
        for pad in now.map_queries.layout.volumes:
            if pad.effect == "launch" and now.gap_m(place := np.array(pad.position)) < _PAD_NEAR_M:
                helps = dot(unit(np.array(pad.velocity) * FLAT), unit((goal - place) * FLAT)) > 0.8
                if helps and now.me["grounded"] and now.map_queries.can_step(now.feet, place):
                    now.orders.straight_to = place
                    return

    def roam(self, now: ThinkContext, leader: Floats | None) -> None:
        """Stroll about the next circle, or near the leader. In a royale, pause to look around."""
        route, zone, random = self._route, now.senses.zone, now.random
        if route.is_on(Errand.ROAM):
            return
        if zone and route.errand is Errand.ROAM:
            self._wait_until = now.tick + ticks_in(random.uniform(1, 5))
        if now.tick < self._wait_until and self._attention.threat is None:
            self.keep_watch(now)
            return
        area = zone.target if zone else now.map_queries.layout.play_area
        points = now.map_queries.ground_in(area if leader is None else around(leader, 15), random)
        if len(points):
            route.go(Errand.ROAM, points[np.abs(length(points - now.feet) - _STROLL_M).argmin()])

    def keep_watch(self, now: ThinkContext) -> None:
        """Crouch, and look a new way every second or so."""
        self._route.stop()
        if not self._gaze.any() or now.random.random() < 0.25:
            angle = now.random.uniform(0, math.tau)
            self._gaze = np.array([math.cos(angle), 0, math.sin(angle)]) * 20
        now.orders.held, now.orders.look_at = CROUCH, now.eyes + self._gaze


def _is_safe(now: ThinkContext, place: Floats) -> bool:
    return now.spare_s(place) > 10
