"""Everything that a match remembers: arrays, one row a player slot."""

import math
import operator
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from constrictor.config.rules import HAZARD, WEAPON_SLOTS, Rules
from constrictor.core import streams
from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.core.text import check_sendable
from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.loops import loop
from constrictor.match.entity_table import EntityTable
from constrictor.match.trait_table import TraitTable
from constrictor.shared import body, zones
from constrictor.shared.armoury import Armoury
from constrictor.shared.body import Body
from constrictor.shared.entities import Entity
from constrictor.shared.events import Event, Standing, TeamChanged, point
from constrictor.shared.grenades import Leg
from constrictor.shared.hitboxes import PoseHistory
from constrictor.shared.items import ITEM, ITEMS_MAX
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.shared.traits import Traits
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.arrays import UP, Floats, Ints, Mask, length
from constrictor_kit.rows import Span
from constrictor_kit.timed import Point, Shrink, microseconds

NEVER = 1 << 60
ANNOUNCED_S = 3.0
HITS_PER_TICK_MAX = 4096
"""Or an `on_damage` that answers each hit with two would soon fill the memory."""
NOTICE_S = 0.4
"""Enough for a client with a round trip of 250 ms to hear of a change before it predicts it."""
_NOTICE_MAX_S = 4
"""A body counts its ticks in a byte."""
_DROP_MAX_M = 200.0


class PendingDamage(NamedTuple):
    """Damage that waits for the end of the tick, so that all of a tick's hits land together."""

    player: int
    by: int | None
    cause: str
    amount: float
    headshot: bool = False
    direction: Floats | None = None


class Projectile(NamedTuple):
    owner: int
    weapon: str
    damage_factor: float


class Grenade(NamedTuple):
    owner: int
    team: int
    item: str
    thrown_us: int
    ends_us: int
    legs: list[Leg]
    """The present one, and those to come."""


class State:
    def __init__(
        self, rules: Rules, layout: Layout, world: World, secret: bytes, start_tick: int
    ) -> None:
        self.rules, self.layout, self.world, self.armoury = rules, layout, world, Armoury(rules)
        self.start_tick = self.tick = start_tick
        self.zone_secret = zones.secret_of(rules.zone, secret)
        self.loot_random = streams.generator(secret, "loot")
        self.spawn_random = streams.generator(secret, "spawns")
        self.mode_random = streams.generator(secret, "mode")

        self.bodies = np.zeros(PLAYERS_MAX, body.BODY)
        self.teams = _column(NOBODY)
        """NOBODY for a slot that is not in this match. Teams are numbered below PLAYERS_MAX."""
        self.spawn_tick = _column(NEVER)
        """When a dead player is due back."""
        self.protected_until = _column(0)
        self.last_attacker, self.last_attacked_tick = _column(NOBODY), _column(0)
        self.kills, self.deaths, self.placements = _column(0), _column(0), _column(0)
        self.damage_dealt = np.zeros(PLAYERS_MAX)
        self.scores = _column(0)
        """By team."""
        self.traits = TraitTable()
        self.left_ticks = _column(-NEVER)
        """When each slot's last holder left."""

        self.items = np.zeros(ITEMS_MAX, ITEM)
        self.item_tiers = np.zeros(ITEMS_MAX, np.uint8)
        self.item_ticks = np.zeros(ITEMS_MAX, np.int64)
        """When each row of `items` last changed."""
        self.stocked_tick = start_tick
        """When the map's loot was laid out. Later changes are somebody's doing."""
        self.has_items = True
        self.entities = EntityTable()
        self.projectiles: dict[Hashable, Projectile] = {}
        """By their keys in `entities`."""
        self.grenades: dict[Hashable, Grenade] = {}
        self.history = PoseHistory()
        self.zone: Shrink | None = None
        self.flight: Flight | None = None
        self.airdrops: list[Airdrop] = []
        self.hills: list[OpenHill] = []
        """The open hill, and the next once it is announced."""
        self.hill_holder = NOBODY
        self.hill_contested = False
        self.deadline_us = 0
        """When the time limit or overtime runs out; 0 for a mode with neither."""

        self.pending_damage: list[PendingDamage] = []
        self.events: list[Event] = []

    @property
    def now_us(self) -> int:
        return tick_start_us(self.tick)

    def players(self) -> Ints:
        """List everyone in the match, alive or dead."""
        return np.flatnonzero(self.teams != NOBODY)

    def present(self) -> Ints:
        return body.is_present(self.bodies).nonzero()[0]

    def in_play(self) -> Mask:
        """Tell who is alive or due back."""
        _mark_in_play(self.bodies, self.spawn_tick, playing := np.empty(PLAYERS_MAX, bool))
        return playing

    def members(self, team: int) -> Ints:
        return np.flatnonzero(self.teams == team)

    def team_of(self, player: int) -> int:
        return int(self.teams[player])

    def position_of(self, player: int) -> Point:
        """Return where a player's feet are."""
        return point(self.bodies["position"][player])

    def floor_under(self, place: Point) -> Point:
        """Return where a thing dropped here comes to rest. Over the void, it stays where it is."""
        top = np.array([place]) + UP
        fraction = self.world.cast_rays(top, top - UP * _DROP_MAX_M).fraction.item()
        floor_m = top.item(1) - fraction * _DROP_MAX_M if fraction < 1 else place[1]
        return place[0], max(round(floor_m, 3), self.layout.water_level_m), place[2]

    def players_near(self, place: Point, radius_m: float) -> list[int]:
        """List those on foot within this distance, nearest first."""
        players = (self.bodies["stance"] == body.ON_FOOT).nonzero()[0]
        gaps_m = length(self.bodies["position"][players] - np.array(place))
        order = gaps_m.argsort(kind="stable")
        near: list[int] = players[order][gaps_m[order] <= radius_m].tolist()
        return near

    def give(self, player: int, weapons: tuple[str, ...]) -> None:
        """Replace all of a living player's weapons with these, fully stocked."""
        if len(weapons) > WEAPON_SLOTS or any(name not in self.rules.weapons for name in weapons):
            cure = f"give a tuple of up to {WEAPON_SLOTS} of {', '.join(self.rules.weapons)}"
            raise ValueError(f"{weapons!r} is not a loadout; {cure}")
        one = self.bodies[player]
        one["weapons"] = one["tiers"] = one["loaded"] = one["reserve"] = one["slot"] = 0
        one["task"] = body.IDLE
        self.armoury.equip(one, weapons)

    def set_team(self, player: int, team: int) -> None:
        """Move a player, alive or dead. They keep their kills, weapons and traits."""
        if not _is_slot(team):
            raise ValueError(f"{team!r:.40} is not a team; use 0 to {PLAYERS_MAX - 1}")
        if self._is_playing(player) and self.teams[player] != team:
            self.teams[player] = team
            # Or a fall could be credited to a teammate.
            self.last_attacker[self.last_attacker == player] = NOBODY
            if self.last_attacker[player] in self.members(team):
                self.last_attacker[player] = NOBODY
            self.events.append(TeamChanged(int(player), int(team)))

    def traits_of(self, player: int) -> Traits:
        return self.traits[operator.index(player)]

    def set_traits(self, player: int, *, delay_s: float = NOTICE_S, **changes: Any) -> None:
        """Change the `Traits` named. A living player moves in the new way after `delay_s`."""
        if not 0 <= delay_s <= _NOTICE_MAX_S:
            raise ValueError(f"delay_s is {delay_s}; use a number from 0 to {_NOTICE_MAX_S}")
        if self._is_playing(player):
            traits = self.traits.changed(int(player), changes)
            self.traits.put(self.bodies, int(player), traits, ticks_in(delay_s))

    def health_of(self, player: int) -> float:
        return float(self.bodies["health"][player])

    def set_health(self, player: int, health: float) -> None:
        """Set a living player's health, up to their maximum. No hook hears of it."""
        if not health > 0:
            raise ValueError(f"a health of {health} is not above 0; to kill, use state.hurt")
        if self._is_playing(player) and self.bodies["stance"][player] != body.DEAD:
            self.bodies["health"][player] = min(health, self.traits_of(player).max_health)

    def _is_playing(self, player: int) -> bool:
        """Raise, unless they are or have only just left: the tick's deaths still name those."""
        if _is_slot(player) and self.teams[player] != NOBODY:
            return True
        if _is_slot(player) and self.left_ticks[player] == self.tick:
            return False
        raise ValueError(f"{player!s:.40} is not a player in this match")

    def hurt(self, player: int, amount: float, by: int | None = None, cause: str = HAZARD) -> None:
        """Add a hit. It lands with this tick's others, or the next tick's if those have landed."""
        for number in (player, by or 0):
            if not 0 <= number < PLAYERS_MAX:
                raise ValueError(f"{number} is not a player")
        if not math.isfinite(amount):
            raise ValueError(f"{amount} is not an amount of damage")
        if len(self.pending_damage) >= HITS_PER_TICK_MAX:
            raise OverflowError(f"a tick can hold only {HITS_PER_TICK_MAX} hits")
        check_sendable(str(cause))
        attacker = None if by is None else int(by)
        hit = PendingDamage(int(player), attacker, str(cause)[:24], float(amount))
        self.pending_damage.append(hit)

    def announce(self, text: str, player: int | None = None) -> None:
        """Put words in the middle of one player's screen, or of everyone's."""
        self.entities.add(
            Entity(
                "announcement",
                end_us=self.now_us + microseconds(ANNOUNCED_S),
                label=text,
                player=player,
                display="announcement",
                audience="everyone" if player is None else "player",
            )
        )

    def standings(self, *, with_damage: bool = True) -> tuple[Standing, ...]:
        players = self.players()
        teams = self.teams[players]
        damage = np.rint(self.damage_dealt * with_damage).astype(np.int64)
        own = (column[players] for column in (self.kills, self.deaths, damage, self.placements))
        table = np.stack([players, teams, self.scores[teams], *own], axis=1)
        return tuple(Standing(*row) for row in table.tolist())


def _is_slot(number: object) -> bool:
    """Teams are numbered as players are."""
    is_whole = isinstance(number, int | np.integer) and not isinstance(number, bool)
    return is_whole and number in range(PLAYERS_MAX)


@loop
def _mark_in_play(bodies: Span[Body], spawn_ticks: Span[int], playing: Span[bool]) -> None:
    for player in range(len(playing)):
        playing[player] = bodies[player].stance != body.DEAD or spawn_ticks[player] != NEVER


def _column(value: int) -> Ints:
    return np.full(PLAYERS_MAX, value, np.int64)
