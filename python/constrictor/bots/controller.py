"""Runs a set of bots: a few act on each tick, and one motor steers them all."""

import itertools
from collections.abc import Iterable

import numpy as np

from constrictor.bots.bot import Bot
from constrictor.bots.driver import Driver
from constrictor.bots.guarded_bot import GuardedBot
from constrictor.bots.hearing import Hearing
from constrictor.bots.map_queries import MapQueries
from constrictor.bots.motor import Motor
from constrictor.bots.perception import Perception
from constrictor.bots.senses import Senses
from constrictor.config.rules import Rules
from constrictor.core.arrays import FLAT, Records, unit
from constrictor.core.ticks import TICK_S, TICKS_PER_SECOND
from constrictor.mods.faults import ModError
from constrictor.shared import body, steering
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import COMMAND
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.arrays import length
from constrictor_kit.timed import Point

_EDGE_M = 0.3
_TOGETHER, _PATHS_PER_TICK = 12, 4
"""Bots act, and paths are found, in groups: all but the first find the processor's caches warm."""
_GROUPS_APART_TICKS = 7
"""It shares no factor with a second's ticks, so many groups spread over all of them."""
_PACKED_COMMAND = np.dtype((np.void, COMMAND.itemsize))


class BotController:
    def __init__(
        self,
        bots: dict[int, type[Bot]],
        rules: Rules,
        layout: Layout,
        world: World,
        random: np.random.Generator,
    ) -> None:
        self._players, self._map = list(bots), MapQueries(rules, layout, world)
        self._has_edges = layout.water_level_m == -np.inf or bool(layout.hazards)
        self._slots = np.array(self._players)
        self._hearing, self._motor, armoury = Hearing(), Motor(self._players), Armoury(rules)
        self.drivers: dict[int, Driver] = {}
        self._turns: list[list[Driver]] = [[] for _ in range(TICKS_PER_SECOND)]
        """Who acts on each tick of a second."""
        # Each has dice of its own, so that one bot's throws change no other's.
        for row, (player, dice) in enumerate(zip(bots, random.spawn(len(bots)), strict=True)):
            bot = GuardedBot(bots[player])
            perception = Perception(player, armoury, world, self._hearing, rules.server.sight_m)
            self.drivers[player] = Driver(bot, perception, self._map, dice, self._motor, row)
            self._motor.set_skill(row, bot.skill, rules.server.bot_turn_deg_per_s)
            every_ticks = TICKS_PER_SECOND // bot.acts_per_s
            for turn in self._turns[
                row // _TOGETHER * _GROUPS_APART_TICKS % every_ticks :: every_ticks
            ]:
                turn.append(self.drivers[player])
        self._rows = list(self.drivers.values())
        self._ticks = self._tick = 0
        """How many it has run, and the match's number for the last."""
        self._path_queue: dict[Driver, None] = {}
        """In the order that they asked."""
        self._unreported = {
            p: driver.bot for p, driver in self.drivers.items() if driver.bot.is_guarded
        }

    def ping(self, team: Iterable[int], place: Point, kind: str = "place") -> None:
        """Show whichever of these players are bots a place that a teammate has marked."""
        for player in team:
            if driver := self.drivers.get(player):
                driver.perception.note_ping(place, kind, self._tick)

    def dismiss(self, player: int) -> None:
        """Run this player's bot no more, if it has one: a person may take its slot."""
        if driver := self.drivers.pop(player, None):
            self._turns = [[each for each in turn if each is not driver] for turn in self._turns]
            self._unreported.pop(player, None)

    def take_faults(self) -> list[tuple[int, ModError]]:
        """Return each player whose bot has been stopped since the last call, and why."""
        faults = [(player, bot.fault) for player, bot in self._unreported.items() if bot.fault]
        for player, _ in faults:
            del self._unreported[player]
        return faults

    def commands_by_player(self, senses: Senses) -> dict[int, bytes]:
        packed = np.frombuffer(self.commands(senses).tobytes(), _PACKED_COMMAND).tolist()
        return dict(zip(self._players, packed, strict=True))

    def commands(self, senses: Senses) -> Records:
        """Return each bot's Command for this tick."""
        self._ticks, self._tick = self._ticks + 1, senses.tick
        self._hearing.listen(senses.noises, senses.tick, senses.bodies["life"])
        for driver in self._turns[self._ticks % TICKS_PER_SECOND]:
            driver.think(senses)
            if driver.route.wants_path(senses.tick):
                self._path_queue[driver] = None
        self._walk(senses)
        if self._has_edges:
            self._keep_off_edges(body.take(senses.bodies, self._slots))
        return self._motor.commands(senses.bodies, senses.sees, senses.tick)

    def _walk(self, senses: Senses) -> None:
        arrived = [self._rows[row] for row in self._motor.find_ways(senses.bodies)]
        if not (arrived or self._path_queue):
            return
        places = senses.bodies["position"]
        for driver in arrived:
            driver.route.pass_waypoint(places[driver.perception.player].tolist())
            driver.follow_route()
            if driver.route.wants_path(senses.tick):
                self._path_queue[driver] = None
        for driver in list(itertools.islice(self._path_queue, _PATHS_PER_TICK)):
            del self._path_queue[driver]
            if driver.route.wants_path(senses.tick):
                driver.route.plan(places[driver.perception.player].tolist(), senses.tick)
                driver.follow_route()
        self._motor.find_ways(senses.bodies)

    def _keep_off_edges(self, own: Records) -> None:
        """Overrule every plan that would end in the void or a hazard: stop short, or brake."""
        ways, feet, velocities = self._motor.ways, own["position"], own["velocity"] * FLAT
        grips = np.where(own["grounded"], steering.GROUND_GRIP_M_PER_S2, steering.AIR_GRIP_M_PER_S2)
        stops = feet + velocities * (length(velocities) / (2 * grips) + 2 * TICK_S)[:, None]
        places = np.concatenate([stops + ways * _EDGE_M, stops, feet])
        deadly = self._map.are_over_void(places) | self._map.layout.is_hazardous(places)
        if not deadly.any():
            return
        heading, sliding, lost = deadly.reshape(3, -1)
        walking = body.has_landed(own["stance"]) & ~lost
        ways[heading & walking] = 0
        ways[sliding & walking] = -unit(velocities[sliding & walking])
