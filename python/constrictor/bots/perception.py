"""Decides what one bot may know: what a player in its place would see, hear or be told."""

import math
from collections.abc import Iterator
from operator import attrgetter
from typing import Any, get_args

import numpy as np

from constrictor.bots.hearing import Hearing
from constrictor.bots.senses import Senses
from constrictor.bots.sightings import Enemy, Gun, Item, Me, Sound, Stance, Task, Teammate, Thing
from constrictor.core.limits import NOBODY
from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.loops.rows import row_in
from constrictor.shared import body, body_size, smoke, traits
from constrictor.shared.armoury import Armoury
from constrictor.shared.body import Body
from constrictor.shared.commands import COSINE, SINE
from constrictor.shared.entities import Entity
from constrictor.shared.footwork import SLIDE_REST_TICKS
from constrictor.shared.items import LyingItem, item_in_reach
from constrictor.world.queries import World
from constrictor_kit.arrays import UP, Floats, Mask
from constrictor_kit.rows import Span
from constrictor_kit.timed import SECOND_US, Point

ITEM_SIGHT_M = 30.0
ITEM_MIDDLE = UP * 0.15
PING_S = 12.0
_ITEMS_MAX = 256
_FIELD_OF_VIEW_COSINE = math.cos(math.radians(60))
_FELT_M = 2.0
_WATCHED_TICKS = ticks_in(3)
"""An enemy who was in front this lately is still watched, whichever way the bot turns."""
_STANCES: tuple[Stance, ...] = get_args(Stance)
_TASKS: tuple[Task, ...] = get_args(Task)
_NEAREST = attrgetter("distance_m")


class Perception:
    senses: Senses
    point: Point
    """Of the feet."""

    def __init__(
        self, player: int, armoury: Armoury, world: World, hearing: Hearing, sight_m: float
    ) -> None:
        self.player, self._armoury, self._world = player, armoury, world
        self._hearing, self._sight_m = hearing, sight_m
        self._seen_ticks: dict[int, int] = {}
        self._tick = self._last_tick = 0
        self._ping: tuple[Point, str, float] | None = None
        """A teammate's latest: where, of what, and when."""

    def look(self, senses: Senses, *, is_new_life: bool) -> None:
        self._last_tick, self._tick = self._tick, senses.tick
        self.senses, self.now_us = senses, tick_start_us(senses.tick)
        self._own, self._team = self._body(self.player), senses.teams.item(self.player)
        self.point = self._own.position
        if is_new_life:
            self._seen_ticks.clear()

    def note_ping(self, place: Point, kind: str, tick: int) -> None:
        self._ping = place, kind, tick_start_us(tick) / SECOND_US

    def me(self) -> Me:
        one, names = self._own, self._armoury.item_names
        slots = zip(one.weapons, one.tiers, one.loaded, one.reserve, strict=True)
        guns = [
            Gun(names[kind], tier, loaded, reserve) if kind else None
            for kind, tier, loaded, reserve in slots
        ]
        return Me(
            *_outside(self.player, one),
            team=self._team,
            health=one.health,
            max_health=traits.max_health_of(one),
            speed=traits.factor(one.extra_speed),
            armour=one.armour,
            armour_tier=one.armour_tier,
            guns=tuple(guns),
            slot=one.slot,
            medkits=one.medkits,
            bandages=one.bandages,
            frags=one.frags,
            smokes=one.smokes,
            damage_dealt=self.senses.damage_dealt.item(self.player),
            is_grounded=one.grounded,
            is_swimming=one.swimming,
            is_launched=one.launched,
            is_sliding=one.slide_ticks > SLIDE_REST_TICKS,
            can_slide=not one.slide_ticks,
            is_reviving=_is_reviving(one),
        )

    def enemies(self) -> list[Enemy]:
        senses, found, (x, _, z) = self.senses, [], self.point
        ahead_x, ahead_z = -SINE.item(self._own.yaw), -COSINE.item(self._own.yaw)
        for player in senses.sees[self.player].nonzero()[0].tolist():
            one = self._body(player)
            if one.stance not in body.IN_WORLD or senses.teams.item(player) == self._team:
                continue
            gap_m = math.dist(place := one.position, self.point)
            east, south = place[0] - x, place[2] - z
            ahead_m = east * ahead_x + south * ahead_z
            is_ahead = ahead_m > math.hypot(east, south) * _FIELD_OF_VIEW_COSINE
            if is_ahead or gap_m < _FELT_M:
                self._seen_ticks[player] = senses.tick
            if senses.tick - self._seen_ticks.get(player, -math.inf) <= _WATCHED_TICKS:
                weapon = self._armoury.item_names[one.weapons[one.slot]]
                found.append(Enemy(*_outside(player, one), gap_m, weapon))
        return sorted(found, key=_NEAREST)

    def teammates(self) -> list[Teammate]:
        senses, found = self.senses, []
        for player in (senses.teams == self._team).nonzero()[0].tolist():
            if player == self.player or self._team == NOBODY:
                continue
            if (one := self._body(player)).stance != body.DEAD:
                seen = *_outside(player, one), math.dist(one.position, self.point)
                told = one.health, one.armour, _is_reviving(one), player in senses.bots
                found.append(Teammate(*seen, *told))
        return sorted(found, key=_NEAREST)

    def sounds(self) -> list[Sound]:
        return self._hearing.sounds(self._last_tick, self.player, self._team, self.point)

    def items(self, within_m: float) -> list[Item]:
        items = self.senses.items
        near = sorted(_items_near(items, self.point, min(within_m, ITEM_SIGHT_M)))[:_ITEMS_MAX]
        if not near:
            return []
        places = items["position"][[row for _, row in near]].astype(np.float64)
        seen = self._can_see(places + ITEM_MIDDLE).nonzero()[0].tolist()
        return [self._item(near[at][1], places[at], near[at][0]) for at in seen]

    def item_in_reach(self) -> Item | None:
        senses = self.senses
        one, items = senses.bodies[self.player], senses.items
        row = item_in_reach(one, items, senses.item_tiers, self._world, self._armoury)
        if row is None:
            return None
        place = items["position"][row].astype(np.float64)
        return self._item(row, place, math.dist(place, self.point))

    def objectives(self) -> list[Thing]:
        senses, player = self.senses, self.player
        marked = [e for e in senses.entities if e.display == "marker" or player in e.pursuers]
        found = list(self._known(marked, self._sight_m))
        for hill in senses.hills:
            times_s = hill.start_us / SECOND_US, hill.end_us / SECOND_US
            found.append(self._thing("hill", hill.centre, hill.radius_m, "", *times_s))
        for crate in senses.airdrops:
            times_s = crate.start_us / SECOND_US, crate.end_us / SECOND_US
            found.append(self._thing("airdrop", crate.target, 0.0, "", *times_s))
        if self._ping and self.now_us / SECOND_US < self._ping[2] + PING_S:
            place, label, start_s = self._ping
            found.append(self._thing("ping", place, 0.0, label, start_s, start_s + PING_S))
        return sorted(found, key=_NEAREST)

    def objects(self) -> list[Thing]:
        loose = [entity for entity in self.senses.entities if entity.display == "object"]
        return sorted(self._known(loose, ITEM_SIGHT_M), key=_NEAREST)

    def _known(self, entities: list[Entity], sight_m: float) -> Iterator[Thing]:
        for entity in entities:
            is_assigned = self.player in entity.pursuers
            is_told = is_assigned or entity.is_for(self.player, self._team)
            if not (is_told or entity.audience == "in_sight"):
                continue
            is_still = not (any(entity.velocity) or entity.gravity_m_per_s2)
            place = entity.position if is_still else entity.at(self.now_us)
            if is_told or self._is_in_sight(place, sight_m):
                yield self._thing(
                    entity.kind,
                    place,
                    entity.radius_m,
                    entity.label,
                    entity.start_us / SECOND_US,
                    None if entity.end_us is None else entity.end_us / SECOND_US,
                    math.hypot(*entity.velocity),
                    None if entity.team == NOBODY else entity.team,
                    entity.player if entity.carried else None,
                    is_assigned,
                )

    def _thing(self, kind: str, place: Point, *rest: Any) -> Thing:
        return Thing(kind, np.array(place, float), math.dist(place, self.point), *rest)

    def _item(self, row: int, place: Floats, gap_m: float) -> Item:
        items, tier = self.senses.items, self.senses.item_tiers.item(row)
        name = self._armoury.item_names[items["kind"].item(row)]
        return Item(name, place, gap_m, tier, items["loaded"].item(row))

    def _is_in_sight(self, place: Point, sight_m: float) -> bool:
        is_near = math.dist(place, self.point) <= sight_m
        return is_near and bool(self._can_see(np.array([place]) + UP * 0.1)[0])

    def _can_see(self, places: Floats) -> Mask:
        eyes = np.empty_like(places)
        eyes[:] = body.eyes_of(self._own)
        return smoke.sight(self._world, self.senses.entities, self.now_us).are_clear(eyes, places)

    def _body(self, player: int) -> Any:
        return row_in(Body, self.senses.bodies[player].tobytes(), 0)


def _outside(
    player: int, one: Body
) -> tuple[int, Floats, Floats, Floats, Floats, Floats, Stance, Task, bool]:
    """Return the fields of a `Character`."""
    (x, y, z), height_m = one.position, body.height_m(one)
    heights_m = height_m - body_size.EYES_BELOW_TOP_M, height_m * body.CHEST_SHARE
    facing = -SINE.item(one.yaw), 0.0, -COSINE.item(one.yaw)
    flat = x, y, z, x, y + heights_m[0], z, x, y + heights_m[1], z, *one.velocity, *facing
    all_five = np.array(flat)
    vectors = all_five[:3], all_five[3:6], all_five[6:9], all_five[9:12], all_five[12:]
    return player, *vectors, _STANCES[one.stance], _TASKS[one.task], one.crouched


def _is_reviving(one: Body) -> bool:
    return one.revive_ticks > 0 and one.stance == body.ON_FOOT


@loop
def _items_near(items: Span[LyingItem], feet: Vector, within_m: float) -> list[tuple[float, int]]:
    near = []
    for row in range(len(items)):
        if items[row].kind:
            x, y, z = items[row].position
            east, up, south = x - feet[0], y - feet[1], z - feet[2]
            square = east * east + up * up + south * south
            if square < within_m * within_m:
                near.append((math.sqrt(square), row))
    return near
