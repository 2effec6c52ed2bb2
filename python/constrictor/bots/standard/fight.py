"""Whether to fight the enemy in view, and how: the weapon, the range, footwork and cover."""

import math

import numpy as np

from constrictor.bots.sightings import Enemy, Gun
from constrictor.bots.skill import Skill
from constrictor.bots.standard.agenda import Agenda, Errand
from constrictor.bots.standard.thought import Thought
from constrictor.core.ticks import ticks_in
from constrictor.core.vectors import unit3
from constrictor.shared import body_size
from constrictor_kit.arrays import UP, Floats

_HIP_FIRE_M = 9.0
_KNEEL_M = 35.0
_BRAWL_M = 7.0
_STRIDE_M = 2.0
_CLOSE_IN_SHARE = 0.3
"""A weapon with less of its power left than this is carried nearer."""
_WOUNDED = 45.0
_COVER_EVERY_TICKS = ticks_in(1.5)
_HEAD_SHARE = 0.9
_FEET_SHARE = 0.15


class Fighter:
    def __init__(self, skill: Skill, agenda: Agenda) -> None:
        self._skill, self._agenda = skill, agenda
        self._side, self._next_cover_tick = 0, 0

    def engages(self, now: Thought, enemy: Enemy, gun: Gun | None, keenness: float) -> bool:
        """`keenness` stretches the range within which it starts a fight."""
        agenda, gap_m = self._agenda, enemy.distance_m
        if now.me.is_swimming:
            return False
        if gun is None:
            if (
                agenda.is_on(Errand.ITEM)
                and agenda.goal is not None
                and now.gap_m(agenda.goal) < 10
            ):
                return False
            return gap_m < (_BRAWL_M if now.zone else 4 * _BRAWL_M)
        limit_m = self._skill.engage_m * now.gear.steadiness[gun.name] * keenness
        return gap_m < limit_m and now.gear.reaches(gun.name, gap_m)

    def fight(self, now: Thought, enemy: Enemy, slot: int | None, *, travelling: bool) -> None:
        """With `travelling`, shoot on the move and leave the agenda alone."""
        action, me, gap_m = now.action, now.me, enemy.distance_m
        action.look_at, action.slot = enemy, slot
        if slot is None or (gun := me.guns[slot]) is None:
            action.sprint, action.fire = True, gap_m < now.view.rules.melee.reach_m + 1.5
            if gap_m < 3:
                action.step_to = enemy.position
            else:
                self._agenda.go(Errand.HUNT, enemy.position, 2)
            return
        reloading = me.task == "reloading" and slot == me.slot
        sighted = gap_m > _HIP_FIRE_M and not travelling and not reloading
        action.fire, action.aim, action.sprint = True, sighted, not sighted
        if not now.map.in_view(now.eyes, enemy.chest):
            action.aim_height = _HEAD_SHARE
        _lead(now, gun, gap_m)
        if travelling:
            return
        wounded = now.health_percent < _WOUNDED and bool(me.medkits or me.bandages)
        vulnerable = gap_m > _BRAWL_M and (reloading or wounded) and not now.hills
        may_chase = not now.hills and now.gear.share(gun.name, gap_m) < _CLOSE_IN_SHARE
        if vulnerable and self.take_cover(now, enemy.head):
            now.hold(sprint=True)
            action.look_at, action.fire = None, False
        elif may_chase and now.spare_s(enemy) > 0:
            now.hold(sprint=True)
            self._agenda.go(Errand.HUNT, enemy.position, 8)
        else:
            self._sidestep(now, enemy)

    def take_cover(self, now: Thought, threat_eyes: Floats) -> bool:
        """Return whether the bot is on its way to somewhere hidden from there."""
        if not self._agenda.is_on(Errand.COVER) and now.tick >= self._next_cover_tick:
            self._next_cover_tick = now.tick + _COVER_EVERY_TICKS
            if now.random.random() < self._skill.footwork:
                place = now.map.cover(now.feet, threat_eyes, now.random)
                if place is not None:
                    self._agenda.go(Errand.COVER, place)
        return self._agenda.is_on(Errand.COVER)

    def _sidestep(self, now: Thought, enemy: Enemy) -> None:
        """Strafe, but not into a wall, off a ledge or off the hill."""
        random, action, hills = now.random, now.action, now.hills
        self._agenda.stop()
        if random.random() < 0.3:
            strafing = random.random() < self._skill.footwork
            self._side = strafing * (1 if random.random() < 0.5 else -1)
        if self._side:
            east, _, south = (enemy.position - now.feet).tolist()
            x, _, z = unit3(east, 0, south)
            place = now.feet + np.array([z, 0, -x]) * (self._side * _STRIDE_M)
            on_hill = not hills or math.dist(place, hills[0].position) < hills[0].radius_m
            if on_hill and now.map.can_step(now.feet, place):
                action.step_to = place
            else:
                self._side = -self._side
        elif enemy.distance_m > _KNEEL_M and action.aim_height != _HEAD_SHARE:
            action.crouch = now.map.in_view(now.feet + UP, enemy.position + UP)


def _lead(now: Thought, gun: Gun, gap_m: float) -> None:
    """Aim a projectile ahead, over its drop, and for a blast at the feet. Never too near."""
    action, rule = now.action, now.view.rules.weapons[gun.name]
    if rule.kind != "projectile":
        return
    action.lead_s = gap_m / rule.speed_m_per_s
    if rule.blast_radius_m and action.aim_height != _HEAD_SHARE:
        action.aim_height = _FEET_SHARE
    drop_m = rule.gravity_m_per_s2 * action.lead_s**2 / 2
    action.aim_height += drop_m / body_size.STANDING_HEIGHT_M
    action.fire = gap_m >= rule.blast_radius_m * 0.7
