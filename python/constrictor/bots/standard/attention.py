"""Which enemy a bot has noticed, how soon it can react, and what it remembers of the last one."""

import math

import numpy as np

from constrictor.bots.hearing import Noise
from constrictor.bots.skill import Skill
from constrictor.bots.think_context import NO_ENEMY, ThinkContext
from constrictor.core.ticks import ticks_in
from constrictor.core.vectors import moved
from constrictor.shared import body
from constrictor.shared.commands import COSINE, SINE
from constrictor.wire.grid import COARSE_CELL_M
from constrictor_kit.arrays import Floats

_FIELD_OF_VIEW_COSINE = math.cos(math.radians(60))
_FELT_M = 2.0
_PLAIN_SHARE = 0.6
"""Of the skill's `engage_m`. Farther players take a few glances to make out."""
_EXPECTED_TICKS = ticks_in(3)
_UNDER_FIRE_TICKS = ticks_in(3)
_LONG_AGO = -(1 << 30)


class Attention:
    def __init__(self, skill: Skill) -> None:
        self._skill = skill
        self.enemy, self.distance_m = NO_ENEMY, math.inf
        self.ready_tick = 0
        """When it will have reacted to this enemy."""
        self.last_place: Floats | None = None
        self.seen_tick = _LONG_AGO
        self.noise: Noise | None = None
        self.heard_tick = _LONG_AGO
        self.threat: Floats | None = None
        """Roughly where it was hurt from, while it is under fire."""
        self._last_enemy, self._hurt_tick = NO_ENEMY, _LONG_AGO

    def update(self, now: ThinkContext, noise: Noise | None) -> None:
        if noise is not None:
            self.noise, self.heard_tick = noise, now.tick
            if noise.victim == now.player:
                self.threat, self._hurt_tick = np.array(noise.place), now.tick
        if now.tick - self._hurt_tick > _UNDER_FIRE_TICKS:
            self.threat = None
        if now.tick - self.seen_tick > _EXPECTED_TICKS:
            self._last_enemy = NO_ENEMY
        before = self.enemy
        self.enemy, self.distance_m = self._choose(now)
        if self.enemy == NO_ENEMY:
            return
        if self.enemy != before:
            delay_s = self._skill.reaction_s * now.random.uniform(0.85, 1.3)
            self.ready_tick = now.tick + ticks_in(delay_s)
        self._last_enemy, self.seen_tick = self.enemy, now.tick
        self.last_place = now.place_of(self.enemy)

    def _choose(self, now: ThinkContext) -> tuple[int, float]:
        """Among those noticed, prefer the near, the standing, the attacker and the present one."""
        enemies, bodies = now.senses.sees[now.player].nonzero()[0], now.senses.bodies
        best = math.inf, NO_ENEMY, math.inf
        if not len(enemies):
            return best[1:]
        yaw = int(now.me["yaw"])
        facing_x, facing_z = -SINE.item(yaw), -COSINE.item(yaw)
        # One draw a thought: how far off a player would be made out on this glance.
        made_out_m = self._skill.engage_m * _PLAIN_SHARE / math.sqrt(1 - now.random.random())
        threat = None if self.threat is None else (self.threat - now.feet)[::2].tolist()
        places, stances, crouches = bodies["position"], bodies["stance"], bodies["crouched"]
        for enemy in enemies.tolist():
            x, y, z = moved(places[enemy].tolist(), now.point, -1)
            stance, low = stances.item(enemy), crouches.item(enemy)
            gap_m, known = math.hypot(x, y, z), enemy == self._last_enemy
            attacking = threat is not None and math.dist((x, z), threat) < COARSE_CELL_M
            in_view = x * facing_x + z * facing_z > math.hypot(x, z) * _FIELD_OF_VIEW_COSINE
            in_view &= attacking or gap_m * (1.6 if low else 1) < made_out_m
            if body.is_in_world(stance) and (in_view or known or gap_m < _FELT_M):
                cost = gap_m * (1 if stance == body.ON_FOOT else 5)
                best = min(best, (cost / (1 + known + attacking), enemy, gap_m))
        return best[1:]
