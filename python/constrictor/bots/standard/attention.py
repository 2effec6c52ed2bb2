"""Which enemy a bot has noticed, and what it remembers of the last one and of what it heard."""

import math

from constrictor.bots.sightings import Enemy, Sound
from constrictor.bots.view import BotView
from constrictor.core.ticks import ticks_in
from constrictor.wire.grid import COARSE_CELL_M
from constrictor_kit.arrays import Floats

_PLAIN_SHARE = 0.6
"""Of the skill's `engage_m`. Farther players take a few glances to make out."""
_EXPECTED_TICKS = ticks_in(3)
_UNDER_FIRE_TICKS = ticks_in(3)
_LONG_AGO = -(1 << 30)


class Attention:
    def __init__(self, engage_m: float) -> None:
        self._engage_m = engage_m
        self.enemy: Enemy | None = None
        self.last_place: Floats | None = None
        self.seen_tick = _LONG_AGO
        self.sound: Sound | None = None
        self.heard_tick = _LONG_AGO
        self.threat: Floats | None = None
        """Roughly where it was hurt from, while it is under fire."""
        self._last_player: int | None = None
        self._hurt_tick = _LONG_AGO

    @property
    def distance_m(self) -> float:
        return self.enemy.distance_m if self.enemy else math.inf

    def listen(self, view: BotView) -> None:
        if view.sounds:
            self.sound, self.heard_tick = view.sounds[0], view.tick
            if self.sound.kind == "hit":
                self.threat, self._hurt_tick = self.sound.position, view.tick
        if view.tick - self._hurt_tick > _UNDER_FIRE_TICKS:
            self.threat = None
        if view.tick - self.seen_tick > _EXPECTED_TICKS:
            self._last_player = None

    def choose(self, view: BotView) -> Enemy | None:
        """Among those noticed, prefer the near, the standing, the attacker and the present one."""
        if not view.enemies:
            return None
        # One draw a thought: how far off a player would be made out on this glance.
        made_out_m = self._engage_m * _PLAIN_SHARE / math.sqrt(1 - view.random.random())
        best, least, threat = None, math.inf, self.threat
        for enemy in view.enemies:
            is_known = enemy.player == self._last_player
            is_attacking = (
                threat is not None and math.dist(enemy.position[::2], threat[::2]) < COARSE_CELL_M
            )
            is_plain = enemy.distance_m * (1.6 if enemy.is_crouched else 1) < made_out_m
            cost = enemy.distance_m * (1 if enemy.stance == "on_foot" else 5)
            cost /= 1 + is_known + is_attacking
            if (is_plain or is_known or is_attacking) and cost < least:
                best, least = enemy, cost
        return best

    def fix_on(self, enemy: Enemy | None, tick: int) -> None:
        self.enemy = enemy
        if enemy:
            self._last_player, self.seen_tick, self.last_place = enemy.player, tick, enemy.position
