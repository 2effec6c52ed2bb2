"""What a shot does where it lands, whichever kind of weapon fired it, and blasts."""

import numpy as np

from constrictor.core.arrays import unit
from constrictor.match.state import PendingDamage, State
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.entities import Entity
from constrictor.shared.events import point
from constrictor.world.queries import RayCaster, nudged
from constrictor_kit.arrays import Floats, length
from constrictor_kit.timed import microseconds

EXPLOSION_SHOWN_S = 0.5
SHORT_M = 0.01
"""A point this far back along a ray is surely on the near side of what the ray met."""
_OFF_THE_WALL_M = 0.1


def damage_at(armoury: Armoury, weapon: int, distance_m: float) -> float:
    """Return a pellet's damage this far from the muzzle, before any headshot or tier."""
    span_m = armoury.full_damage_m[weapon], armoury.range_m[weapon]
    share = np.interp(distance_m, span_m, (1, armoury.far_damage_share[weapon]))
    return float(armoury.damage[weapon] * share)


def off_the_wall(world: RayCaster, place: Floats, way: Floats, normal: Floats) -> Floats:
    """Return where a blast starts, for a shot that has met the map."""
    return nudged(world, place - way * SHORT_M, normal * _OFF_THE_WALL_M)


def blast(
    state: State,
    centre: Floats,
    radius_m: float,
    damage: float,
    by: int | None,
    cause: str,
    spared: int | None = None,
) -> None:
    """Hurt the enemies of `by` whom no wall shields: fully at the centre, and not at the edge.

    `by` takes a share of it too, as they would a fall: from nobody, and through armour.
    """
    shown_until_us = state.now_us + microseconds(EXPLOSION_SHOWN_S)
    state.entities.add(
        Entity(
            "explosion",
            point(centre),
            start_us=state.now_us,
            end_us=shown_until_us,
            radius_m=radius_m,
            display="object",
            audience="in_sight",
        )
    )
    players = state.present()
    if by is not None:
        players = players[(state.teams[players] != state.teams[by]) | (players == by)]
    bodies = body.take(state.bodies, players)
    chests, eyes = body.chests(bodies), body.eyes(bodies)
    shares = 1 - length(chests - centre) / radius_m
    for row in (shares > 0).nonzero()[0].tolist():
        parts, player = np.stack([chests[row], eyes[row]]), players.item(row)
        if player != spared and state.world.are_clear(np.stack([centre, centre]), parts).any():
            amount, way = damage * shares.item(row), unit(chests[row] - centre)
            hit = PendingDamage(player, by, cause, amount, False, way)
            if player == by:
                hit = hit._replace(by=None, amount=amount * state.rules.grenades.own_blast_share)
            state.pending_damage.append(hit)
