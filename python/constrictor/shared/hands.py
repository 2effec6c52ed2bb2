"""What a Command does with the hands: switch, reload, heal, punch and shoot.

Server and client run this on the same Commands: the client for instant feedback, the server for
the truth. It says what was fired; whom that hits is the server's business alone.
"""

from typing import NamedTuple

import numpy as np

from constrictor.arrays import Ints, Mask, Records
from constrictor.rules import Rules
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import FIRE, HEAL, MELEE, RELOAD, TURN
from constrictor.ticks import tick_start_us, ticks_in
from constrictor_kit.accumulator import pull_trigger

SWITCH_TICKS = 18
KICK_MAX = TURN * 12 // 360
_BEAT_US = np.diff(tick_start_us(np.arange(4)))
_NEXT_BEAT = np.array([1, 2, 0], np.uint8)


class Attacks(NamedTuple):
    shots: Ints
    """How many each row fired."""
    punches: Mask
    """Whose wind-up has just ended."""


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
    left = ticks.take(busy) - 1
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
            one["medkits"] -= 1
            one["health"] = min(one["health"] + rules.health.medkit_heals, body.HEALTH_MAX)
        elif finished == body.WINDING_UP:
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
    asking = slots.astype(bool) | (buttons & (RELOAD | MELEE | HEAL)).astype(bool)
    empty = ~grip.is_loaded & ((buttons & FIRE).astype(bool) | grip.weapons.astype(bool))
    healing = bodies["task"] == body.HEALING
    rows = (able & (asking | (empty & grip.is_idle) | healing)).nonzero()[0].tolist()
    for row in rows:
        _start_task(bodies[row], int(buttons[row]), int(slots[row]), rules, armoury)
    return bool(rows)


def _start_task(one: Records, buttons: int, wished: int, rules: Rules, armoury: Armoury) -> None:
    task, slot = int(one["task"]), int(one["slot"])
    if task >= body.WINDING_UP:
        return  # A punch cannot be cut short, or switching would make punching faster.
    weapon, loaded = one["weapons"][slot], one["loaded"][slot]
    could_reload = loaded < armoury.magazine[weapon] and one["reserve"][slot] > 0
    could_heal = one["medkits"] > 0 and one["health"] < body.HEALTH_MAX
    if wished and wished - 1 != slot:
        one["slot"] = wished - 1
        one["task"], one["task_ticks"] = body.SWITCHING, SWITCH_TICKS
    elif buttons & MELEE or (buttons & FIRE and weapon == body.FISTS):
        one["task"], one["task_ticks"] = body.WINDING_UP, ticks_in(rules.melee.wind_up_s)
    elif task == body.HEALING and buttons & FIRE:
        one["task"] = body.IDLE
    elif task in (body.IDLE, body.RELOADING) and buttons & HEAL and could_heal:
        one["task"], one["task_ticks"] = body.HEALING, ticks_in(rules.health.medkit_s)
    elif task == body.IDLE and could_reload and (buttons & RELOAD or loaded == 0):
        one["task"], one["task_ticks"] = body.RELOADING, armoury.reload_ticks[weapon]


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
