"""Chooses where the dead return: far from the enemies' centre of mass, and out of their sight."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import UP, Floats, Mask, length
from constrictor.geometry import Circle
from constrictor.limits import NOBODY
from constrictor.match.state import NEVER, State
from constrictor.rules import Respawn
from constrictor.shared import body
from constrictor.shared.events import Spawned, point
from constrictor.ticks import ticks_in
from constrictor.world import World

OCCUPIED_M = 1.5
PATIENCE_TICKS = ticks_in(2)
"""How long to wait for a spawn point before settling for any standable ground."""
SPAWNS_PER_TICK_MAX = 8
_RETRY_TICKS = 6
_GROUND_SAMPLES = 48
_HEAD_AND_BODY = UP * np.array(
    [[figure.STANDING_HEIGHT_M - figure.EYES_BELOW_TOP_M], [figure.STANDING_HEIGHT_M / 2]]
)


class Surroundings(NamedTuple):
    world: World
    enemy_feet: Floats
    enemy_eyes: Floats
    occupied: Floats
    """Everyone's feet, those who spawned earlier in this tick included."""
    zone: Circle | None
    sight_m: float


class Choice(NamedTuple):
    position: Floats
    seen: bool


Chooser = Callable[[Floats, Surroundings, Respawn, np.random.Generator], Choice | None]


def is_seen(position: Floats, around: Surroundings) -> bool:
    """Tell whether any enemy in range has a clear ray to the head or body of someone there."""
    distances_m = length(around.enemy_feet - position)
    nearest_first = np.argsort(distances_m, kind="stable")
    eyes = around.enemy_eyes[nearest_first[distances_m[nearest_first] <= around.sight_m]]
    for first in range(0, len(eyes), 4):  # A few at a time: one clear ray settles it.
        some = eyes[first : first + 4]
        ends = np.tile(position + _HEAD_AND_BODY, (len(some), 1))
        if around.world.are_clear(np.repeat(some, 2, axis=0), ends).any():
            return True
    return False


def usable(points: Floats, around: Surroundings, enemy_distance_m: float) -> Mask:
    free = _nearest_m(points, around.occupied) > OCCUPIED_M
    free &= _nearest_m(points, around.enemy_feet) >= enemy_distance_m
    return free & around.zone.contains(points) if around.zone else free


def choose_spawn(
    points: Floats, around: Surroundings, rules: Respawn, random: np.random.Generator
) -> Choice | None:
    """Draw among the farthest hidden points; else take the safest seen one; else return None."""
    points = points[usable(points, around, rules.enemy_distance_m)]
    if not len(points):
        return None
    if not len(around.enemy_feet):
        return Choice(points[random.integers(len(points))], seen=False)
    centre_of_mass = around.enemy_feet.mean(axis=0)
    hidden = []
    for position in points[np.argsort(-length(points - centre_of_mass), kind="stable")]:
        if not is_seen(position, around):
            hidden.append(position)
            if len(hidden) == rules.choices:
                break
    if hidden:
        return Choice(hidden[random.integers(len(hidden))], seen=False)
    return Choice(points[_nearest_m(points, around.enemy_feet).argmax()], seen=True)


def surroundings(state: State, player: int) -> Surroundings:
    everyone = state.present()
    enemies = body.take(state.bodies, everyone[state.teams[everyone] != state.teams[player]])
    return Surroundings(
        state.world,
        enemies["position"].astype(np.float64),
        body.eyes(enemies),
        state.bodies["position"][everyone].astype(np.float64),
        state.zone.at(state.now_us) if state.zone else None,
        state.rules.server.sight_m,
    )


def spawn_the_due(
    state: State, loadout: Callable[[int], tuple[str, ...]], choose: Chooser = choose_spawn
) -> None:
    waited = state.tick - state.spawn_tick
    due = (waited >= 0).nonzero()[0]
    if not len(due):
        return
    if len(due) <= SPAWNS_PER_TICK_MAX:  # Not a queue, so those still waiting found no room.
        due = due[(waited[due] <= 1) | (waited[due] % _RETRY_TICKS == 0)]
    for player in due[np.argsort(-waited[due], kind="stable")][:SPAWNS_PER_TICK_MAX].tolist():
        around, rules = surroundings(state, player), state.rules.respawn
        choice = choose(state.layout.spawns, around, rules, state.spawn_random)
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


def _choose_ground(state: State, around: Surroundings, choose: Chooser) -> Choice | None:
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


def _place(state: State, player: int, choice: Choice, loadout: tuple[str, ...]) -> None:
    begin_life(state, player, body.ON_FOOT, loadout)
    one = state.bodies[player]
    one["position"], one["grounded"] = choice.position, True
    state.protected_until[player] = state.tick + ticks_in(state.rules.respawn.protection_s)
    state.events.append(Spawned(player, point(choice.position), choice.seen))


def _nearest_m(points: Floats, others: Floats) -> Floats:
    nearest: Floats = length(points[:, None] - others[None]).min(axis=1, initial=np.inf)
    return nearest
