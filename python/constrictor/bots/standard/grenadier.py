"""When a bot throws a grenade and at what angle, and how it gets away from someone else's."""

import math

import numpy as np

from constrictor.bots.skill import Skill
from constrictor.bots.standard.attention import Attention
from constrictor.bots.standard.thought import Thought
from constrictor.core.arrays import FLAT, unit
from constrictor.core.ticks import ticks_in
from constrictor.shared import grenades
from constrictor.shared.commands import UNITS_PER_RADIAN
from constrictor_kit.arrays import UP, Floats

_FRAG_FROM_M, _FRAG_TO_M = 9.0, 34.0
_HIDING_TICKS = range(ticks_in(0.5), ticks_in(5))
"""Since an enemy was last seen: long enough to be behind cover, and soon enough to be still."""
_TRY_EVERY_TICKS, _THROW_EVERY_TICKS = ticks_in(1), ticks_in(8)
_AIMING_TICKS = ticks_in(0.75)
_PITCHES_RAD = np.radians([-12.0, -7.0, -2.0, 4.0, 10.0, 18.0, 30.0, 50.0, 58.0, 66.0])
_SCREEN_PITCH_RAD = math.radians(-35)
"""Puts smoke down a few strides ahead."""
_STRIDE_M = 4.0
_STILL_M_PER_S = 2.5


class Grenadier:
    def __init__(self, skill: Skill, attention: Attention) -> None:
        self._skill, self._attention = skill, attention
        self._is_frag, self._release_tick, self._next_tick = False, 0, 0
        self._way: Floats = np.zeros(3)
        self._alarmed_tick: int | None = None

    def dodge(self, now: Thought) -> bool:
        """Run from a frag in view that is near enough to hurt, once it has had time to react."""
        alarmed_tick, self._alarmed_tick = self._alarmed_tick, None
        radius_m = now.view.rules.grenades.frag_radius_m
        for thing in now.view.objects:
            is_frag = thing.kind == grenades.FRAG_KIND and thing.speed_m_per_s < 10
            if not (is_frag and thing.distance_m < radius_m):
                continue
            if now.map.in_view(now.eyes, thing.position + UP * 0.1):
                self._alarmed_tick = now.tick if alarmed_tick is None else alarmed_tick
                if now.tick < self._alarmed_tick + ticks_in(self._skill.reaction_s):
                    return False
                goal = now.feet + unit((now.feet - thing.position) * FLAT + 1e-3) * FLAT * _STRIDE_M
                if now.map.can_step(now.feet, (now.feet + goal) / 2):
                    now.action.sprint, now.action.step_to = True, goal
                    return True
        return False

    def is_throwing(self, now: Thought) -> bool:
        """Carry on with a throw that has been decided on: stand, aim, and let go."""
        if now.tick > self._release_tick:
            return False
        action, is_held = now.action, now.tick < self._release_tick
        now.hold()
        action.frag, action.smoke = is_held and self._is_frag, is_held and not self._is_frag
        action.look_at, action.step_to = now.eyes + self._way * 100, now.feet
        return True

    def flush_out(self, now: Thought) -> bool:
        """Throw a frag at where an enemy has just gone to ground."""
        attention = self._attention
        hiding = attention.enemy is None and now.tick - attention.seen_tick in _HIDING_TICKS
        if not (hiding and now.me.frags) or (place := attention.last_place) is None:
            return False
        return self._lob(now, place)

    def shell(self, now: Thought) -> bool:
        """Throw a frag at an enemy in view who is staying put, unless under fire itself."""
        enemy = self._attention.enemy
        if enemy is None or not now.me.frags or self._attention.threat is not None:
            return False
        is_still = math.hypot(*enemy.velocity) < _STILL_M_PER_S
        return is_still and self._lob(now, enemy.position)

    def _lob(self, now: Thought, place: Floats) -> bool:
        """Try some angles against the map, and throw only if one ends near enough."""
        if not _FRAG_FROM_M < now.gap_m(place) < _FRAG_TO_M or not self._is_inclined(now):
            return False
        rules, world, plans = now.view.rules.grenades, now.map.world, []
        for pitch_rad in _PITCHES_RAD.tolist():
            way = _way(now, place, pitch_rad + grenades.LOFT / UNITS_PER_RADIAN)
            throw = grenades.Leg(0, now.eyes, way * rules.throw_m_per_s)
            end = grenades.end_of(grenades.flight(throw, rules.fuse_s, world), rules.fuse_s)
            if now.gap_m(end) > rules.frag_radius_m:
                plans.append((math.dist(end, place), pitch_rad))
        miss_m, pitch_rad = min(plans, default=(math.inf, 0.0))
        return miss_m < rules.frag_radius_m * 0.6 and self._begin(
            now, place, pitch_rad, is_frag=True
        )

    def screen(self, now: Thought, threat: Floats) -> bool:
        """Put smoke between itself and a threat."""
        wanted = now.me.smokes and now.gap_m(threat) > 2 * now.view.rules.grenades.smoke_radius_m
        if not (wanted and self._is_inclined(now)):
            return False
        return self._begin(now, threat, _SCREEN_PITCH_RAD, is_frag=False)

    def _is_inclined(self, now: Thought) -> bool:
        if now.tick < self._next_tick or now.me.task not in ("idle", "reloading"):
            return False
        self._next_tick = now.tick + _TRY_EVERY_TICKS
        return bool(now.random.random() < self._skill.footwork)

    def _begin(self, now: Thought, toward: Floats, pitch_rad: float, *, is_frag: bool) -> bool:
        self._is_frag, self._way = is_frag, _way(now, toward, pitch_rad)
        self._release_tick = now.tick + _AIMING_TICKS
        self._next_tick = now.tick + _THROW_EVERY_TICKS
        return self.is_throwing(now)


def _way(now: Thought, toward: Floats, pitch_rad: float) -> Floats:
    way = unit((toward - now.feet) * FLAT) * math.cos(pitch_rad)
    way[1] = math.sin(pitch_rad)
    return way
