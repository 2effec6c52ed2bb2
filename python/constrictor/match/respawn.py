"""Brings the dead back, at points that the kit's spawn rule chooses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Respawn
from constrictor.core.limits import NOBODY
from constrictor.core.ticks import ticks_in
from constrictor.match.state import NEVER, State
from constrictor.shared import body, body_size, smoke
from constrictor.shared.events import Spawned, point
from constrictor_kit import spawns
from constrictor_kit.arrays import Floats
from constrictor_kit.spawns import OCCUPIED_M, Surroundings

PATIENCE_TICKS = ticks_in(2)
"""How long to wait for a spawn point before settling for any standable ground."""
SPAWNS_PER_TICK_MAX = 8
_RETRY_TICKS = 6
_GROUND_SAMPLES = 48
HEAD_AND_BODY_M = (
    body_size.STANDING_HEIGHT_M - body_size.EYES_BELOW_TOP_M,
    body_size.STANDING_HEIGHT_M / 2,
)


class SpawnChoice(NamedTuple):
    position: Floats
    seen: bool


Chooser = Callable[[Floats, Surroundings, Respawn, np.random.Generator], SpawnChoice | None]


def choose_spawn(
    points: Floats, around: Surroundings, rules: Respawn, random: np.random.Generator
) -> SpawnChoice | None:
    """Draw among the farthest hidden points; else take the safest seen one; else return None."""
    best = spawns.shortlist(points, around, rules.enemy_distance_m, rules.choices)
    row = spawns.draw(best, random)
    return None if row is None else SpawnChoice(points[row], best.seen)


def surroundings(state: State, player: int) -> Surroundings:
    everyone = state.present()
    enemies = body.take(state.bodies, everyone[state.teams[everyone] != state.teams[player]])
    return Surroundings(
        smoke.sight(state.world, state.entities.values(), state.now_us),
        enemies["position"].astype(np.float64),
        body.eyes(enemies),
        state.bodies["position"][everyone].astype(np.float64),
        state.zone.at(state.now_us) if state.zone else None,
        state.rules.server.sight_m,
        HEAD_AND_BODY_M,
    )


def spawn_the_due(
    state: State, loadout: Callable[[int], tuple[str, ...]], choose: Chooser = choose_spawn
) -> None:
    if state.spawn_tick.item(state.spawn_tick.argmin()) > state.tick:
        return
    waited = state.tick - state.spawn_tick
    due = (waited >= 0).nonzero()[0]
    if len(due) <= SPAWNS_PER_TICK_MAX:  # Not a queue, so those still waiting found no room.
        due = due[(waited[due] <= 1) | (waited[due] % _RETRY_TICKS == 0)]
    for player in due[np.argsort(-waited[due], kind="stable")][:SPAWNS_PER_TICK_MAX].tolist():
        around, rules = surroundings(state, player), state.rules.respawn
        choice = _choose_ahead(state, around, choose) if state.deaths[player] else None
        choice = choice or choose(state.layout.spawns, around, rules, state.spawn_random)
        if choice is None and waited[player] >= PATIENCE_TICKS:
            choice = _choose_ground(state, around, choose)
        if choice is not None:
            _place(state, player, choice, loadout(player))


def begin_life(state: State, player: int, stance: int, loadout: tuple[str, ...]) -> None:
    life = (int(state.bodies["life"][player]) + 1) % 256
    state.bodies[player] = 0
    one = state.bodies[player]
    one["life"], one["stance"], one["health"] = life, stance, body.HEALTH_MAX
    state.armoury.equip(one, loadout)
    state.spawn_tick[player], state.last_attacker[player] = NEVER, NOBODY


def _choose_ahead(state: State, around: Surroundings, choose: Chooser) -> SpawnChoice | None:
    """Look for a hidden place in the next circle, so that a second life is not spent running."""
    if state.zone is None:
        return None
    around, rules = around._replace(zone=state.zone.target), state.rules.respawn
    choice = choose(state.layout.spawns, around, rules, state.spawn_random)
    if choice is None or choice.seen:
        ground = state.layout.ground.points()
        if len(ground := ground[state.zone.target.contains(ground)]):
            points = ground[state.spawn_random.integers(len(ground), size=_GROUND_SAMPLES)]
            choice = choose(points, around, rules, state.spawn_random)
    return None if choice is None or choice.seen else choice


def _choose_ground(state: State, around: Surroundings, choose: Chooser) -> SpawnChoice | None:
    """Try ground inside the zone, or what is nearest to a zone that has none left."""
    points, random = state.layout.ground.points(), state.spawn_random
    if around.zone:
        distances_m = around.zone.distances(points)
        inside = distances_m < around.zone.radius_m
        if not inside.any():
            around = around._replace(zone=None)
            inside = distances_m <= distances_m.min() + 8 * OCCUPIED_M
        points = points[inside]
    points = points[random.integers(len(points), size=_GROUND_SAMPLES)]
    rules = state.rules.respawn
    crowded = Respawn(rules.delay_s, rules.choices, 0, rules.protection_s)
    return choose(points, around, rules, random) or choose(points, around, crowded, random)


def _place(state: State, player: int, choice: SpawnChoice, loadout: tuple[str, ...]) -> None:
    begin_life(state, player, body.ON_FOOT, loadout)
    one = state.bodies[player]
    one["position"], one["grounded"] = choice.position, True
    state.protected_until[player] = state.tick + ticks_in(state.rules.respawn.protection_s)
    state.events.append(Spawned(player, point(choice.position), choice.seen))
