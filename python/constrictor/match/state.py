"""Everything that a match remembers: arrays, one row a player slot."""

from typing import NamedTuple

import numpy as np

from constrictor import streams
from constrictor.arrays import Floats, Ints, Mask
from constrictor.layout import Layout
from constrictor.limits import NOBODY, PLAYERS_MAX
from constrictor.rules import Rules
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.events import Event, Standing
from constrictor.shared.hitboxes import History
from constrictor.shared.items import ITEM, ITEMS_MAX
from constrictor.shared.timed import Airdrop, Flight, Hill, Shrink
from constrictor.ticks import tick_start_us
from constrictor.world import World

NEVER = 1 << 60


class PendingDamage(NamedTuple):
    """Damage that waits for the end of the tick, so that all of a tick's blows land together."""

    player: int
    by: int | None
    cause: str
    amount: float
    headshot: bool = False
    direction: Floats | None = None


class State:
    def __init__(
        self, rules: Rules, layout: Layout, world: World, secret: bytes, start_tick: int
    ) -> None:
        self.rules, self.layout, self.world, self.armoury = rules, layout, world, Armoury(rules)
        self.start_tick = self.tick = start_tick
        self.zone_secret = streams.derive(secret, "zones")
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

        self.items = np.zeros(ITEMS_MAX, ITEM)
        self.item_ticks = np.zeros(ITEMS_MAX, np.int64)
        """When each row of `items` last changed."""
        self.stocked_tick = start_tick
        """When the map's loot was laid out. Later changes are somebody's doing."""
        self.history = History()
        self.zone: Shrink | None = None
        self.flight: Flight | None = None
        self.airdrops: list[Airdrop] = []
        self.hills: list[Hill] = []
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

    def present(self) -> Ints:
        return body.is_present(self.bodies).nonzero()[0]

    def in_play(self) -> Mask:
        """Tell who is alive or due back."""
        playing: Mask = (self.bodies["stance"] != body.DEAD) | (self.spawn_tick != NEVER)
        return playing

    def members(self, team: int) -> Ints:
        return np.flatnonzero(self.teams == team)

    def standings(self, *, with_damage: bool = True) -> tuple[Standing, ...]:
        players = (self.teams != NOBODY).nonzero()[0]
        teams = self.teams[players]
        damage = np.rint(self.damage_dealt * with_damage).astype(np.int64)
        own = (column[players] for column in (self.kills, self.deaths, damage, self.placements))
        table = np.stack([players, teams, self.scores[teams], *own], axis=1)
        return tuple(Standing(*row) for row in table.tolist())


def _column(value: int) -> Ints:
    return np.full(PLAYERS_MAX, value, np.int64)
