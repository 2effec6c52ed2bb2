"""What matters most just now, decided a few times a second."""

import functools
import math

import numpy as np

from constrictor.bots.bot import Action, Bot
from constrictor.bots.sightings import Enemy, Item
from constrictor.bots.skill import SKILLS
from constrictor.bots.standard.agenda import Agenda, Errand
from constrictor.bots.standard.attention import Attention
from constrictor.bots.standard.drop import Drop
from constrictor.bots.standard.errands import SQUAD_M, Errands
from constrictor.bots.standard.fight import Fighter
from constrictor.bots.standard.forage import Forager
from constrictor.bots.standard.gear import gear_values
from constrictor.bots.standard.grenadier import Grenadier
from constrictor.bots.standard.squad import leader_of, patient_and_medic
from constrictor.bots.standard.temper import Temper
from constrictor.bots.standard.thought import Thought
from constrictor.bots.view import BotView, Place
from constrictor.core.ticks import ticks_in
from constrictor_kit.arrays import UP

_USUAL_RANGE_M = 25.0
_GLANCE_TICKS = ticks_in(1)
_GLANCE_EVERY_TICKS = ticks_in(3)
_AT_HAND_M = 6.0
_FIT = 40.0
_SLIDE_M = 5.0
"""The last of a dash for cover is slid."""
_PRESSED_M = 12.0
"""An enemy this near must be fought, whoever is waiting to be revived."""
_SEARCH_M, _SEARCH_IN_NEED_M = 45.0, 250.0


class StandardBot(Bot):
    """A subclass may replace any of the public methods."""

    skill = SKILLS["normal"]

    def start(self, view: BotView) -> None:
        self.__life = _Life(self, view)

    def act(self, view: BotView) -> Action:
        return self.__life.act(view)

    def choose_landing(self, view: BotView) -> Place:
        """It is asked once a drop, unless its squad has a person to follow."""
        return view.roam()

    def choose_enemy(self, view: BotView) -> Enemy | None:
        return self.__life.attention.choose(view)

    def wants_fight(self, view: BotView, enemy: Enemy) -> bool:
        return self.__life.wants_fight(enemy)

    def item_worth(self, view: BotView, item: Item) -> float:
        """0 leaves it lying. Each 1 is worth a walk of 14 m."""
        return self.__life.gear.worth(view.me, item.name, item.tier)


class _Life:
    """All that a bot remembers until it dies, out of the way of a subclass's attributes."""

    def __init__(self, bot: StandardBot, view: BotView) -> None:
        self._bot, self.gear = bot, gear_values(view)
        self.agenda = agenda = Agenda()
        self.attention = attention = Attention(bot.skill.engage_m)
        self._drop, self._forager = (
            Drop(),
            Forager(agenda, len(view.map.layout.loot), bot.item_worth),
        )
        self._fighter = Fighter(bot.skill, agenda)
        self._grenadier = Grenadier(bot.skill, attention)
        self._temper = Temper(attention)
        self._errands = Errands(attention, agenda)
        self._landing: Place | None = None
        self._glance_tick, self._is_fleeing = -_GLANCE_EVERY_TICKS, False
        self._now = Thought(view, self.gear)

    def act(self, view: BotView) -> Action:
        self._now = now = Thought(view, self.gear)
        if now.me.is_dropping:
            self._steer_drop(now)
            return now.action
        self.agenda.update(view)
        self.attention.listen(view)
        self.attention.fix_on(self._bot.choose_enemy(view), now.tick)
        self._temper.update(now)
        self._errands.note_ping(now)
        if now.me.stance == "downed":
            self._errands.crawl_to_help(now)
        elif now.me.is_launched:  # Plan again from wherever that ends.
            self.agenda.stop()
            now.hold(sprint=True)
        else:
            self._decide(now)
            self._slide_into_cover(now)
        now.action.move_to = self.agenda.move_to
        return now.action

    def wants_fight(self, enemy: Enemy) -> bool:
        now, temper = self._now, self._temper
        if temper.is_breaking_off:
            return False
        if self.attention.threat is not None:
            keenness = 2.0
        elif temper.is_restless and now.health_percent > _FIT:
            keenness = 1.2
        else:
            keenness = 0.4 if self._is_fleeing else 0.6 if now.zone and not now.me.armour else 1
        slot = self.gear.best_slot(now.me, enemy.distance_m)
        return self._fighter.engages(
            now, enemy, None if slot is None else now.me.guns[slot], keenness
        )

    def _steer_drop(self, now: Thought) -> None:
        people = [mate for mate in now.view.teammates if not mate.is_bot]
        if people:
            self._drop.follow(now, min(people, key=lambda mate: mate.player))
            return
        if self._landing is None:
            self._landing = self._bot.choose_landing(now.view)
        now.action.move_to = self._landing

    def _decide(self, now: Thought) -> None:
        attention, errands, grenadier = self.attention, self._errands, self._grenadier
        if grenadier.is_throwing(now) or grenadier.dodge(now):
            return
        enemy, threat = attention.enemy, attention.threat
        slot = self.gear.best_slot(now.me, enemy.distance_m if enemy else _USUAL_RANGE_M)
        self._is_fleeing = fleeing = errands.flee_zone(now)
        case = None if fleeing else patient_and_medic(now)
        if case and case[1] == now.me.player and self._may_revive(now):
            now.hold(sprint=True)
            is_there = now.gap_m(case[0]) < _AT_HAND_M
            if not (is_there and threat is not None and grenadier.screen(now, threat)):
                errands.revive(now, case[0])
            return
        if threat is not None and now.health_percent < _FIT and grenadier.screen(now, threat):
            return
        if not fleeing and grenadier.shell(now):
            return
        if enemy and self._bot.wants_fight(now.view, enemy):
            travelling = fleeing or (slot is not None and errands.make_for_hill(now))
            travelling = travelling or errands.pursue(now)
            self._fighter.fight(now, enemy, slot, travelling=travelling)
            return
        now.hold(sprint=True)
        recovering = self._recover(now, slot, fleeing=fleeing)
        if not (fleeing or recovering) and grenadier.flush_out(now):
            return
        if not fleeing and not self._lie_low(now, recovering=recovering):
            if case:
                errands.cover(now, case[0])
            else:
                self._run_errands(now, armed=slot is not None)
        errands.take_launch_pad(now)
        self._glance_at_sound(now, armed=slot is not None)

    def _may_revive(self, now: Thought) -> bool:
        """Under the enemy's eyes, only with someone to give cover."""
        enemy = self.attention.enemy
        return enemy is None or (enemy.distance_m > _PRESSED_M and bool(now.mates("on_foot")))

    def _slide_into_cover(self, now: Thought) -> None:
        me, goal = now.me, self.agenda.goal if self.agenda.is_on(Errand.COVER) else None
        if goal is not None and now.gap_m(goal) < _SLIDE_M and me.can_slide:
            walk_m_per_s = now.view.rules.movement.walk_m_per_s * me.speed
            now.action.crouch |= math.hypot(*me.velocity[::2]) > walk_m_per_s * 1.3
        now.action.crouch |= me.is_sliding

    def _recover(self, now: Thought, slot: int | None, *, fleeing: bool) -> bool:
        """Heal, then reload, then take up the likeliest weapon. Return whether it is busy."""
        me, action = now.me, now.action
        if me.task != "idle":
            return me.task != "switching"
        if me.medkits and now.health_percent < (35 if fleeing else 50 if me.bandages else 70):
            action.heal = True
        elif me.bandages and now.health_percent < (50 if fleeing else 90):
            action.bandage = True
        elif (low := self.gear.slot_to_reload(me)) is not None:
            action.slot, action.reload = low, True
        else:
            action.slot = slot
        return action.heal or action.bandage or action.reload

    def _lie_low(self, now: Thought, *, recovering: bool) -> bool:
        """Get out of fire that it cannot return, and stay hidden until it is fit again."""
        threat, enemy, agenda = self.attention.threat, self.attention.enemy, self.agenda
        if self._temper.is_breaking_off and enemy:
            foe = enemy.position
            if self._fighter.take_cover(now, foe + UP * 1.6) or self._errands.withdraw(now, foe):
                return True
        if threat is not None and (enemy or recovering) and not now.hills:
            self._fighter.take_cover(now, np.array([threat[0], now.eyes[1], threat[2]]))
        if agenda.errand is Errand.COVER and not agenda.is_on(Errand.COVER) and recovering:
            now.hold(crouch=True)
            now.action.look_at = self.attention.last_place
            return True
        return agenda.is_on(Errand.COVER)

    def _run_errands(self, now: Thought, *, armed: bool) -> None:
        errands, forager, royale = self._errands, self._forager, now.zone is not None
        if errands.answer_ping(now) or errands.pursue(now):
            return
        if not royale and self._fetch_goods(now):
            return
        if armed and now.hills:
            if not errands.make_for_hill(now):
                errands.keep_watch(now)
            return
        temper, is_fit, leader = self._temper, armed and now.health_percent > _FIT, leader_of(now)
        if is_fit and temper.is_restless and leader is None:
            hunting = errands.seek(now)
        else:
            hunting = is_fit and not temper.is_careful and errands.hunt(now)
        if (forager.fetch(now, _AT_HAND_M) if hunting else forager.fetch(now)) or hunting:
            return
        leader = leader if royale and armed else None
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

    def _fetch_goods(self, now: Thought) -> bool:
        """In an arena: take what lies on the way, and go out of it for a prize."""
        if now.hills and now.hills[0].distance_m < now.hills[0].radius_m:
            return False
        wants = functools.partial(self.gear.wants_prize, now.me)
        return self._forager.fetch(now, _AT_HAND_M) or self._errands.fetch_prize(now, wants)

    def _glance_at_sound(self, now: Thought, *, armed: bool) -> None:
        attention, sound = self.attention, self.attention.sound
        if sound is None or not armed or self.agenda.errand is Errand.ITEM:
            return
        rested = now.tick - self._glance_tick > _GLANCE_EVERY_TICKS
        if attention.heard_tick == now.tick and (sound.kind == "hit" or rested):
            self._glance_tick = now.tick
        if now.tick - self._glance_tick < _GLANCE_TICKS:
            now.action.look_at = sound.position.item(0), now.eyes.item(1), sound.position.item(2)
