"""Judges shots and punches against the others where the attacker saw them."""

import math

import numpy as np

from constrictor.core.arrays import FLAT, unit
from constrictor.match import impacts
from constrictor.match.state import PendingDamage, State
from constrictor.shared import body, body_size, hitboxes
from constrictor.shared.commands import ahead
from constrictor.shared.events import Shots, located
from constrictor.shared.spread import Pellets
from constrictor_kit.arrays import UP, Ints, dot, length


def judge_shots(state: State, shooters: Ints, pellets: Pellets, views_us: Ints) -> None:
    """`pellets.rows` indexes `shooters` and `views_us`."""
    rows, starts, directions, weapons = pellets
    armoury, history = state.armoury, state.history
    ranges_m = armoury.range_m.take(weapons)
    fractions, normals = state.world.cast_rays(starts, starts + directions * ranges_m[:, None])
    walls_m = fractions * ranges_m
    ends = starts + directions * walls_m[:, None]
    firsts = rows.searchsorted(np.arange(len(shooters)))  # A first pellet stands for its shot.
    shots = Shots(shooters, weapons.take(firsts), ends.take(firsts, axis=0))
    state.events += located(shots, state.bodies)

    owners, views = shooters.take(rows).tolist(), list(map(history.moment, views_us.tolist()))
    moments = [views[row] for row in rows.tolist()]
    struck: dict[int, tuple[float, bool, int]] = {}
    for ray, player in history.near(starts, ends, moments):
        hostile = state.teams.item(player) != state.teams.item(owners[ray])
        if hostile and (pose := history.pose(player, moments[ray])):
            line = starts[ray].tolist(), directions[ray].tolist()
            distance_m, headshot = hitboxes.strike_one(*line, *pose)
            if distance_m < (struck[ray][0] if ray in struck else walls_m[ray]):
                struck[ray] = distance_m, headshot, player

    totals: dict[tuple[int, int], PendingDamage] = {}  # A shotgun's pellets make one hit.
    for ray, (distance_m, headshot, player) in struck.items():
        weapon, pair = weapons[ray], (player, owners[ray])
        amount = impacts.damage_at(armoury, weapon, distance_m) * tier_factor(state, owners[ray])
        amount *= armoury.headshot_factor[weapon] ** headshot
        if earlier := totals.get(pair):
            amount, headshot = amount + earlier.amount, headshot or earlier.headshot
        cause = armoury.cause_names[weapon]
        totals[pair] = PendingDamage(*pair, cause, float(amount), headshot, directions[ray])
    state.pending_damage.extend(totals.values())

    for ray in armoury.blast_radius_m.take(weapons).nonzero()[0].tolist():
        if ray in struck or fractions[ray] < 1:
            distance_m, _, victim = struck.get(ray, (walls_m[ray], False, None))
            place, weapon = starts[ray] + directions[ray] * distance_m, weapons[ray]
            if victim is None:
                place = impacts.off_the_wall(state.world, place, directions[ray], normals[ray])
            damage = impacts.damage_at(armoury, weapon, distance_m)
            damage *= tier_factor(state, owners[ray])
            radius_m, cause = armoury.blast_radius_m.item(weapon), armoury.cause_names[weapon]
            impacts.blast(state, place, radius_m, damage, owners[ray], cause, spared=victim)


def tier_factor(state: State, player: int) -> float:
    """Return what the rarity of the weapon in a player's hand multiplies its damage by."""
    tier: int = state.bodies["tiers"].item(player, state.bodies["slot"].item(player))
    return state.armoury.tier_damage[tier]


def judge_punch(state: State, player: int, view_us: int) -> None:
    """Strike the nearest enemy within reach and arc that no wall shields."""
    melee, attacker, history = state.rules.melee, state.bodies[player], state.history
    state.protected_until[player] = 0
    fist, forward = body.chests(attacker), ahead(attacker["yaw"])
    punch = Shots(np.array([player]), np.array([body.FISTS]), (fist + forward)[None])
    state.events += located(punch, state.bodies)
    moment, reached = history.moment(view_us), []
    for other in history.around(fist, melee.reach_m, moment):
        if state.teams[other] != state.teams[player] and (pose := history.pose(other, moment)):
            offset = pose[0] + UP * (pose[1] * 0.6) - fist
            level, distance_m = offset * FLAT, float(length(offset))
            in_arc = dot(unit(level), forward) >= math.cos(math.radians(melee.arc_deg / 2))
            if distance_m <= melee.reach_m and (in_arc or length(level) < body_size.RADIUS_M):
                reached.append((distance_m, other, offset))
    for _, other, offset in sorted(reached):
        if state.world.are_clear(fist[None], (fist + offset)[None])[0]:
            state.pending_damage.append(
                PendingDamage(other, player, "melee", melee.damage, False, forward)
            )
            return
