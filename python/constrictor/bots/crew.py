"""Runs a set of bots: a few think on each tick, and all are steered together, with numpy."""

import math

import numpy as np

from constrictor.arrays import FLAT, Floats, Mask, Records, dot, length, unit
from constrictor.bots.judgement import Judgement
from constrictor.bots.mind import NO_ENEMY, Mind, Orders
from constrictor.bots.senses import Senses
from constrictor.bots.skill import Skill
from constrictor.layout import Layout
from constrictor.play import body, commands
from constrictor.play.commands import COMMAND, FIRE, MELEE, STICK_MAX, TURN, UNITS_PER_RADIAN
from constrictor.rules import Rules
from constrictor.ticks import TICK_S
from constrictor.world import World

THINK_TICKS = 15
PATHS_PER_TICK_MAX = 1
_ARRIVED_M = 0.35
_EASE = 0.3
"""The share of the remaining angle that a hand covers in a tick."""


class Crew:
    def __init__(
        self,
        skills: dict[int, Skill],
        rules: Rules,
        layout: Layout,
        world: World,
        random: np.random.Generator,
    ) -> None:
        judgement, count = Judgement(rules, layout, world), len(skills)
        self.minds = [Mind(player, skill, judgement, random) for player, skill in skills.items()]
        self.players = np.array(list(skills))
        self._world, self._random, self._ticks, self._path_turn = world, random, 0, 0
        self._lag_s = np.array([skill.tracking_lag_s for skill in skills.values()])
        self._control = np.array([skill.recoil_control for skill in skills.values()])
        self._turn_rad = np.radians([skill.turn_deg_per_s for skill in skills.values()]) * TICK_S
        self._held, self._pressed, self._slots = (np.zeros(count, np.uint16) for _ in range(3))
        self._enemies = np.full(count, NO_ENEMY)
        self._attacking, self._on_route = np.zeros(count, bool), np.zeros(count, bool)
        self._waypoints, self._look_at = np.full((count, 3), np.nan), np.full((count, 3), np.nan)
        self._strafe, self._yaw, self._pitch = np.zeros(count), np.zeros(count), np.zeros(count)
        self._aim_error = np.zeros((count, 2))

    def wants_to_move(self) -> Mask:
        moving: Mask = ~np.isnan(self._waypoints[:, 0])
        return moving

    def commands_by_player(self, senses: Senses) -> dict[int, bytes]:
        raw = self.commands(senses).view(np.dtype((np.void, COMMAND.itemsize))).tolist()
        return dict(zip(self.players.tolist(), raw, strict=True))

    def commands(self, senses: Senses) -> Records:
        """Return each bot's Command for this tick."""
        self._ticks += 1
        for row in range(self._ticks % THINK_TICKS, len(self.minds), THINK_TICKS):
            self._take_orders(row, self.minds[row].think(senses))
        own = body.take(senses.bodies, self.players)
        feet = own["position"].astype(np.float64)
        self._follow_routes(feet)
        ways = np.nan_to_num((self._waypoints - feet) * FLAT)
        on_target = self._aim(senses, own, ways)

        out = np.zeros(len(own), COMMAND)
        out["yaw"] = np.rint(self._yaw * UNITS_PER_RADIAN) % TURN
        pitch = np.rint(self._pitch * UNITS_PER_RADIAN)
        out["pitch"] = np.minimum(np.maximum(pitch, -commands.PITCH_MAX), commands.PITCH_MAX)
        ways = unit(ways) * STICK_MAX
        right = dot(ways, commands.rightward(out["yaw"]))
        out["right"] = np.where(self._strafe != 0, self._strafe * STICK_MAX, right)
        out["forward"] = dot(ways, commands.ahead(out["yaw"]))
        spent = (body.in_hand(own, "loaded") == 0) & (body.in_hand(own, "reserve") == 0)
        attack = np.where(spent, MELEE, FIRE) * (self._attacking & on_target)
        out["buttons"], out["slot"] = self._held | self._pressed | attack, self._slots
        self._pressed[:] = self._slots[:] = 0
        return out

    def _take_orders(self, row: int, orders: Orders) -> None:
        self._held[row], self._pressed[row] = orders.held, orders.pressed
        self._slots[row], self._strafe[row] = orders.slot, orders.strafe
        self._enemies[row], self._attacking[row] = orders.enemy, orders.attacking
        self._look_at[row] = np.nan if orders.look_at is None else orders.look_at
        self._on_route[row] = orders.straight_to is None
        self._set_waypoint(row, orders.straight_to)
        if orders.enemy != NO_ENEMY:
            error_rad = math.radians(self.minds[row].skill.aim_error_deg)
            self._aim_error[row] = self._random.normal(0, error_rad, 2) * (1, 0.6)

    def _set_waypoint(self, row: int, instead: Floats | None = None) -> None:
        waypoint = self.minds[row].route.waypoint if instead is None else instead
        self._waypoints[row] = np.nan if waypoint is None else waypoint

    def _follow_routes(self, feet: Floats) -> None:
        arrived = self._on_route & (length((self._waypoints - feet) * FLAT) < _ARRIVED_M)
        for row in arrived.nonzero()[0].tolist():
            self.minds[row].route.pass_waypoint(feet[row])
            self._set_waypoint(row)
        paths, count = 0, len(self.minds)
        for _ in range(min(count, 16)):
            self._path_turn = row = (self._path_turn + 1) % count
            if self._on_route[row] and self.minds[row].route.wants_path():
                self.minds[row].route.plan(feet[row], self._world)
                self._set_waypoint(row)
                if (paths := paths + 1) == PATHS_PER_TICK_MAX:
                    break

    def _aim(self, senses: Senses, own: Records, ways: Floats) -> Mask:
        """Turn each head at a human's pace. Return who believes that they are on target."""
        eyes = body.eyes(own)
        lines = np.where(np.isnan(self._look_at), ways, self._look_at - eyes)
        fighting = (self._enemies != NO_ENEMY) & senses.sees[self.players, self._enemies]
        foes = body.take(senses.bodies, self._enemies[fighting])
        perceived = (body.chests(foes) + body.eyes(foes)) / 2
        perceived -= foes["velocity"] * self._lag_s[fighting, None]
        lines[fighting] = perceived - eyes[fighting]
        yaw, pitch = commands.angles_of(lines)
        pitch += (self._aim_error[:, 1] - own["kick"] / UNITS_PER_RADIAN * self._control) * fighting
        yaw += self._aim_error[:, 0] * fighting
        yaw_gap = ((yaw - self._yaw + math.pi) % math.tau - math.pi) * lines.any(axis=1)
        pitch_gap = pitch - self._pitch
        gap = np.hypot(yaw_gap, pitch_gap)
        share = np.minimum(self._turn_rad / np.maximum(gap, 1e-9), _EASE)
        self._yaw = (self._yaw + yaw_gap * share) % math.tau
        self._pitch += pitch_gap * share
        on_target: Mask = fighting & (gap < 0.03 + 0.5 / np.maximum(length(lines), 1))
        return on_target
