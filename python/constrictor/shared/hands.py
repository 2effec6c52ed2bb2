"""What a Command does with the hands: switch, reload, heal, punch, throw and shoot.

Server and client run this on the same Commands: the client for instant feedback, the server for
the truth. It says what was fired; whom that hits is the server's business alone.
"""

from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Rules
from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.loops import loop
from constrictor.shared import body, traits
from constrictor.shared.armoury import Armoury
from constrictor.shared.body import Body
from constrictor.shared.commands import (
    BANDAGE,
    FIRE,
    FRAG,
    HEAL,
    MELEE,
    RELOAD,
    SMOKE,
    TURN,
    Command,
)
from constrictor_kit.accumulator import ELAPSED_MAX_US, pull
from constrictor_kit.arrays import Ints, Mask
from constrictor_kit.rows import Span

SWITCH_TICKS = 18
THROW_TICKS = 12
"""The least from drawing a grenade to letting it go."""
FOLLOW_THROUGH_TICKS = 24
_ASKING = RELOAD | MELEE | HEAL | BANDAGE | FRAG | SMOKE
_NO_SUPPLY = -1
KICK_MAX = TURN * 12 // 360
_BEAT_US = tuple(tick_start_us(beat + 1) - tick_start_us(beat) for beat in range(3))


class Attacks(NamedTuple):
    shots: Ints
    """How many each row fired."""
    punches: Mask
    """Whose wind-up has just ended. With a grenade as the body's `supply`, that is a throw."""


def use_hands(bodies: Records, commands: Records, rules: Rules, armoury: Armoury) -> Attacks:
    """Run one command for each body, in place. Recoil is left to `recoil`, once shots are aimed."""
    shots, punches = np.empty(len(bodies), np.int64), np.empty(len(bodies), bool)
    _use_hands(bodies, commands, rules, armoury, shots, punches)
    return Attacks(shots, punches)


@loop
def _use_hands(
    bodies: Span[Body],
    commands: Span[Command],
    rules: Rules,
    armoury: Armoury,
    shots: Span[int],
    punches: Span[bool],
) -> None:
    for row in range(len(bodies)):
        one, command = bodies[row], commands[row]
        is_able = one.stance == body.ON_FOOT and not one.swimming and not one.revive_ticks
        if not is_able:
            one.task = body.IDLE
        punches[row] = _work_on_task(one, rules, armoury)
        if is_able and _may_start_task(one, command):
            _start_task(one, command.buttons, command.slot, rules, armoury)
        is_ready = is_able and one.task == body.IDLE and one.loaded[one.slot] > 0
        shots[row] = _shoot(one, is_ready and bool(command.buttons & FIRE), armoury)


@loop
def recoil(bodies: Span[Body], shots: Span[int], kicks: Span[int]) -> None:
    """Let the muzzle settle, and kick it up for each shot."""
    for row in range(len(bodies)):
        one = bodies[row]
        one.kick = min((one.kick * 15 >> 4) + shots[row] * kicks[one.weapons[one.slot]], KICK_MAX)


def _work_on_task(one: Body, rules: Rules, armoury: Armoury) -> bool:
    """Return whether a punch or a throw lands now."""
    task, slot = one.task, one.slot
    if task == body.IDLE:
        one.task_ticks = 0
        return False
    if task != body.CLIMBING:  # The mover counts a climb down.
        one.task_ticks -= 1
    if one.task_ticks:
        return False
    one.task = body.IDLE
    if task == body.RELOADING:
        rounds = min(_magazine(one, armoury) - one.loaded[slot], one.reserve[slot])
        one.loaded[slot] += rounds
        one.reserve[slot] -= rounds
    elif task == body.HEALING:
        _use_supply(one)
        one.health = min(one.health + float(armoury.heals[one.supply]), traits.max_health_of(one))
    elif task == body.THROWING:
        _use_supply(one)
        one.task, one.task_ticks = body.RECOVERING, FOLLOW_THROUGH_TICKS
    elif task == body.WINDING_UP:
        one.supply = body.MEDKIT
        one.task, one.task_ticks = body.RECOVERING, ticks_in(rules.melee.recovery_s)
    return one.task == body.RECOVERING


def _magazine(one: Body, armoury: Armoury) -> int:
    return int(armoury.magazine.item(one.weapons[one.slot]))


def _use_supply(one: Body) -> None:
    one.medkits -= one.supply == body.MEDKIT
    one.bandages -= one.supply == body.BANDAGE
    one.frags -= one.supply == body.FRAG
    one.smokes -= one.supply == body.SMOKE


def _may_start_task(one: Body, command: Command) -> bool:
    if command.slot or command.buttons & _ASKING or one.task == body.HEALING:
        return True
    is_wanted = bool(command.buttons & FIRE) or one.weapons[one.slot] != body.FISTS
    return is_wanted and one.task == body.IDLE and not one.loaded[one.slot]


def _start_task(one: Body, buttons: int, wished: int, rules: Rules, armoury: Armoury) -> None:
    task, slot = one.task, one.slot
    switches = wished > 0 and wished - 1 != slot
    if task == body.THROWING and not switches:
        if buttons & (FRAG if one.supply == body.FRAG else SMOKE):
            one.task_ticks = max(one.task_ticks, 2)  # Held back, to aim.
        return
    if task in body.COMMITTED and task != body.THROWING:
        return  # A punch cannot be cut short, or switching would make punching faster.
    weapon, loaded = one.weapons[slot], one.loaded[slot]
    could_reload = loaded < _magazine(one, armoury) and one.reserve[slot] > 0
    grenade, heal = _grenade_asked(one, buttons), _heal_asked(one, buttons)
    if switches:
        one.slot, one.task, one.task_ticks = wished - 1, body.SWITCHING, SWITCH_TICKS
    elif buttons & MELEE or (buttons & FIRE and weapon == body.FISTS):
        one.task, one.task_ticks = body.WINDING_UP, ticks_in(rules.melee.wind_up_s)
    elif task != body.SWITCHING and grenade != _NO_SUPPLY:
        one.task, one.task_ticks, one.supply = body.THROWING, THROW_TICKS, grenade
    elif task == body.HEALING and buttons & FIRE:
        one.task = body.IDLE
    elif task in (body.IDLE, body.RELOADING) and heal != _NO_SUPPLY:
        one.task, one.task_ticks, one.supply = body.HEALING, armoury.heal_ticks[heal], heal
    elif task == body.IDLE and could_reload and (buttons & RELOAD or loaded == 0):
        one.task, one.task_ticks = body.RELOADING, armoury.reload_ticks.item(weapon)


def _grenade_asked(one: Body, buttons: int) -> int:
    if buttons & FRAG and one.frags:
        return body.FRAG
    return body.SMOKE if buttons & SMOKE and one.smokes else _NO_SUPPLY


def _heal_asked(one: Body, buttons: int) -> int:
    """With no medkit left, its button takes a bandage."""
    if not buttons & (HEAL | BANDAGE) or one.health >= traits.max_health_of(one):
        return _NO_SUPPLY
    if buttons & HEAL and one.medkits:
        return body.MEDKIT
    return body.BANDAGE if one.bandages else _NO_SUPPLY


def _shoot(one: Body, is_held: bool, armoury: Armoury) -> int:
    interval_us = int(armoury.interval_us.item(one.weapons[one.slot])) if is_held else 0
    elapsed_us = _BEAT_US[one.beat]
    shots, wait_us = pull(one.wait_us, elapsed_us, interval_us, is_held, one.firing, ELAPSED_MAX_US)
    one.wait_us, one.firing, one.beat = wait_us, is_held, (one.beat + 1) % 3
    # The shortest interval that the rules allow is over a tick, so a round is always there.
    one.loaded[one.slot] -= shots
    one.shots += shots
    return shots
