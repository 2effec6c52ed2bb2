"""Runs a set of bots: a few think on each tick, and all are steered together, with numpy."""

from collections.abc import Iterable

import numpy as np

from constrictor.bots.aim import Aim
from constrictor.bots.bot import Bot
from constrictor.bots.hearing import Hearing
from constrictor.bots.map_queries import MapQueries
from constrictor.bots.senses import Senses
from constrictor.bots.standard.brain import Brain
from constrictor.bots.standard.gear import GearValues
from constrictor.bots.think_context import NO_ENEMY, THINK_TICKS, Orders, ThinkContext
from constrictor.config.rules import Rules
from constrictor.core.arrays import FLAT, Records, unit
from constrictor.core.ticks import TICK_S
from constrictor.mods.faults import ModError
from constrictor.shared import body, commands, steering
from constrictor.shared.commands import COMMAND, FIRE, MELEE, STICK_MAX, TURN, UNITS_PER_RADIAN
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.arrays import Floats, dot, length
from constrictor_kit.timed import Point

_ARRIVED_M = 0.3
_EDGE_M = 0.3


class BotController:
    def __init__(
        self,
        bots: dict[int, type[Bot]],
        rules: Rules,
        layout: Layout,
        world: World,
        random: np.random.Generator,
    ) -> None:
        skills = {player: bot.skill for player, bot in bots.items()}
        self.players, count = np.array(list(skills)), len(skills)
        self._skills, self._random = skills, random
        self._gear, self._map_queries = GearValues(rules), MapQueries(rules, layout, world)
        self._has_edges = layout.water_level_m == -np.inf or bool(layout.hazards)
        self.brains = [self._new_brain(player) for player in skills]
        self._aim, self._hearing = Aim(list(skills.values()), random), Hearing(self.players)
        self._ticks, self._lives = 0, [-1] * count
        self._path_queue: dict[int, None] = {}
        """Rows in the order that they asked. One is served a tick."""
        self._held, self._pressed, self._slots = (np.zeros(count, np.uint16) for _ in range(3))
        self._attack_from = np.full(count, np.inf)
        self._on_route, self._waypoints = np.zeros(count, bool), np.full((count, 3), np.nan)

    def ping(self, team: Iterable[int], place: Point, kind: str = "place") -> None:
        """Send whichever of these players are bots to a place that a teammate has marked."""
        for row in np.isin(self.players, list(team)).nonzero()[0].tolist():
            self.brains[row].errands.take_ping(
                np.array(place), kind, self._map_queries, self._random
            )

    def take_faults(self) -> list[tuple[int, ModError]]:
        """Return each player whose bot has been stopped since the last call, and why."""
        return []

    def commands_by_player(self, senses: Senses) -> dict[int, bytes]:
        raw = self.commands(senses).view(np.dtype((np.void, COMMAND.itemsize))).tolist()
        return dict(zip(self.players.tolist(), raw, strict=True))

    def commands(self, senses: Senses) -> Records:
        """Return each bot's Command for this tick."""
        self._ticks += 1
        own, aim = body.take(senses.bodies, self.players), self._aim
        feet = own["position"].astype(np.float64)
        self._hearing.listen(senses.noises, feet, senses.teams[self.players])
        for row in range(self._ticks % THINK_TICKS, len(self.brains), THINK_TICKS):
            self._take_orders(row, self._think(row, senses))
        ways = self._keep_off_edges(own, feet, self._ways(feet))
        in_sight = (aim.enemies != NO_ENEMY) & senses.sees[self.players, aim.enemies]
        attacking = aim.turn(own, ways, senses.bodies, in_sight)
        attacking &= self._attack_from <= senses.tick

        out = np.zeros(len(own), COMMAND)
        out["yaw"] = np.rint(aim.yaw_rad * UNITS_PER_RADIAN) % TURN
        pitch = np.rint(aim.pitch_rad * UNITS_PER_RADIAN)
        out["pitch"] = np.minimum(np.maximum(pitch, -commands.PITCH_MAX), commands.PITCH_MAX)
        out["right"] = dot(ways, commands.rightward(out["yaw"])) * STICK_MAX
        out["forward"] = dot(ways, commands.ahead(out["yaw"])) * STICK_MAX
        out["buttons"], out["slot"] = self._held | self._pressed, self._slots
        if attacking.any():
            spent = ~(own["loaded"] | own["reserve"]).any(axis=1)
            out["buttons"] |= (np.where(spent, MELEE, FIRE) * attacking).astype(np.uint16)
        self._pressed[:] = self._slots[:] = 0
        return out

    def _new_brain(self, player: int) -> Brain:
        return Brain(self._skills[player], self._skills, len(self._map_queries.layout.loot))

    def _think(self, row: int, senses: Senses) -> Orders:
        player, noise = int(self.players[row]), self._hearing.take(row)
        now = ThinkContext(senses, player, self._gear, self._map_queries, self._random)
        if now.me["stance"] == body.DEAD:
            self.brains[row].route.stop()
            return now.orders
        if now.me["life"] != self._lives[row]:
            self._lives[row], self.brains[row] = int(now.me["life"]), self._new_brain(now.player)
        self.brains[row].think(now, noise)
        return now.orders

    def _take_orders(self, row: int, orders: Orders) -> None:
        self._held[row], self._pressed[row] = orders.held, orders.pressed
        self._slots[row], self._attack_from[row] = orders.slot, orders.attack_from_tick
        self._aim.take_orders(row, orders)
        self._on_route[row] = orders.straight_to is None
        if orders.straight_to is None:
            self._read_route(row)
        else:
            self._waypoints[row] = orders.straight_to

    def _read_route(self, row: int) -> None:
        route = self.brains[row].route
        waypoint = route.waypoint
        self._waypoints[row] = np.nan if waypoint is None else waypoint
        if route.wants_path():
            self._path_queue[row] = None

    def _keep_off_edges(self, own: Records, feet: Floats, ways: Floats) -> Floats:
        """Overrule every plan that would end in the void or a hazard: stop short, or brake."""
        if not self._has_edges:
            return ways
        velocities = own["velocity"] * FLAT
        grips = np.where(own["grounded"], steering.GROUND_GRIP_M_PER_S2, steering.AIR_GRIP_M_PER_S2)
        stops = feet + velocities * (length(velocities) / (2 * grips) + 2 * TICK_S)[:, None]
        places = np.concatenate([stops + ways * _EDGE_M, stops, feet])
        queries = self._map_queries
        deadly = queries.are_over_void(places) | queries.layout.is_hazardous(places)
        heading, sliding, lost = deadly.reshape(3, -1)
        walking = body.has_landed(own["stance"]) & ~lost
        ways[heading & walking] = 0
        ways[sliding & walking] = -unit(velocities[sliding & walking])
        return ways

    def _ways(self, feet: Floats) -> Floats:
        """Move each along its route, and return the level unit vector to walk by, or zero."""
        arrived = self._on_route & (length((self._waypoints - feet) * FLAT) < _ARRIVED_M)
        for row in arrived.nonzero()[0].tolist():
            self.brains[row].route.pass_waypoint(feet[row])
            self._read_route(row)
        if self._path_queue:
            del self._path_queue[row := next(iter(self._path_queue))]
            if self._on_route[row] and self.brains[row].route.wants_path():
                self.brains[row].route.plan(feet[row], self._map_queries.world)
                self._read_route(row)
        ways = (self._waypoints - feet) * FLAT
        gaps_m = length(ways)[:, None]
        return np.where(gaps_m >= _ARRIVED_M / 2, ways / np.maximum(gaps_m, 1e-9), 0.0)
