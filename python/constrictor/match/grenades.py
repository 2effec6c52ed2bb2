"""Grenades in a match: each bounce is a new state of an entity, and the fuse ends in a bang."""

from collections.abc import Hashable

from constrictor.core.arrays import Records
from constrictor.match.impacts import blast
from constrictor.match.state import Grenade, State
from constrictor.shared import body, grenades, smoke
from constrictor.shared.entities import Entity
from constrictor.shared.events import Exploded, Thrown, point
from constrictor.world.queries import nudged
from constrictor_kit.arrays import UP, Floats
from constrictor_kit.timed import SECOND_US, microseconds

_SMOKE_POPS_S = 0.2
"""After coming to rest, if that is sooner than the fuse."""
_LIFT_M = 0.2
"""A blast starts this far up, so that a kerb or a bump in the ground shields nobody."""
_CLOUD_LIFT_M = 1.0


def throw(state: State, player: int, thrower: Records) -> None:
    rules, is_frag = state.rules.grenades, thrower["supply"] == body.FRAG
    state.protected_until[player] = 0
    fuse_s = rules.fuse_s
    legs = grenades.flight(grenades.throw_of(thrower, rules), fuse_s, state.world)
    if not is_frag and not legs[-1].gravity_m_per_s2:
        fuse_s = min(legs[-1].start_s + _SMOKE_POPS_S, fuse_s)
    item, team = "frag" if is_frag else "smoke", state.teams.item(player)
    ends_us = state.now_us + microseconds(fuse_s)
    grenade = Grenade(player, team, item, state.now_us, ends_us, legs)
    state.grenades[state.entities.add(_entity(grenade))] = grenade
    state.events.append(Thrown(player, item))


def advance(state: State) -> None:
    for key, grenade in list(state.grenades.items()):
        legs, age_s = grenade.legs, (state.now_us - grenade.thrown_us) / SECOND_US
        if state.now_us >= grenade.ends_us:
            fuse_s = (grenade.ends_us - grenade.thrown_us) / SECOND_US
            _go_off(state, key, grenades.end_of(legs, fuse_s))
        elif len(legs) > 1 and age_s >= legs[1].start_s and key in state.entities:
            while len(legs) > 1 and age_s >= legs[1].start_s:
                del legs[0]
            state.entities[key] = _entity(grenade)


def _entity(grenade: Grenade) -> Entity:
    leg = grenade.legs[0]
    return Entity(
        grenades.FRAG_KIND if grenade.item == "frag" else grenades.SMOKE_KIND,
        point(leg.position),
        point(leg.velocity),
        leg.gravity_m_per_s2,
        start_us=grenade.thrown_us + microseconds(leg.start_s),
        end_us=grenade.ends_us,
        radius_m=0.08,
        team=grenade.team,
        display="object",
        audience="in_sight",
    )


def _go_off(state: State, key: Hashable, place: Floats) -> None:
    grenade, rules = state.grenades.pop(key), state.rules.grenades
    state.entities.pop(key, None)
    if state.teams[grenade.owner] != grenade.team:
        return  # Its thrower has left or changed sides, so it is nobody's enemy.
    state.events.append(Exploded(grenade.item, point(place)))
    if grenade.item == "frag":
        centre = nudged(state.world, place, UP * _LIFT_M)
        blast(state, centre, rules.frag_radius_m, rules.frag_damage, grenade.owner, "frag")
        return
    cloud = Entity(
        smoke.KIND,
        point(nudged(state.world, place, UP * _CLOUD_LIFT_M)),
        start_us=state.now_us,
        end_us=state.now_us + microseconds(rules.smoke_s),
        radius_m=rules.smoke_radius_m,
        display="object",
    )
    state.entities.add(cloud)
