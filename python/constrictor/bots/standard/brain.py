"""One life of one bot: what matters most just now, decided a few times a second."""

import functools
import math
from collections.abc import Container

import numpy as np

from constrictor.bots.hearing import Noise
from constrictor.bots.path_follower import Errand, PathFollower
from constrictor.bots.skill import Skill
from constrictor.bots.standard.attention import Attention
from constrictor.bots.standard.drop import Drop
from constrictor.bots.standard.errands import SQUAD_M, Errands
from constrictor.bots.standard.fight import Fighter
from constrictor.bots.standard.forage import Forager
from constrictor.bots.standard.grenadier import Grenadier
from constrictor.bots.standard.squad import patient_and_medic
from constrictor.bots.standard.temper import Temper
from constrictor.bots.think_context import NO_ENEMY, ThinkContext
from constrictor.core.ticks import ticks_in
from constrictor.shared import body
from constrictor.shared.commands import BANDAGE, CROUCH, HEAL, JUMP, RELOAD, SPRINT
from constrictor.shared.footwork import SLIDE_REST_TICKS
from constrictor_kit.arrays import UP, Floats

_USUAL_RANGE_M = 25.0
_GLANCE_TICKS = ticks_in(1)
_GLANCE_EVERY_TICKS = ticks_in(3)
_AT_HAND_M = 6.0
_FIT = 40.0
_SLIDE_M = 5.0
"""The last of a dash for cover is slid."""
_TAKE_OFF_M = 2.0
_PRESSED_M = 12.0
"""An enemy this near must be fought, whoever is waiting to be revived."""
_SEARCH_M, _SEARCH_IN_NEED_M = 45.0, 250.0


class Brain:
    def __init__(self, skill: Skill, bots: Container[int], loot_points: int) -> None:
        self._bots = bots
        self.route = route = PathFollower()
        self._attention = attention = Attention(skill)
        self._drop, self._forager = Drop(), Forager(route, loot_points)
        self._fighter = Fighter(skill, attention, route)
        self._grenadier = Grenadier(skill, attention)
        self._temper = Temper(attention)
        self.errands = Errands(attention, route)
        self._glance_tick = -_GLANCE_EVERY_TICKS

    def think(self, now: ThinkContext, noise: Noise | None) -> None:
        """Fill in `now.orders`, and change the route."""
        stance = now.me["stance"]
        if body.is_dropping(stance):
            people = (mate for mate in now.mates() if mate not in self._bots)
            self._drop.steer(now, next(people, None))
            return
        self._attention.update(now, noise)
        self._temper.update(now)
        if stance == body.DOWNED:
            self.errands.crawl_to_help(now)
        elif now.me["launched"]:  # Ride it out, and plan again from wherever that ends.
            self.route.stop()
            now.orders.held, now.orders.straight_to = SPRINT, now.feet + now.me["velocity"]
        else:
            self._act(now)
            self._slide_into_cover(now)
            self._climb(now)
        if now.orders.straight_to is not None or now.me["task"] == body.CLIMBING:
            self.route.pause()
        elif self.route.check_stuck(now.feet, now.tick, now.random):
            now.orders.pressed |= JUMP

    def _act(self, now: ThinkContext) -> None:
        attention, errands, grenadier = self._attention, self.errands, self._grenadier
        if grenadier.is_throwing(now) or grenadier.dodge(now):
            return
        range_m = _USUAL_RANGE_M if attention.enemy == NO_ENEMY else attention.distance_m
        slot = now.gear.best_slot(now.me, range_m)
        fleeing = errands.flee_zone(now)
        case = None if fleeing else patient_and_medic(now, self._bots)
        if case and case[1] == now.player and self._may_revive(now):
            now.orders.held = SPRINT
            threat = attention.threat if now.gap_m(case[0]) < _AT_HAND_M else None
            if threat is None or not grenadier.screen(now, threat):
                errands.revive(now, case[0])
            return
        if (
            attention.threat is not None
            and now.me["health"] < 40
            and grenadier.screen(now, attention.threat)
        ):
            return
        temper = self._temper
        eager = temper.is_restless and bool(now.me["health"] > _FIT)
        if not fleeing and grenadier.shell(now):
            return
        if not temper.is_breaking_off and self._fighter.engages(
            now, slot, hurried=fleeing, eager=eager
        ):
            travelling = fleeing or (slot is not None and errands.make_for_hill(now))
            travelling = travelling or errands.pursue(now)
            self._fighter.fight(now, slot, travelling=travelling)
            return
        now.orders.held = SPRINT
        recovering = self._recover(now, slot, fleeing=fleeing)
        if not (fleeing or recovering) and grenadier.flush_out(now):
            return
        if not fleeing and not self._lie_low(now, recovering=recovering):
            if case:
                errands.cover(now, case[0])
            else:
                self._run_errands(now, armed=slot is not None)
        errands.take_launch_pad(now)
        self._glance_at_noise(now, armed=slot is not None)

    def _may_revive(self, now: ThinkContext) -> bool:
        """Under the enemy's eyes, only with someone to give cover."""
        attention = self._attention
        if attention.enemy == NO_ENEMY:
            return True
        return attention.distance_m > _PRESSED_M and now.nearest_mate(body.ON_FOOT) is not None

    def _slide_into_cover(self, now: ThinkContext) -> None:
        me, goal = now.me, self.route.goal if self.route.is_on(Errand.COVER) else None
        arriving = goal is not None and now.gap_m(goal) < _SLIDE_M and not me["slide_ticks"]
        is_fast = math.hypot(*me["velocity"][::2]) > now.gear.rules.movement.walk_m_per_s * 1.3
        if (arriving and is_fast) or me["slide_ticks"] > SLIDE_REST_TICKS:
            now.orders.held |= CROUCH

    def _climb(self, now: ThinkContext) -> None:
        """Mantle a low wall where that is shorter than the path round it."""
        route, orders = self.route, now.orders
        if orders.straight_to is not None or orders.enemy != NO_ENEMY:
            return
        if now.me["grounded"] and now.me["task"] == body.IDLE:
            route.cut_corners(now.feet, now.map_queries.ledge_between)
        if route.ledge is not None and route.waypoint is not None:
            is_ahead = now.gap_m(route.waypoint) > math.dist(route.ledge, route.waypoint)
            if is_ahead and now.gap_m(route.ledge) < _TAKE_OFF_M:
                orders.held, orders.look_at = SPRINT, None
                orders.pressed |= JUMP

    def _recover(self, now: ThinkContext, slot: int | None, *, fleeing: bool) -> bool:
        """Heal, then reload, then take up the likeliest weapon. Return whether it is busy."""
        me, orders = now.me, now.orders
        if me["task"] != body.IDLE:
            return bool(me["task"] != body.SWITCHING)
        if me["medkits"] and me["health"] < (35 if fleeing else 50 if me["bandages"] else 70):
            orders.pressed |= HEAL
        elif me["bandages"] and me["health"] < (50 if fleeing else 90):
            orders.pressed |= BANDAGE
        elif (low := now.gear.slot_to_reload(me)) is not None:
            orders.slot = low + 1
            orders.pressed |= RELOAD
        elif slot is not None:
            orders.slot = slot + 1
        return bool(orders.pressed)

    def _lie_low(self, now: ThinkContext, *, recovering: bool) -> bool:
        """Get out of fire that it cannot return, and stay hidden until it is fit again."""
        threat, route = self._attention.threat, self.route
        if self._temper.is_breaking_off and self._attention.enemy != NO_ENEMY:
            foe = now.place_of(self._attention.enemy)
            if self._fighter.take_cover(now, foe + UP * 1.6) or self.errands.withdraw(now, foe):
                return True
        outgunned = threat is not None and self._attention.enemy != NO_ENEMY
        if threat is not None and (outgunned or recovering) and not now.senses.hills:
            self._fighter.take_cover(now, np.array([threat[0], now.eyes[1], threat[2]]))
        if route.errand is Errand.COVER and not route.is_on(Errand.COVER) and recovering:
            now.orders.held, now.orders.look_at = CROUCH, self._attention.last_place
            return True
        return route.is_on(Errand.COVER)

    def _run_errands(self, now: ThinkContext, *, armed: bool) -> None:
        errands, forager, royale = self.errands, self._forager, now.senses.zone is not None
        if errands.answer_ping(now) or errands.pursue(now):
            return
        if not royale and self._fetch_goods(now):
            return
        if armed and now.senses.hills:
            if not errands.make_for_hill(now):
                errands.keep_watch(now)
            return
        temper, is_fit = self._temper, armed and now.me["health"] > _FIT
        if is_fit and temper.is_restless and self._leader(now) is None:
            hunting = errands.seek(now)
        else:
            hunting = is_fit and not temper.is_careful and errands.hunt(now)
        if (forager.fetch(now, _AT_HAND_M) if hunting else forager.fetch(now)) or hunting:
            return
        leader = self._leader(now) if royale and armed else None
        if leader is not None and errands.follow(now, leader):
            return
        if royale and armed and leader is None and errands.meet_airdrop(now):
            return
        if leader is not None:
            searching = forager.search(now, leader, SQUAD_M)
        elif not armed:
            searching = forager.search(now, now.feet, _SEARCH_IN_NEED_M)
        else:
            searching = royale and forager.search(now, now.feet, _SEARCH_M)
        if not searching:
            errands.roam(now, leader)

    def _fetch_goods(self, now: ThinkContext) -> bool:
        """In an arena: take what lies on the way, and go out of it for a prize."""
        hills = now.senses.hills
        if hills and now.gap_m(np.array(hills[0].centre)) < hills[0].radius_m:
            return False
        wants = functools.partial(now.gear.wants_prize, now.me)
        return self._forager.fetch(now, _AT_HAND_M) or self.errands.fetch_prize(now, wants)

    def _leader(self, now: ThinkContext) -> Floats | None:
        """A squad follows a person if it has one, or else its lowest slot."""
        standing = now.mates(body.ON_FOOT)
        leader = min((now.player, *standing), key=lambda player: (player in self._bots, player))
        return None if leader == now.player else now.place_of(leader)

    def _glance_at_noise(self, now: ThinkContext, *, armed: bool) -> None:
        attention = self._attention
        if attention.noise is None or not armed or self.route.errand is Errand.ITEM:
            return
        hurt = attention.noise.victim == now.player
        rested = now.tick - self._glance_tick > _GLANCE_EVERY_TICKS
        if attention.heard_tick == now.tick and (hurt or rested):
            self._glance_tick = now.tick
        if now.tick - self._glance_tick < _GLANCE_TICKS:
            x, _, z = attention.noise.place
            now.orders.look_at = np.array([x, now.eyes[1], z])
