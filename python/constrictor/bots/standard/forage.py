"""Looting: walks the places where loot may lie, and picks up what it sees there and wants."""

import numpy as np

from constrictor.bots.path_follower import Errand, PathFollower
from constrictor.bots.think_context import ThinkContext
from constrictor.core.ticks import ticks_in
from constrictor.shared.commands import USE
from constrictor.shared.items import item_in_reach
from constrictor_kit.arrays import UP, Floats, Ints, length

_NOTICED_M = 30.0
_WALK_M_PER_WORTH = 14.0
_GLANCES = 3
_STOOP_M = 1.8
_TRIES_MAX = 6
_SHUNNED_MAX = 16
_SEARCHED_M = 9.0
_SPARE_S = 6.0
_FORGET_TICKS = ticks_in(240)
_ITEM_MIDDLE = UP * 0.15
_CLIMBING = np.array([1.0, 3.0, 1.0])
"""Another floor is farther than it looks."""


class Forager:
    def __init__(self, route: PathFollower, loot_points: int) -> None:
        self._route = route
        self._item, self._place, self._tries = 0, np.zeros(3), 0
        self._shunned: list[int] = []
        self._spot = 0
        self._searched_until = np.zeros(loot_points, np.int64)

    def fetch(self, now: ThinkContext, within_m: float = _NOTICED_M) -> bool:
        """Go for an item that has been seen. Return whether there is one."""
        route, gear, wants = self._route, now.gear, now.gear.wants(now.me)
        still_bound = route.errand is Errand.ITEM and self._is_worth_it(now, wants)
        if not still_bound and not self._spot_item(now, wants, within_m):
            if route.errand is Errand.ITEM:
                route.stop()
            return False
        if now.gap_m(self._place) < _STOOP_M:
            items, orders = now.senses.items, now.orders
            orders.look_at, orders.straight_to = self._place, now.feet
            self._tries += 1
            world, tiers = now.map_queries.world, now.senses.item_tiers
            reached = item_in_reach(now.me, items, tiers, world, gear.armoury)
            if reached is not None and self._worths(now, wants, np.array([reached]))[0] > 0:
                orders.pressed |= USE
                kind = int(items["kind"][reached])
                is_new = gear.armoury.is_weapon(kind) and wants[kind]
                orders.slot = gear.spare_slot(now.me) + 1 if is_new else 0
            elif self._tries > 2:
                orders.straight_to = None
        return True

    def search(self, now: ThinkContext, centre: Floats, within_m: float) -> bool:
        """Go to the nearest loot point not yet looked at. Return whether there is one."""
        route, map_queries, spots = self._route, now.map_queries, now.map_queries.layout.loot
        if route.errand is Errand.SEARCH:
            spot = spots[self._spot]
            near = now.gap_m(spot) < _SEARCHED_M
            seen = near and map_queries.in_view(now.eyes, spot + _ITEM_MIDDLE)
            if route.is_on(Errand.SEARCH) and not seen:
                return True
            self._searched_until[self._spot] = now.tick + _FORGET_TICKS
            route.stop()
        rows = (np.abs(spots[:, 0] - centre[0]) < within_m).nonzero()[0]
        rows = rows[self._searched_until[rows] <= now.tick]
        rows = rows[length(spots[rows] - centre) < within_m]
        if (zone := now.senses.zone) and now.spare_s(now.feet) < 30:
            rows = rows[zone.target.contains(spots[rows])]
        gaps_m = length((spots[rows] - now.feet) * _CLIMBING)
        for row in rows[np.argsort(gaps_m, kind="stable")[:6]].tolist():
            spot = spots[row]
            if now.gap_m(spot) < _SEARCHED_M and map_queries.in_view(now.eyes, spot + _ITEM_MIDDLE):
                self._searched_until[row] = now.tick + _FORGET_TICKS
            elif self._has_time(now, spot):
                self._spot = row
                route.go(Errand.SEARCH, spot)
                return True
        return False

    def _is_worth_it(self, now: ThinkContext, wants: Floats) -> bool:
        if self._route.is_hopeless or self._tries > _TRIES_MAX:
            self._shunned = [self._item, *self._shunned][:_SHUNNED_MAX]
            return False
        item = now.senses.items[self._item]
        wanted = self._worths(now, wants, np.array([self._item]))[0] > 0
        if wanted and (item["position"] == self._place).all():
            return True
        # It has gone, but only a look at the place can tell a bot that.
        return not now.map_queries.in_view(now.eyes, self._place + _ITEM_MIDDLE) and (
            self._route.is_on(Errand.ITEM) and now.gap_m(self._place) > _STOOP_M
        )

    def _spot_item(self, now: ThinkContext, wants: Floats, within_m: float) -> bool:
        items = now.senses.items
        rows = (np.abs(items["position"][:, 0] - now.point[0]) < within_m).nonzero()[0]
        beside = np.abs(items["position"][:, 2][rows] - now.point[2]) < within_m
        if not len(rows := rows[beside]):
            return False
        places = items["position"][rows].astype(np.float64)
        worth = self._worths(now, wants, rows) * (items["loaded"][rows] > 0)
        gaps_m = length((places - now.feet) * _CLIMBING)
        some = (gaps_m < np.minimum(worth * _WALK_M_PER_WORTH, within_m)).nonzero()[0]
        some = some[np.argsort((gaps_m[some] + 6) / worth[some], kind="stable")]
        # The best is looked for every time; so are two others, a different two each thought.
        others = np.roll(some[1:], now.tick)[: _GLANCES - 1] if len(some) > _GLANCES else some[1:]
        for index in (*some[:1].tolist(), *others.tolist()):
            place = places[index]
            usable = rows[index] not in self._shunned and self._has_time(now, place)
            if usable and now.map_queries.in_view(now.eyes, place + _ITEM_MIDDLE):
                self._item, self._place, self._tries = int(rows[index]), place, 0
                self._route.stop()
                self._route.go(Errand.ITEM, place)
                return True
        return False

    def _worths(self, now: ThinkContext, wants: Floats, rows: Ints) -> Floats:
        kinds, tiers = now.senses.items["kind"][rows], now.senses.item_tiers[rows]
        return now.gear.worths(now.me, wants, kinds, tiers)

    def _has_time(self, now: ThinkContext, place: Floats) -> bool:
        gap_m = now.gap_m(place)
        spare_s = now.spare_s(place)
        walk_s = gap_m / now.gear.rules.movement.walk_m_per_s
        return gap_m < 2 * _STOOP_M or spare_s > _SPARE_S + walk_s
