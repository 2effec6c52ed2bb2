"""What a Command does with the hands: switch, reload, heal, punch and shoot.

Server and client run this on the same Commands: the client for instant feedback, the server for
the truth. It says what was fired; whom that hits is the server's business alone.
"""

from typing import NamedTuple

import numpy as np

from constrictor.arrays import Ints, Mask, Records
from constrictor.play import body
from constrictor.play.accumulator import pull_trigger
from constrictor.play.armoury import Armoury
from constrictor.play.commands import FIRE, HEAL, MELEE, RELOAD, TURN
from constrictor.rules import Rules
from constrictor.ticks import tick_start_us, ticks_in

SWITCH_TICKS = 18
KICK_MAX = TURN * 12 // 360
_BEAT_US = np.diff(tick_start_us(np.arange(4)))


class Attacks(NamedTuple):
    shots: Ints
    """How many each row fired."""
    punches: Mask
    """Whose wind-up has just ended."""


def use_hands(bodies: Records, commands: Records, rules: Rules, armoury: Armoury) -> Attacks:
    """Run one command for each body, in place. Recoil is left to `recoil`, once shots are aimed."""
    able = (bodies["stance"] == body.ON_FOOT) & ~bodies["swimming"] & (bodies["revive_ticks"] == 0)
    bodies["task"] *= able
    punches = _finish_tasks(bodies, rules, armoury)
    _start_tasks(bodies, commands, able, rules, armoury)
    return Attacks(_shoot(bodies, commands, able, armoury), punches)


def recoil(bodies: Records, shots: Ints, armoury: Armoury) -> None:
    """Let the muzzle settle, and kick it up for each shot."""
    settled = bodies["kick"].astype(np.int64) * 15 // 16
    bodies["kick"] = np.minimum(settled + shots * armoury.kick[body.in_hand(bodies)], KICK_MAX)


def _finish_tasks(bodies: Records, rules: Rules, armoury: Armoury) -> Mask:
    task, ticks = bodies["task"], bodies["task_ticks"]
    busy = task != body.IDLE
    ticks *= busy
    ticks -= busy
    done = busy & (ticks == 0)
    punches: Mask = done & (task == body.WINDING_UP)
    for row in done.nonzero()[0]:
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
            task[row], ticks[row] = body.RECOVERING, ticks_in(rules.melee.recovery_s)
    return punches


def _start_tasks(
    bodies: Records, commands: Records, able: Mask, rules: Rules, armoury: Armoury
) -> None:
    buttons, wished = commands["buttons"], commands["slot"]
    weapon, loaded = body.in_hand(bodies), body.in_hand(bodies, "loaded")
    # Few rows start a task on any one tick, so find those and treat each on its own.
    asking = (wished > 0) | ((buttons & (RELOAD | MELEE | HEAL)) > 0)
    empty = (loaded == 0) & (((buttons & FIRE) > 0) | (weapon != body.FISTS))
    idle = bodies["task"] == body.IDLE
    for row in (able & (asking | (empty & idle) | (bodies["task"] == body.HEALING))).nonzero()[0]:
        _start_task(bodies[row], int(buttons[row]), int(wished[row]), rules, armoury)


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


def _shoot(bodies: Records, commands: Records, able: Mask, armoury: Armoury) -> Ints:
    loaded = body.in_hand(bodies, "loaded")
    held = able & (bodies["task"] == body.IDLE) & (loaded > 0) & ((commands["buttons"] & FIRE) > 0)
    shots, bodies["wait_us"] = pull_trigger(
        bodies["wait_us"],
        _BEAT_US[bodies["beat"]],
        armoury.interval_us[body.in_hand(bodies)],
        held,
        bodies["firing"],
    )
    # The shortest interval that the rules allow is longer than a tick, so a round is always there.
    bodies["loaded"][np.arange(len(bodies)), bodies["slot"]] = loaded - shots
    bodies["shots"] += shots.astype(np.uint16)
    bodies["firing"] = held
    bodies["beat"] = (bodies["beat"] + 1) % len(_BEAT_US)
    return shots
