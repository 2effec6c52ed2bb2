"""Judges shots and punches against the others where the attacker saw them."""

import math

import numpy as np

from constrictor.core.arrays import FLAT, unit
from constrictor.core.vectors import Vector, moved
from constrictor.loops import loop
from constrictor.loops.rows import Span
from constrictor.match import impacts
from constrictor.match.state import PendingDamage, State
from constrictor.shared import body, body_size, hitboxes
from constrictor.shared.commands import ahead
from constrictor.shared.events import Shots
from constrictor.shared.spread import Pellets
from constrictor_kit.arrays import UP, Ints, dot, length


def judge_shots(state: State, shooters: Ints, pellets: Pellets, views_us: Ints) -> None:
    """`pellets.rows` indexes `shooters` and `views_us`."""
    rows, starts, directions, weapons = pellets
    armoury, history = state.armoury, state.history
    ends, walls_m = np.empty((len(rows), 3)), np.empty(len(rows))
    _reach(*pellets[1:], armoury.range_m, ends)
    shots = Shots(shooters, np.empty_like(shooters), np.empty((len(shooters), 3)))
    fractions, normals = state.world.cast_rays(starts, ends)
    _stop(*pellets, armoury.range_m, fractions, walls_m, ends, shots.weapons, shots.ends)
    state.events.append(shots)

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


@loop
def _reach(
    starts: Span[Vector],
    directions: Span[Vector],
    weapons: Span[int],
    ranges_m: Span[float],
    ends: Span[Vector],
) -> None:
    for ray in range(len(ends)):
        ends[ray] = moved(starts[ray], directions[ray], ranges_m[weapons[ray]])


@loop
def _stop(
    rows: Span[int],
    starts: Span[Vector],
    directions: Span[Vector],
    weapons: Span[int],
    ranges_m: Span[float],
    fractions: Span[float],
    walls_m: Span[float],
    ends: Span[Vector],
    shot_weapons: Span[int],
    shot_ends: Span[Vector],
) -> None:
    """End each pellet at its wall. A shooter's first stands for the shot."""
    for ray in range(len(ends)):
        walls_m[ray] = fractions[ray] * ranges_m[weapons[ray]]
        ends[ray] = moved(starts[ray], directions[ray], walls_m[ray])
        if ray == 0 or rows[ray] != rows[ray - 1]:
            shot_weapons[rows[ray]], shot_ends[rows[ray]] = weapons[ray], ends[ray]


def tier_factor(state: State, player: int) -> float:
    """Return what the rarity of the weapon in a player's hand multiplies its damage by."""
    tier: int = state.bodies["tiers"].item(player, state.bodies["slot"].item(player))
    return state.armoury.tier_damage[tier]


def judge_punch(state: State, player: int, view_us: int) -> None:
    """Strike the nearest enemy within reach and arc that no wall shields."""
    melee, attacker, history = state.rules.melee, state.bodies[player], state.history
    state.protected_until[player] = 0
    fist, forward = body.chests(attacker), ahead(attacker["yaw"])
    state.events.append(Shots(np.array([player]), np.array([body.FISTS]), (fist + forward)[None]))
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
