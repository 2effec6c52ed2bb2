"""Wounds, knock-downs, revives and deaths.

A tick's hits all land before anyone falls, so two players can kill each other and the order of
their slots never decides a fight.
"""

import math

import numpy as np

from constrictor.core.limits import NOBODY
from constrictor.core.ticks import TICK_S, ticks_in
from constrictor.match import loot
from constrictor.match.state import NEVER, PendingDamage, State
from constrictor.shared import body
from constrictor.shared.body_size import REVIVE_REACH_M
from constrictor.shared.commands import USE
from constrictor.shared.events import Casualty, Corpse, Damaged, Recap, Revived, located, point
from constrictor_kit.arrays import length

CREDIT_TICKS = ticks_in(15)
"""An attacker gets the kill if the victim falls, bleeds, leaves or stays outside within this."""
STEADY_DAMAGE_TICKS = 30
"""Bleeding hurts in pulses, as the zone does: each change of health makes a client replay."""
REVIVED_PERCENT = 30
_IMPULSE_PER_DAMAGE = 3.0
_IMPULSE_MAX = 220.0


def bleed(state: State) -> None:
    if state.tick % STEADY_DAMAGE_TICKS == 0:
        bleed_out_s = state.rules.health.bleed_out_s
        for player in body.in_stance(state.bodies, body.DOWNED):
            if not state.bodies["revive_ticks"][player]:
                lost = state.traits[player].max_health / bleed_out_s * STEADY_DAMAGE_TICKS * TICK_S
                state.pending_damage.append(PendingDamage(player, None, "bleeding", lost))


def apply_hits(state: State, hits: list[PendingDamage], knock_downs: bool) -> list[Casualty]:
    """Apply this tick's hits, and return the deaths."""
    hits = sorted(hits, key=lambda damage: damage.amount)
    heaviest = {damage.player: damage for damage in hits if _apply(state, damage)}
    if not heaviest:
        return []
    bodies = state.bodies
    if state.rules.health.refill:
        bodies["health"][list(heaviest)] = [state.traits[hit].max_health for hit in heaviest]
    deaths = []
    for player, damage in sorted(heaviest.items()):
        if bodies["health"][player] > 0:
            continue
        if knock_downs and bodies["stance"][player] == body.ON_FOOT and _has_help(state, player):
            bodies["stance"][player] = body.DOWNED
            bodies["health"][player] = state.traits[player].max_health
            fall = _casualty(state, damage, knocked_down=True)
            state.events += [_recap(state, damage), *located(fall, bodies)]
        else:
            deaths.append(kill(state, damage))
    return deaths


def finish_the_helpless(state: State) -> list[Casualty]:
    """Kill the knocked-down who have no teammate left standing."""
    helpless = [
        player
        for player in body.in_stance(state.bodies, body.DOWNED)
        if not _has_help(state, player)
    ]
    return [kill(state, PendingDamage(player, None, "bleeding", 0)) for player in helpless]


def kill_the_fallen(state: State) -> list[Casualty]:
    """Kill whoever has dropped off the map."""
    fallen = (state.bodies["position"][:, 1] < state.layout.void_m).nonzero()[0].tolist()
    living = [player for player in fallen if state.bodies["stance"][player] != body.DEAD]
    return [kill(state, PendingDamage(player, None, "fall", 0)) for player in living]


def kill(state: State, damage: PendingDamage) -> Casualty:
    player, victim = damage.player, state.bodies[damage.player]
    death = _casualty(state, damage, knocked_down=False)
    state.events += [_recap(state, damage), *located(death, state.bodies)]
    if victim["stance"] != body.IN_PLANE:
        push = np.zeros(3) if damage.direction is None else damage.direction
        impulse = point(push * min(damage.amount * _IMPULSE_PER_DAMAGE, _IMPULSE_MAX))
        pose = point(victim["position"]), int(victim["yaw"]), bool(victim["crouched"])
        velocity = point(victim["velocity"])
        state.events.append(Corpse(player, state.tick, *pose, velocity, impulse, damage.headshot))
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
    downed = [
        (player, bodies["revive_ticks"].item(player))
        for player in body.in_stance(bodies, body.DOWNED)
    ]
    bodies["revive_ticks"] = 0
    for player, progress in downed:
        mates = state.members(state.teams[player])
        helping = (bodies["stance"][mates] == body.ON_FOOT) & ((bodies["buttons"][mates] & USE) > 0)
        helping &= length(bodies["position"][mates] - bodies["position"][player]) <= REVIVE_REACH_M
        for mate in mates[helping & (bodies["revive_ticks"][mates] == 0)].tolist():
            chests = body.chests(bodies[[mate, player]])
            if not state.world.are_clear(chests[:1], chests[1:])[0]:
                continue
            if progress + 1 < ticks_in(state.rules.health.revive_s):
                bodies["revive_ticks"][[mate, player]] = progress + 1
            else:
                bodies["stance"][player] = body.ON_FOOT
                bodies["health"][player] = state.traits[player].max_health * REVIVED_PERCENT / 100
                state.events.append(Revived(player, mate))
            break


def _apply(state: State, damage: PendingDamage) -> bool:
    player, victim, amount = damage.player, state.bodies[damage.player], damage.amount
    shielded = damage.by is not None and state.tick < state.protected_until[player]
    if not body.is_present(victim) or shielded or amount <= 0:
        return False
    absorbed = 0.0
    if damage.by is not None:
        absorbed = min(float(victim["armour"]), amount * state.rules.health.armour_absorbs)
        victim["armour"] -= absorbed
        amount -= absorbed
        state.damage_dealt[damage.by] += absorbed + min(amount, max(float(victim["health"]), 0))
        state.last_attacker[player], state.last_attacked_tick[player] = damage.by, state.tick
    victim["health"] -= amount
    if broke := absorbed > 0 and not victim["armour"]:
        victim["armour_tier"] = 0
    hit = damage.by, damage.cause, damage.amount, damage.headshot
    state.events += located(Damaged(player, *hit, broke_armour=broke), state.bodies)
    return True


def _has_help(state: State, player: int) -> bool:
    mates = state.members(state.teams[player])
    stances = state.bodies["stance"][mates]
    standing = (stances != body.DEAD) & (stances != body.DOWNED)
    return bool((standing & (state.bodies["health"][mates] > 0)).any())


def _casualty(state: State, damage: PendingDamage, *, knocked_down: bool) -> Casualty:
    player, by = damage.player, damage.by
    recent = state.tick - state.last_attacked_tick[player] <= CREDIT_TICKS
    was_down = state.bodies["stance"][player] == body.DOWNED and not knocked_down
    if by is None and state.last_attacker[player] != NOBODY and (recent or was_down):
        by = int(state.last_attacker[player])
    return Casualty(player, by, damage.cause, damage.headshot, knocked_down, state.tick)


def _recap(state: State, damage: PendingDamage) -> Recap:
    player, dealt = damage.player, round(state.damage_dealt.item(damage.player))
    if damage.by is None:
        return Recap(player, dealt)
    attacker, names = state.bodies[damage.by], state.armoury.item_names
    carried = zip(attacker["weapons"].tolist(), attacker["tiers"].tolist(), strict=True)
    tier = max((tier for weapon, tier in carried if names[weapon] == damage.cause), default=0)
    distance_m = round(float(length(attacker["position"] - state.bodies["position"][player])), 1)
    is_up = attacker["stance"] != body.DOWNED
    left = (max(math.ceil(attacker[field]), 0) * bool(is_up) for field in ("health", "armour"))
    return Recap(player, dealt, damage.by, damage.cause[:24], tier, distance_m, *left)
