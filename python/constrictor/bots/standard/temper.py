"""How keen a bot is to fight in a royale, where a life is dear.

While the circle is crowded it fights to the finish. Once there is room, it trades a few hits at a
distance and then breaks off, as players do who mean to reach the last circle. And one that has met
nobody for a while stops looting and goes looking.
"""

from constrictor.bots.standard.attention import Attention
from constrictor.bots.standard.thought import Thought
from constrictor.core.ticks import ticks_in

SHOWDOWN_M = 17.0
"""In a circle this small there is nowhere to break off to."""
_SHOWDOWN_DUE_S = 20.0
"""From this long before it, a bot looks for a good place and starts no fight."""
_FEW, _RADIUS_M_EACH = 5, 22.0
"""A circle has room for a few players, and one more for each this much of its radius."""
_CORNERED_M, _CORNERED_AMONG_FEW_M = 20.0, 7.0
"""An enemy this near is always fought."""
_ENOUGH_DEALT, _ENOUGH_TAKEN = 25.0, 15.0
_EXCHANGE_TICKS = ticks_in(6)
_AWAY_TICKS, _AWAY_AMONG_FEW_TICKS = ticks_in(12), ticks_in(30)
_GETAWAY_TICKS = ticks_in(2.5)
"""One that is still being hit after this long turns and fights."""
_RESTLESS_TICKS, _RESTLESS_AMONG_FEW_TICKS = ticks_in(22), ticks_in(45)


class Temper:
    def __init__(self, attention: Attention) -> None:
        self._attention = attention
        self.is_careful = self.is_restless = self.is_breaking_off = False
        self._contact_tick: int | None = None
        self._dealt, self._health = 0.0, 0.0
        self._exchange: tuple[int, float, float] | None = None
        """When it began, and the damage dealt and the health then."""
        self._left_tick, self._away_until = 0, 0

    def update(self, now: Thought) -> None:
        zone, attention, left = now.zone, self._attention, now.view.players_left
        if zone is None:
            return
        dealt, health = now.me.damage_dealt, now.me.health
        is_hit = health < self._health and attention.threat is not None
        if self._contact_tick is None or is_hit or dealt > self._dealt:
            self._contact_tick = now.tick
        radius_m, is_among_few = zone.now.radius_m, left <= _FEW
        has_room = left <= _FEW + radius_m / _RADIUS_M_EACH
        self.is_careful = has_room and radius_m > SHOWDOWN_M
        patience = (
            _RESTLESS_AMONG_FEW_TICKS if is_among_few and self.is_careful else _RESTLESS_TICKS
        )
        self.is_restless = now.tick - self._contact_tick > patience
        if is_hit and now.tick > self._left_tick + _GETAWAY_TICKS and now.tick < self._away_until:
            self._away_until, self._health = 0, health
        if now.tick >= self._away_until and self._has_had_enough(now, dealt, health, is_hit):
            away_ticks = _AWAY_AMONG_FEW_TICKS if is_among_few else _AWAY_TICKS
            self._left_tick, self._away_until = now.tick, now.tick + away_ticks
        cornered = attention.distance_m < (_CORNERED_AMONG_FEW_M if is_among_few else _CORNERED_M)
        is_due = zone.end_s - now.view.time_s < _SHOWDOWN_DUE_S
        bides = is_due and zone.next.radius_m <= SHOWDOWN_M and attention.threat is None
        is_away = bides or now.tick < self._away_until
        self.is_breaking_off = self.is_careful and is_away and not cornered
        self._dealt, self._health = dealt, health

    def _has_had_enough(self, now: Thought, dealt: float, health: float, is_hit: bool) -> bool:
        if self._exchange is not None and now.tick > self._exchange[0] + _EXCHANGE_TICKS:
            self._exchange = None
        if self._exchange is None:
            if not (is_hit or dealt > self._dealt):
                return False
            self._exchange = now.tick, self._dealt, self._health
        _, dealt_then, health_then = self._exchange
        if dealt - dealt_then < _ENOUGH_DEALT and health_then - health < _ENOUGH_TAKEN:
            return False
        self._exchange = None
        return True
