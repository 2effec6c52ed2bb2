"""Shots that take time to arrive.

A projectile is an entity, sent once. It meets players where they are now: it can be seen coming
and dodged, so there is nothing to rewind.
"""

import math

import numpy as np

from constrictor.core.arrays import unit
from constrictor.core.ticks import tick_start_us
from constrictor.match import impacts
from constrictor.match.combat import tier_factor
from constrictor.match.state import PendingDamage, Projectile, State
from constrictor.shared import hitboxes
from constrictor.shared.entities import Entity
from constrictor.shared.events import Shots, located, point
from constrictor.shared.spread import Pellets
from constrictor_kit.arrays import Floats, Ints, length
from constrictor_kit.timed import Point, microseconds


def launch(state: State, shooters: Ints, pellets: Pellets, views_us: Ints) -> None:
    rows, starts, directions, weapons = pellets
    firsts = rows.searchsorted(np.arange(len(shooters)))
    shots = Shots(shooters, weapons[firsts], (starts + directions)[firsts])
    state.events += located(shots, state.bodies)
    for owner, start, way, number in zip(
        shooters[rows].tolist(), starts, directions, weapons.tolist(), strict=True
    ):
        name = state.armoury.item_names[number]
        weapon = state.rules.weapons[name]
        entity = Entity(
            "projectile",
            point(start),
            point(way * weapon.speed_m_per_s),
            weapon.gravity_m_per_s2,
            start_us=state.now_us,
            end_us=state.now_us + microseconds(weapon.range_m / weapon.speed_m_per_s),
            label=name,
            radius_m=0.12,
            team=state.teams.item(owner),
            display="object",
            audience="in_sight",
        )
        state.projectiles[state.entities.add(entity)] = Projectile(
            owner, name, tier_factor(state, owner)
        )


def advance(state: State) -> None:
    """Move each over this tick's stretch of its path, and land those that meet something."""
    for key, shot in list(state.projectiles.items()):
        if key not in state.entities or state.teams[shot.owner] != state.entities[key].team:
            del state.projectiles[key]  # One whose owner has left or changed sides is nobody's.
            state.entities.pop(key, None)
    if not state.projectiles:
        return
    entities = [state.entities[key] for key in state.projectiles]
    starts = np.array([entity.at(state.now_us) for entity in entities])
    next_us = tick_start_us(state.tick + 1)
    ends = np.array([entity.at(min(next_us, entity.end_us or next_us)) for entity in entities])
    ways = unit(ends - starts)
    starts -= ways * impacts.SHORT_M  # Or a wall just where two stretches meet might stop neither.
    walls = state.world.cast_rays(starts, ends)
    walls_m = walls.fraction * length(ends - starts)
    moment = state.history.moment(state.now_us)
    struck: dict[int, tuple[float, bool, int]] = {}
    for row, player in state.history.near(starts, ends, [moment] * len(starts)):
        if state.teams[player] != entities[row].team and (
            pose := state.history.pose(player, moment)
        ):
            hit = hitboxes.strike_one(starts[row].tolist(), ways[row].tolist(), *pose)
            if hit[0] <= (struck[row][0] if row in struck else walls_m[row]):
                struck[row] = *hit, player
    for row, (key, shot) in enumerate(list(state.projectiles.items())):
        if row in struck or walls.fraction[row] < 1:
            distance_m, headshot, victim = struck.get(row, (walls_m[row], False, None))
            place = starts[row] + ways[row] * distance_m
            if victim is None:
                place = impacts.off_the_wall(state.world, place, ways[row], walls.normal[row])
            state.entities.pop(key, None)
            _land(state, shot, entities[row].position, place, ways[row], victim, headshot)


def _land(
    state: State,
    shot: Projectile,
    muzzle: Point,
    place: Floats,
    way: Floats,
    victim: int | None,
    headshot: bool,
) -> None:
    owner, name, factor = shot
    weapon, number = state.rules.weapons[name], state.armoury.item_names.index(name)
    damage = impacts.damage_at(state.armoury, number, math.dist(muzzle, place)) * factor
    if victim is not None:
        amount = damage * weapon.headshot_factor**headshot
        state.pending_damage.append(PendingDamage(victim, owner, name, amount, headshot, way))
    if weapon.blast_radius_m:
        impacts.blast(state, place, weapon.blast_radius_m, damage, owner, name, spared=victim)
