"""Wounds, knock-downs, revives and deaths.

A tick's blows all land before anyone falls, so two players can kill each other and the order of
their slots never decides a fight.
"""

import numpy as np

from constrictor.arrays import length
from constrictor.match import loot
from constrictor.match.events import Corpse, Damaged, Fell, Revived, point
from constrictor.match.state import NEVER, NOBODY, Blow, State
from constrictor.play import body
from constrictor.play.commands import USE
from constrictor.ticks import TICK_S, ticks_in

CREDIT_TICKS = ticks_in(15)
"""An attacker gets the kill if the victim falls, bleeds, leaves or stays outside within this."""
STEADY_DAMAGE_TICKS = 30
"""The zone and bleeding hurt in pulses: each change of health makes a client replay."""
REVIVE_REACH_M = 2.0
REVIVED_HEALTH = 30.0
_IMPULSE_PER_DAMAGE = 3.0
_IMPULSE_MAX = 220.0


def settle_blows(state: State, *, knock_downs: bool) -> list[Fell]:
    """Apply this tick's blows, and return the deaths."""
    if state.tick % STEADY_DAMAGE_TICKS == 0:
        lost = body.HEALTH_MAX / state.rules.health.bleed_out_s * STEADY_DAMAGE_TICKS * TICK_S
        for player in (state.bodies["stance"] == body.DOWNED).nonzero()[0].tolist():
            if not state.bodies["revive_ticks"][player]:
                state.blows.append(Blow(player, None, "bleeding", lost))
    blows, state.blows = sorted(state.blows, key=lambda blow: blow.amount), []
    heaviest = {blow.player: blow for blow in blows if _land(state, blow)}
    if not heaviest:
        return []
    bodies = state.bodies
    if state.rules.health.refill:
        bodies["health"][list(heaviest)] = body.HEALTH_MAX
    deaths = []
    for player, blow in sorted(heaviest.items()):
        if bodies["health"][player] > 0:
            continue
        if knock_downs and bodies["stance"][player] == body.ON_FOOT and _has_help(state, player):
            bodies["stance"][player], bodies["health"][player] = body.DOWNED, body.HEALTH_MAX
            state.events.append(_fall(state, blow, knocked_down=True))
        else:
            deaths.append(kill(state, blow))
    return deaths


def finish_the_helpless(state: State) -> list[Fell]:
    """Kill the knocked-down who have no teammate left standing."""
    downed = (state.bodies["stance"] == body.DOWNED).nonzero()[0].tolist()
    helpless = [player for player in downed if not _has_help(state, player)]
    return [kill(state, Blow(player, None, "bleeding", 0)) for player in helpless]


def kill_the_fallen(state: State) -> list[Fell]:
    """Kill whoever has dropped off the map."""
    fallen = (state.bodies["position"][:, 1] < state.layout.void_m).nonzero()[0].tolist()
    living = [player for player in fallen if state.bodies["stance"][player] != body.DEAD]
    return [kill(state, Blow(player, None, "fall", 0)) for player in living]


def kill(state: State, blow: Blow) -> Fell:
    player, victim = blow.player, state.bodies[blow.player]
    death = _fall(state, blow, knocked_down=False)
    state.events.append(death)
    if victim["stance"] != body.IN_PLANE:
        push = np.zeros(3) if blow.direction is None else blow.direction
        impulse = point(push * min(blow.amount * _IMPULSE_PER_DAMAGE, _IMPULSE_MAX))
        pose = point(victim["position"]), int(victim["yaw"]), bool(victim["crouched"])
        velocity = point(victim["velocity"])
        state.events.append(Corpse(player, state.tick, *pose, velocity, impulse, blow.headshot))
        loot.drop_everything(state, player)
    victim["stance"], victim["health"], victim["velocity"] = body.DEAD, 0, 0
    state.deaths[player] += 1
    state.spawn_tick[player] = NEVER
    if death.by is not None:
        state.kills[death.by] += 1
    return death


def revive(state: State) -> None:
    """A standing player who holds USE beside a downed teammate raises them, in time."""
    bodies = state.bodies
    downed = (bodies["stance"] == body.DOWNED).nonzero()[0].tolist()
    progress = bodies["revive_ticks"].copy()
    bodies["revive_ticks"] = 0
    for player in downed:
        mates = state.members(state.teams[player])
        helping = (bodies["stance"][mates] == body.ON_FOOT) & ((bodies["buttons"][mates] & USE) > 0)
        helping &= length(bodies["position"][mates] - bodies["position"][player]) <= REVIVE_REACH_M
        for mate in mates[helping & (bodies["revive_ticks"][mates] == 0)].tolist():
            chests = body.chests(bodies[[mate, player]])
            if not state.world.are_clear(chests[:1], chests[1:])[0]:
                continue
            if progress[player] + 1 < ticks_in(state.rules.health.revive_s):
                bodies["revive_ticks"][[mate, player]] = progress[player] + 1
            else:
                bodies["stance"][player], bodies["health"][player] = body.ON_FOOT, REVIVED_HEALTH
                state.events.append(Revived(player, mate))
            break


def _land(state: State, blow: Blow) -> bool:
    player, victim, amount = blow.player, state.bodies[blow.player], blow.amount
    shielded = blow.by is not None and state.tick < state.protected_until[player]
    if victim["stance"] <= body.IN_PLANE or shielded or amount <= 0:
        return False
    if blow.by is not None:
        absorbed = min(float(victim["armour"]), amount * state.rules.health.armour_absorbs)
        victim["armour"] -= absorbed
        amount -= absorbed
        state.damage_dealt[blow.by] += absorbed + min(amount, max(float(victim["health"]), 0))
        state.last_attacker[player], state.last_attacked_tick[player] = blow.by, state.tick
    victim["health"] -= amount
    state.events.append(Damaged(player, blow.by, blow.cause, blow.amount, blow.headshot))
    return True


def _has_help(state: State, player: int) -> bool:
    mates = state.members(state.teams[player])
    stances = state.bodies["stance"][mates]
    standing = (stances != body.DEAD) & (stances != body.DOWNED)
    return bool((standing & (state.bodies["health"][mates] > 0)).any())


def _fall(state: State, blow: Blow, *, knocked_down: bool) -> Fell:
    player, by = blow.player, blow.by
    recent = state.tick - state.last_attacked_tick[player] <= CREDIT_TICKS
    was_down = state.bodies["stance"][player] == body.DOWNED and not knocked_down
    if by is None and state.last_attacker[player] != NOBODY and (recent or was_down):
        by = int(state.last_attacker[player])
    return Fell(player, by, blow.cause, blow.headshot, knocked_down, state.tick)
