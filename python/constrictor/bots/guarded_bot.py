"""Runs a user's bot so that its mistakes are its own: it is stopped, and the match goes on."""

import dataclasses
import inspect
import math
import numbers
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from constrictor.bots.bot import Action, Bot
from constrictor.bots.sightings import Character, Enemy
from constrictor.bots.skill import Skill
from constrictor.bots.view import BotView, Place, coordinates
from constrictor.config.rules import WEAPON_SLOTS
from constrictor.core.ticks import TICK_S, TICKS_PER_SECOND
from constrictor.mods import mod_calls
from constrictor.mods.faults import ModError, blame, error_at, file_of, mod_packages
from constrictor.shared import body
from constrictor.shared.commands import ALL_BUTTONS
from constrictor.shared.entities import COORDINATE_MAX_M

TIME_SHARE = 0.05
"""Of the match's time, on average."""
_SAVED_MAX_S = 1.0
_STALL_S, _STALLS_FORGIVEN = 0.25, 2
"""A long call or two may be the computer's doing, and must not cost a bot its match."""
_ACT_PATIENCE = 0.25
"""Of what a mode has for one call."""
_FLAGS = [field.name for field in dataclasses.fields(Action) if field.type is bool]


class GuardedBot:
    """A built-in bot runs unguarded: its errors are ours."""

    def __init__(self, bot_class: type[Bot]) -> None:
        self._class, self._packages = bot_class, mod_packages(bot_class)
        self.is_guarded = bool(self._packages)
        self._saved_s, self._tick, self._stalls = _SAVED_MAX_S, 0, 0
        self.fault: ModError | None = None
        self.bot, self.skill, self.acts_per_s = Bot(), Bot.skill, Bot.acts_per_s
        try:
            mod_calls.run(self._packages, self._make, patience=mod_calls.SET_UP_PATIENCE)
        except BaseException as error:
            self._fail(error)

    def act(self, view: BotView, *, is_new_life: bool) -> Action | None:
        """Return an action that is safe to carry out. Check `fault` afterwards."""
        if not self.is_guarded:
            return self._act(view, is_new_life)
        earned_s, self._tick = (view.tick - self._tick) * TICK_S * TIME_SHARE, view.tick
        self._saved_s = min(self._saved_s + earned_s, _SAVED_MAX_S)
        try:
            work = self._act_and_check, view, is_new_life
            action = mod_calls.run(self._packages, *work, patience=_ACT_PATIENCE, spend=self._spend)
        except BaseException as error:  # A bot's `sys.exit()` must not stop a server either.
            self._fail(error)
            return None
        if self._saved_s < 0:
            limit = f"it may take {TIME_SHARE * 1000:.0f} ms for each second of a match"
            self.fault = error_at(_place_of_act(self._class), f"act is too slow; {limit}")
        return action

    def _make(self) -> None:
        check_declaration(self._class)
        self.bot = self._class()
        check_declaration(self._class, self.bot)
        self.skill, self.acts_per_s = self.bot.skill, self.bot.acts_per_s

    def _act(self, view: BotView, is_new_life: bool) -> Action | None:
        if is_new_life:
            self.bot.start(view)
        return self.bot.act(view)

    def _act_and_check(self, view: BotView, is_new_life: bool) -> Action | None:
        action = self._act(view, is_new_life)
        vars(view).clear()  # It may have changed what it was shown.
        try:
            return None if action is None else _checked(action, view)
        except ValueError as error:
            raise error_at(_place_of_act(self._class), str(error)) from None

    def _spend(self, spent_s: float) -> None:
        if spent_s > _STALL_S and self._stalls < _STALLS_FORGIVEN:
            self._stalls += 1
        else:
            self._saved_s -= spent_s

    def _fail(self, error: BaseException) -> None:
        if not self.is_guarded:
            raise error
        self.fault = blame(error, self._class)
        if self.fault is not error:
            self.fault.__cause__ = error


def check_declaration(bot_class: type[Bot], made: Bot | None = None) -> None:
    """Raises `ModError`. An object's attributes may differ from its class's."""
    bot, problem = bot_class if made is None else made, ""
    skill, rate = bot.skill, bot.acts_per_s
    methods = bot_class.start, bot_class.act
    if bot_class.act is Bot.act:
        problem = "has no act method; add `def act(self, view):`"
    elif any(inspect.iscoroutinefunction(m) or inspect.isgeneratorfunction(m) for m in methods):
        problem = "would never act; write its methods without async and yield"
    elif made is None and _needs_arguments(bot_class):
        problem = "is made with no arguments; give those of its __init__ defaults"
    elif not (type(rate) is int and rate > 0 and TICKS_PER_SECOND % rate == 0):
        problem = f"needs an acts_per_s that divides {TICKS_PER_SECOND}, such as 4, 10 or 30"
    elif not isinstance(skill, Skill):
        problem = 'needs a Skill as its skill, such as SKILLS["hard"]'
    elif bad := [name for name, value in vars(skill).items() if not _is_within(value, 0, 10**6)]:
        problem = f"needs a number from 0 to a million as its skill's {bad[0]}"
    elif skill.recoil_control > 1:
        problem = "needs a share from 0 to 1 as its skill's recoil_control"
    if problem:
        raise error_at(file_of(bot_class), f"{bot_class.__name__} {problem}")


def _needs_arguments(bot_class: type[Bot]) -> bool:
    try:
        inspect.signature(bot_class).bind()
    except TypeError:
        return True
    except ValueError:  # It also inherits a built-in type, which shows no signature.
        pass
    return False


def _checked(action: object, view: BotView) -> Action:
    """Return a copy with plain values, which the bot cannot change afterwards."""
    if not isinstance(action, Action):
        raise ValueError(f"act returned {reprlib.repr(action)}; return an Action, or None")
    plain = Action(
        move_to=_vector(action.move_to, "move_to"),
        step_to=_vector(action.step_to, "step_to"),
        look_at=_vector(action.look_at, "look_at"),
        aim_height=_number(action, "aim_height", -100, 100),
        lead_s=_number(action, "lead_s", -100, 100),
        buttons=_whole(action, "buttons", ALL_BUTTONS),
        slot=None if action.slot is None else _whole(action, "slot", WEAPON_SLOTS - 1),
    )
    if action.stick is not None:
        if not _are_numbers(action.stick, 2, math.inf):
            raise _misfit("stick", action.stick, "(right, forward), each from -1 to 1")
        plain.stick = [max(-1.0, min(float(part), 1.0)) for part in action.stick]
    for name in _FLAGS:
        setattr(plain, name, bool(getattr(action, name)))
    if action.look_at is not None:
        _follow_enemy(plain, action.look_at, view.enemies)
    return plain


def _follow_enemy(action: Action, target: Place, enemies: list[Enemy]) -> None:
    """Have an action follow the enemy whom its target stands for, if they are in view."""
    if isinstance(target, Character):
        same = (enemy for enemy in enemies if enemy.player == target.player)
        action.look_at = next(same, None) or _vector(target.chest, "look_at")
        return
    place = action.look_at
    for enemy in enemies:
        for part in (enemy.head, enemy.chest):
            if part.tolist() == place:
                height_m = float(body.heights_m(np.array(enemy.is_crouched)))
                action.look_at, action.aim_height = (
                    enemy,
                    (part - enemy.position).item(1) / height_m,
                )


def _vector(place: Place | None, name: str) -> list[float] | None:
    if place is None:
        return None
    if not _are_numbers(parts := coordinates(place), 3, COORDINATE_MAX_M):
        raise _misfit(name, parts, "(x, y, z) within 100 km, or something in the view")
    return list(map(float, parts))


def _number(action: Action, name: str, low: float, high: float) -> float:
    if not _is_within(value := getattr(action, name), low, high):
        raise _misfit(name, value, f"a number from {low} to {high}")
    return float(value)


def _whole(action: Action, name: str, high: int) -> int:
    value = getattr(action, name)
    if not (isinstance(value, numbers.Integral) and _is_within(value, 0, high)):
        raise _misfit(name, value, f"a whole number from 0 to {high}")
    return int(value)


def _are_numbers(values: Any, count: int, most: float) -> bool:
    is_sized = isinstance(values, Sequence | np.ndarray) and len(values) == count
    return is_sized and all(_is_within(value, -most, most) for value in values)


def _is_within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, float | int | np.floating | np.integer) and bool(low <= value <= high)


def _misfit(name: str, value: object, wanted: str) -> ValueError:
    shown = "a function, with no () after it" if callable(value) else reprlib.repr(value)
    return ValueError(f"the action's {name} is {shown}; give {wanted}")


def _place_of_act(bot_class: type[Bot]) -> str:
    """Name the bot's own `act`, or else its file."""
    code, file = getattr(bot_class.act, "__code__", None), file_of(bot_class)
    return f"{file}, line {code.co_firstlineno}" if code and code.co_filename == file else file
