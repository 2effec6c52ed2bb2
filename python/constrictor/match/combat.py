"""Judges shots and punches against the others where the attacker saw them."""

import math

import numpy as np

from constrictor import figure
from constrictor.arrays import FLAT, UP, Ints, dot, length, unit
from constrictor.match import hitboxes
from constrictor.match.events import Shots
from constrictor.match.state import Blow, State
from constrictor.play import body
from constrictor.play.commands import ahead
from constrictor.play.spread import Pellets


def judge_shots(state: State, shooters: Ints, pellets: Pellets, views_us: Ints) -> None:
    """`pellets.rows` indexes `shooters` and `views_us`."""
    armoury, weapons, directions = state.armoury, pellets.weapons, pellets.directions
    state.protected_until[shooters] = 0
    ranges_m = armoury.range_m[weapons]
    far_ends = pellets.starts + directions * ranges_m[:, None]
    walls_m = state.world.cast_rays(pellets.starts, far_ends).fraction * ranges_m
    firsts = np.searchsorted(pellets.rows, np.arange(len(shooters)))
    ends = pellets.starts + directions * walls_m[:, None]
    state.events.append(Shots(shooters, weapons[firsts], ends[firsts]))

    players, owners = state.present(), shooters[pellets.rows]
    targets = _enemies_as_seen(state, owners, views_us[pellets.rows], players)
    strikes = hitboxes.strike(pellets.starts, directions, targets)
    totals: dict[tuple[int, int], Blow] = {}  # A shotgun's pellets make one blow.
    for ray in (strikes.distance_m < walls_m).nonzero()[0]:
        weapon, headshot = weapons[ray], bool(strikes.headshot[ray])
        span_m = (armoury.full_damage_m[weapon], armoury.range_m[weapon])
        share = np.interp(strikes.distance_m[ray], span_m, (1, armoury.far_damage_share[weapon]))
        amount = armoury.damage[weapon] * share * (armoury.headshot_factor[weapon] ** headshot)
        pair = int(players[strikes.column[ray]]), int(owners[ray])
        if earlier := totals.get(pair):
            amount, headshot = amount + earlier.amount, headshot or earlier.headshot
        cause = armoury.cause_names[weapon]
        totals[pair] = Blow(*pair, cause, float(amount), headshot, directions[ray])
    state.blows.extend(totals.values())


def judge_punch(state: State, player: int, view_us: int) -> None:
    """Strike the nearest enemy within reach and arc that no wall shields."""
    melee, attacker, players = state.rules.melee, state.bodies[player], state.present()
    state.protected_until[player] = 0
    fist, forward = body.chests(attacker), ahead(attacker["yaw"])
    state.events.append(Shots(np.array([player]), np.array([body.FISTS]), (fist + forward)[None]))
    targets = _enemies_as_seen(state, np.array([player]), np.array([view_us]), players)
    offsets = targets.feet[0] + UP * (targets.heights_m[0, :, None] * 0.6) - fist
    distances_m, level = length(offsets), offsets * FLAT
    in_arc = dot(unit(level), forward) >= math.cos(math.radians(melee.arc_deg / 2))
    in_arc |= length(level) < figure.RADIUS_M
    reached = (targets.valid[0] & in_arc & (distances_m <= melee.reach_m)).nonzero()[0]
    for row in reached[np.argsort(distances_m[reached], kind="stable")]:
        if state.world.are_clear(fist[None], (fist + offsets[row])[None])[0]:
            state.blows.append(
                Blow(int(players[row]), player, "melee", melee.damage, False, forward)
            )
            return


def _enemies_as_seen(
    state: State, attackers: Ints, views_us: Ints, players: Ints
) -> hitboxes.Targets:
    targets = state.history.rewind(state.tick, views_us, players)
    hostile = state.teams[attackers, None] != state.teams[players]
    return targets._replace(valid=targets.valid & hostile)
