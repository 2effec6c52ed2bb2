"""What a Command does with the hands: switch, reload, heal, punch, throw and shoot.

Server and client run this on the same Commands: the client for instant feedback, the server for
the truth. It says what was fired; whom that hits is the server's business alone.
"""

from typing import NamedTuple

import numpy as np

from constrictor.arrays import Ints, Mask, Records
from constrictor.rules import Rules
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import BANDAGE, FIRE, FRAG, HEAL, MELEE, RELOAD, SMOKE, TURN
from constrictor.ticks import tick_start_us, ticks_in
from constrictor_kit.accumulator import pull_trigger

SWITCH_TICKS = 18
THROW_TICKS = 12
"""The least from drawing a grenade to letting it go."""
FOLLOW_THROUGH_TICKS = 24
_THROW_BUTTONS = {body.FRAG: FRAG, body.SMOKE: SMOKE}
_ASKING = RELOAD | MELEE | HEAL | BANDAGE | FRAG | SMOKE
KICK_MAX = TURN * 12 // 360
_BEAT_US = np.diff(tick_start_us(np.arange(4)))
_NEXT_BEAT = np.array([1, 2, 0], np.uint8)


class Attacks(NamedTuple):
    shots: Ints
    """How many each row fired."""
    punches: Mask
    """Whose wind-up has just ended. With a grenade as the body's `supply`, that is a throw."""


class _Grip(NamedTuple):
    """What each row holds."""

    cells: Ints
    weapons: Ints
    is_loaded: Mask
    is_idle: Mask


def use_hands(bodies: Records, commands: Records, rules: Rules, armoury: Armoury) -> Attacks:
    """Run one command for each body, in place. Recoil is left to `recoil`, once shots are aimed."""
    able = (bodies["stance"] == body.ON_FOOT) & ~bodies["swimming"]
    able[bodies["revive_ticks"].nonzero()[0]] = False
    bodies["task"][~able] = body.IDLE
    punches = _finish_tasks(bodies, rules, armoury)
    buttons, grip = commands["buttons"].astype(np.intp), _grip(bodies)
    if _start_tasks(bodies, buttons, commands["slot"], able, grip, rules, armoury):
        grip = _grip(bodies)
    return Attacks(_shoot(bodies, buttons, able, grip, armoury), punches)


def recoil(bodies: Records, shots: Ints, armoury: Armoury) -> None:
    """Let the muzzle settle, and kick it up for each shot."""
    kick = bodies["kick"].astype(np.int64) * 15 >> 4
    if np.count_nonzero(shots):
        kick += shots * armoury.kick.take(body.in_hand(bodies))
    bodies["kick"] = np.minimum(kick, KICK_MAX)


def _grip(bodies: Records) -> _Grip:
    cells = body.held_cells(bodies)
    weapons, loaded = bodies["weapons"].take(cells), bodies["loaded"].take(cells)
    return _Grip(cells, weapons, loaded.astype(bool), ~bodies["task"].astype(bool))


def _finish_tasks(bodies: Records, rules: Rules, armoury: Armoury) -> Mask:
    task, ticks = bodies["task"], bodies["task_ticks"]
    busy = task.nonzero()[0]
    left = ticks.take(busy) - (task.take(busy) != body.CLIMBING)  # The mover counts a climb down.
    ticks[:] = 0
    ticks[busy] = left
    punches = np.zeros(len(bodies), bool)
    for row in busy[left == 0].tolist():
        one, finished = bodies[row], task[row]
        task[row] = body.IDLE
        if finished == body.RELOADING:
            slot = one["slot"]
            room = armoury.magazine[one["weapons"][slot]] - one["loaded"][slot]
            rounds = min(int(room), int(one["reserve"][slot]))
            one["loaded"][slot] += rounds
            one["reserve"][slot] -= rounds
        elif finished == body.HEALING:
            one[body.POUCHES[one["supply"]]] -= 1
            one["health"] = min(one["health"] + armoury.heals[one["supply"]], body.HEALTH_MAX)
        elif finished == body.THROWING:
            one[body.POUCHES[one["supply"]]] -= 1
            punches[row], task[row], ticks[row] = True, body.RECOVERING, FOLLOW_THROUGH_TICKS
        elif finished == body.WINDING_UP:
            one["supply"] = body.MEDKIT
            punches[row] = True
            task[row], ticks[row] = body.RECOVERING, ticks_in(rules.melee.recovery_s)
    return punches


def _start_tasks(
    bodies: Records,
    buttons: Ints,
    slots: Ints,
    able: Mask,
    grip: _Grip,
    rules: Rules,
    armoury: Armoury,
) -> bool:
    """Few rows start a task on any one tick, so find those and treat each on its own."""
    asking = slots.astype(bool) | (buttons & _ASKING).astype(bool)
    empty = ~grip.is_loaded & ((buttons & FIRE).astype(bool) | grip.weapons.astype(bool))
    healing = bodies["task"] == body.HEALING
    rows = (able & (asking | (empty & grip.is_idle) | healing)).nonzero()[0].tolist()
    for row in rows:
        _start_task(bodies[row], int(buttons[row]), int(slots[row]), rules, armoury)
    return bool(rows)


def _start_task(one: Records, buttons: int, wished: int, rules: Rules, armoury: Armoury) -> None:
    task, slot = int(one["task"]), int(one["slot"])
    switches = wished and wished - 1 != slot
    if task == body.THROWING and not switches:
        if buttons & _THROW_BUTTONS[int(one["supply"])]:
            one["task_ticks"] = max(one["task_ticks"], 2)  # Held back, to aim.
        return
    if body.is_committed(task) and task != body.THROWING:
        return  # A punch cannot be cut short, or switching would make punching faster.
    weapon, loaded = one["weapons"][slot], one["loaded"][slot]
    could_reload = loaded < armoury.magazine[weapon] and one["reserve"][slot] > 0
    if switches:
        one["slot"] = wished - 1
        one["task"], one["task_ticks"] = body.SWITCHING, SWITCH_TICKS
    elif buttons & MELEE or (buttons & FIRE and weapon == body.FISTS):
        one["task"], one["task_ticks"] = body.WINDING_UP, ticks_in(rules.melee.wind_up_s)
    elif task != body.SWITCHING and (supply := _grenade_asked(one, buttons)) is not None:
        one["task"], one["task_ticks"], one["supply"] = body.THROWING, THROW_TICKS, supply
    elif task == body.HEALING and buttons & FIRE:
        one["task"] = body.IDLE
    elif task in (body.IDLE, body.RELOADING) and (supply := _heal_asked(one, buttons)) is not None:
        one["task"], one["task_ticks"] = body.HEALING, armoury.heal_ticks[supply]
        one["supply"] = supply
    elif task == body.IDLE and could_reload and (buttons & RELOAD or loaded == 0):
        one["task"], one["task_ticks"] = body.RELOADING, armoury.reload_ticks[weapon]


def _grenade_asked(one: Records, buttons: int) -> int | None:
    asked = (supply for supply, button in _THROW_BUTTONS.items() if buttons & button)
    return next((supply for supply in asked if one[body.POUCHES[supply]]), None)


def _heal_asked(one: Records, buttons: int) -> int | None:
    """With no medkit left, its button takes a bandage."""
    if not buttons & (HEAL | BANDAGE) or one["health"] >= body.HEALTH_MAX:
        return None
    if buttons & HEAL and one["medkits"]:
        return body.MEDKIT
    return body.BANDAGE if one["bandages"] else None


def _shoot(bodies: Records, buttons: Ints, able: Mask, grip: _Grip, armoury: Armoury) -> Ints:
    held = able & grip.is_idle & grip.is_loaded & (buttons & FIRE).astype(bool)
    beat = bodies["beat"].astype(np.intp)
    shots, bodies["wait_us"] = pull_trigger(
        bodies["wait_us"].astype(np.int64),
        _BEAT_US.take(beat),
        armoury.interval_us.take(grip.weapons),
        held,
        bodies["firing"],
    )
    bodies["firing"], bodies["beat"] = held, _NEXT_BEAT.take(beat)
    if np.count_nonzero(shots):
        # The shortest interval that the rules allow is over a tick, so a round is always there.
        fired, loaded = shots.astype(np.uint16), bodies["loaded"].copy()
        loaded.put(grip.cells, loaded.take(grip.cells) - fired)
        bodies["loaded"], bodies["shots"] = loaded, bodies["shots"].copy() + fired
    return shots
