"""One bot in one match: shows it its view, and gives the motor what it answers."""

import math
from dataclasses import replace

import numpy as np

from constrictor.bots import motor
from constrictor.bots.bot import Action
from constrictor.bots.gliding import gliding
from constrictor.bots.guarded_bot import GuardedBot
from constrictor.bots.map_queries import MapQueries
from constrictor.bots.motor import NEVER_FIRES, NO_ENEMY, Motor
from constrictor.bots.path_follower import PathFollower
from constrictor.bots.perception import Perception
from constrictor.bots.roaming import Roamer
from constrictor.bots.senses import Senses
from constrictor.bots.sightings import Enemy, Me
from constrictor.bots.view import BotView, coordinates
from constrictor.core.ticks import TICK_S, ticks_in
from constrictor.shared import body
from constrictor.shared.commands import (
    AIM,
    BANDAGE,
    CROUCH,
    FRAG,
    HEAL,
    JUMP,
    RELOAD,
    SMOKE,
    SPRINT,
    USE,
)

_SETTLE_S = 0.8
"""The first shots at an enemy stray twice as far, for about this long."""
_NOWHERE = 0.0, 0.0, 0.0


class Driver:
    def __init__(
        self,
        bot: GuardedBot,
        perception: Perception,
        map_queries: MapQueries,
        random: np.random.Generator,
        shared_motor: Motor,
        row: int,
    ) -> None:
        self.bot, self.perception, self.route = bot, perception, PathFollower(map_queries, random)
        shown = map_queries.for_stranger() if bot.is_guarded else map_queries
        self._roamer, self._weapons = Roamer(map_queries, random), map_queries.rules.weapons
        self._view = BotView(perception, self.route, self._roamer, shown, random)
        self._motor, self._row, self._random = shared_motor, row, random
        self._life, self._is_resting = -1, True
        self._enemy, self._ready_tick = NO_ENEMY, 0
        """Whom the hand follows, and when it will have reacted to them."""

    def think(self, senses: Senses) -> None:
        bodies, player, view = senses.bodies, self.perception.player, self._view
        action = None
        if self.bot.fault is None and bodies["stance"].item(player) != body.DEAD:
            life = bodies["life"].item(player)
            is_new_life, self._life = life != self._life, life
            if is_new_life:
                self._rest()
                self._roamer.forget()
            self.perception.look(senses, is_new_life=is_new_life)
            vars(view).clear()
            action = self.bot.act(view, is_new_life=is_new_life)
        if action is None or self.bot.fault:
            self._rest()
            return
        self._is_resting = False
        if action.move_to is not None and view.me.is_dropping:
            action = gliding(action, view, np.array(coordinates(action.move_to), float))
        self._use_hands(self._use_legs(action))

    def follow_route(self) -> None:
        waypoint = self.route.waypoint
        leg = motor.STANDING if waypoint is None else (motor.ON_PATH, waypoint)
        self._motor.legs[self._row] = leg

    def _rest(self) -> None:
        if self._is_resting:
            return
        self._is_resting = True
        self.route.head_for(None, _NOWHERE)
        self._motor.orders[self._row], self._motor.legs[self._row] = (
            motor.AT_EASE,
            motor.STANDING,
        )
        self._enemy = NO_ENEMY

    def _use_legs(self, action: Action) -> Action:
        """Return the action with whatever the path needs, such as a jump."""
        me, route, legs = self._view.me, self.route, self._motor.legs
        goal = None if action.move_to is None or me.is_launched else coordinates(action.move_to)
        route.head_for(goal, self.perception.point)
        route.is_paused = action.stick is not None or action.step_to is not None
        if action.stick is not None:
            legs[self._row] = motor.BY_STICK, (action.stick[0], 0.0, action.stick[1])
        elif action.step_to is not None:
            legs[self._row] = motor.STRAIGHT, coordinates(action.step_to)
        is_free = not (route.is_paused or action.fire or isinstance(action.look_at, Enemy))
        if is_free and route.is_time_to_climb(me):
            action = replace(action, look_at=None, aim=False, crouch=False, sprint=True, jump=True)
        if route.check_stuck(me, self._view.tick):
            action = replace(action, jump=True)
        if not route.is_paused:
            self.follow_route()
        return action

    def _use_hands(self, action: Action) -> None:
        held = action.buttons | AIM * action.aim | SPRINT * action.sprint | CROUCH * action.crouch
        held |= USE * action.revive | FRAG * action.frag | SMOKE * action.smoke
        pressed = JUMP * action.jump | USE * action.pick_up | RELOAD * action.reload
        pressed |= HEAL * action.heal | BANDAGE * action.bandage
        slot = (
            _slot_with_rounds(self._view.me) if action.fire and action.slot is None else action.slot
        )
        buttons = held, pressed, 0 if slot is None else slot + 1
        target, errors_rad = action.look_at, (0.0, 0.0)
        if isinstance(target, Enemy):
            errors_rad = self._track(target.player, is_sighted=action.aim)
            target = None
        else:
            self._enemy, self._ready_tick = NO_ENEMY, 0
        self._motor.orders[self._row] = (
            *buttons,
            self._ready_tick if action.fire else NEVER_FIRES,
            target is not None,
            _NOWHERE if target is None else coordinates(target),
            self._enemy,
            action.aim_height,
            action.lead_s,
            *errors_rad,
        )

    def _track(self, enemy: int, *, is_sighted: bool) -> tuple[float, float]:
        """Return how far the aim strays, across and up, until the next action."""
        skill, view, random = self.bot.skill, self._view, self._random
        if enemy != self._enemy:
            delay_ticks = ticks_in(skill.reaction_s * random.uniform(0.85, 1.3))
            self._enemy, self._ready_tick = enemy, view.tick + delay_ticks
        tracked_s, gun = max(view.tick - self._ready_tick, 0) * TICK_S, view.me.gun
        error_rad = math.radians(skill.aim_error_deg) * (1 + math.exp(-tracked_s / _SETTLE_S))
        if is_sighted and gun:
            error_rad /= math.sqrt(self._weapons[gun.name].zoom)
        across, up = random.standard_normal(2).tolist()
        return across * error_rad, up * error_rad * 0.6


def _slot_with_rounds(me: Me) -> int | None:
    """Prefer the one in hand."""
    slots = [slot for slot, gun in enumerate(me.guns) if gun and (gun.loaded or gun.reserve)]
    return None if me.slot in slots else next(iter(slots), None)
