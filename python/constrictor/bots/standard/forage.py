"""Looting: walks the places where loot may lie, and picks up what it sees there and wants."""

import math
from collections.abc import Callable

import numpy as np

from constrictor.bots.perception import ITEM_MIDDLE, ITEM_SIGHT_M
from constrictor.bots.sightings import Item
from constrictor.bots.standard.agenda import Agenda, Errand
from constrictor.bots.standard.thought import Thought
from constrictor.bots.view import BotView
from constrictor.core.ticks import ticks_in
from constrictor_kit.arrays import Floats, length

_WALK_M_PER_WORTH = 14.0
_STOOP_M = 1.8
_TRIES_MAX = 6
_SHUNNED_MAX = 16
_SEARCHED_M = 9.0
_SPARE_S = 6.0
_FORGET_TICKS = ticks_in(240)
_CLIMBING = np.array([1.0, 3.0, 1.0])
"""Another floor is farther than it looks."""


class Forager:
    def __init__(
        self, agenda: Agenda, loot_points: int, worth: Callable[[BotView, Item], float]
    ) -> None:
        self._agenda, self._worth = agenda, worth
        self._item: Item | None = None
        self._tries = self._spot = 0
        self._shunned: list[list[float]] = []
        """Where the items lie that it could not get."""
        self._searched_until = np.zeros(loot_points, np.int64)

    def fetch(self, now: Thought, within_m: float = ITEM_SIGHT_M) -> bool:
        """Go for an item that has been seen. Return whether there is one."""
        agenda, action, item = self._agenda, now.action, self._item
        if not (item and agenda.errand is Errand.ITEM and self._is_worth_it(now, item)):
            if agenda.errand is Errand.ITEM:
                agenda.stop()
            if not (item := self._spot_item(now, within_m)):
                return False
            self._item, self._tries = item, 0
            agenda.go(Errand.ITEM, item.position)
        if now.gap_m(item) < _STOOP_M:
            action.look_at, action.step_to = item.position, now.feet
            self._tries += 1
            reached = now.view.item_in_reach
            if reached and self._worth(now.view, reached) > 0:
                action.pick_up, action.slot = True, now.gear.slot_to_give_up(now.me, reached.name)
            elif self._tries > 2:
                action.step_to = None
        return True

    def search(self, now: Thought, centre: Floats, within_m: float) -> bool:
        """Go to the nearest loot point not yet looked at. Return whether there is one."""
        agenda, spots = self._agenda, now.map.layout.loot
        if agenda.errand is Errand.SEARCH:
            if agenda.is_on(Errand.SEARCH) and not _has_searched(now, spots[self._spot]):
                return True
            self._searched_until[self._spot] = now.tick + _FORGET_TICKS
            agenda.stop()
        rows = (np.abs(spots[:, 0] - centre[0]) < within_m).nonzero()[0]
        rows = rows[self._searched_until[rows] <= now.tick]
        rows = rows[length(spots[rows] - centre) < within_m]
        if now.zone and now.spare_s(now.feet) < 30:
            rows = rows[now.zone.next.contains(spots[rows])]
        gaps_m = length((spots[rows] - now.feet) * _CLIMBING)
        for row in rows[np.argsort(gaps_m, kind="stable")[:6]].tolist():
            if _has_searched(now, spots[row]):
                self._searched_until[row] = now.tick + _FORGET_TICKS
            elif _has_time(now, spots[row]):
                self._spot = row
                agenda.go(Errand.SEARCH, spots[row])
                return True
        return False

    def _is_worth_it(self, now: Thought, item: Item) -> bool:
        place, gap_m = item.position.tolist(), now.gap_m(item)
        if self._agenda.is_hopeless or self._tries > _TRIES_MAX:
            self._shunned = [place, *self._shunned][:_SHUNNED_MAX]
            return False
        if self._worth(now.view, item) <= 0:
            return False
        if gap_m > _SEARCHED_M or not now.map.in_view(now.eyes, item.position + ITEM_MIDDLE):
            return self._agenda.is_on(Errand.ITEM)  # If it has gone, only a look can tell that.
        near = now.view.items_within(gap_m + 0.1)
        return any(seen.name == item.name and seen.position.tolist() == place for seen in near)

    def _spot_item(self, now: Thought, within_m: float) -> Item | None:
        best, least, height_m = None, math.inf, now.feet.item(1)
        for item in now.view.items_within(within_m):
            worth = self._worth(now.view, item) if item.loaded else 0
            climb_m = item.position.item(1) - height_m
            gap_m = math.sqrt(item.distance_m**2 + (_CLIMBING.item(1) ** 2 - 1) * climb_m**2)
            if gap_m >= min(worth * _WALK_M_PER_WORTH, within_m) or (gap_m + 6) / worth >= least:
                continue
            if item.position.tolist() not in self._shunned and _has_time(now, item.position):
                best, least = item, (gap_m + 6) / worth
        return best


def _has_searched(now: Thought, spot: Floats) -> bool:
    return now.gap_m(spot) < _SEARCHED_M and now.map.in_view(now.eyes, spot + ITEM_MIDDLE)


def _has_time(now: Thought, place: Floats) -> bool:
    gap_m = now.gap_m(place)
    walk_s = gap_m / now.view.rules.movement.walk_m_per_s
    return gap_m < 2 * _STOOP_M or now.spare_s(place) > _SPARE_S + walk_s
