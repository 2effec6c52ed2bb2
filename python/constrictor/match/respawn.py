"""Brings the dead back, at points that the kit's spawn rule chooses."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from constrictor.core.limits import NOBODY
from constrictor.core.ticks import ticks_in
from constrictor.match.state import NEVER, State
from constrictor.shared import body, smoke
from constrictor.shared.events import Spawned, point
from constrictor_kit.arrays import Floats
from constrictor_kit.spawns import OCCUPIED_M, Sight, SpawnChoice, SpawnRule, Surroundings

PATIENCE_TICKS = ticks_in(2)
"""How long to wait for a spawn point before settling for any standable ground."""
SPAWNS_PER_TICK_MAX = 8
_RETRY_TICKS = 6
_GROUND_SAMPLES = 48


class MatchRespawner(Protocol):
    """What chooses one match's spawn points. In the game it is the Respawner node."""

    def cover(self) -> Sight: ...
    def choose(
        self, points: Floats, around: Surroundings, random: np.random.Generator
    ) -> SpawnChoice | None: ...
    def note_spawn(self, choice: SpawnChoice) -> None:
        """Learn that a player has appeared there. One spawn can take several choices."""


class PureRespawner(SpawnRule):
    def __init__(self, state: State) -> None:
        self._world, sight_m, rules = state.world, state.rules.server.sight_m, state.rules.respawn
        heights_m = rules.eye_height_m, rules.body_height_m
        super().__init__(sight_m, rules.enemy_distance_m, rules.choices, *heights_m)

    def cover(self) -> Sight:
        return self._world

    def note_spawn(self, choice: SpawnChoice) -> None:
        """Nobody listens."""


def surroundings(state: State, player: int, cover: Sight) -> Surroundings:
    everyone = state.present()
    enemies = body.take(state.bodies, everyone[state.teams[everyone] != state.teams[player]])
    clouds = smoke.clouds_of(state.world, state.entities.values(), state.now_us)
    return Surroundings(
        smoke.Obscured(cover, clouds) if clouds else cover,
        enemies["position"].astype(np.float64),
        body.eyes(enemies),
        state.bodies["position"][everyone].astype(np.float64),
        state.zone.at(state.now_us) if state.zone else None,
    )


def spawn_the_due(
    state: State, loadout: Callable[[int], tuple[str, ...]], respawner: MatchRespawner
) -> None:
    if state.spawn_tick.item(state.spawn_tick.argmin()) > state.tick:
        return
    waited = state.tick - state.spawn_tick
    due = (waited >= 0).nonzero()[0]
    if len(due) <= SPAWNS_PER_TICK_MAX:  # Not a queue, so those still waiting found no room.
        due = due[(waited[due] <= 1) | (waited[due] % _RETRY_TICKS == 0)]
    for player in due[np.argsort(-waited[due], kind="stable")][:SPAWNS_PER_TICK_MAX].tolist():
        around = surroundings(state, player, respawner.cover())
        choice = _choose_ahead(state, around, respawner) if state.deaths[player] else None
        choice = choice or respawner.choose(state.layout.spawns, around, state.spawn_random)
        if choice is None and waited[player] >= PATIENCE_TICKS:
            choice = _choose_ground(state, around, respawner)
        if choice is not None:
            _place(state, player, choice, loadout(player))
            respawner.note_spawn(choice)


def begin_life(state: State, player: int, stance: int, loadout: tuple[str, ...]) -> None:
    life = (int(state.bodies["life"][player]) + 1) % 256
    state.bodies[player] = 0
    one = state.bodies[player]
    one["life"], one["stance"] = life, stance
    state.traits.embody(state.bodies, player)
    state.armoury.equip(one, loadout)
    state.spawn_tick[player], state.last_attacker[player] = NEVER, NOBODY


def _choose_ahead(
    state: State, around: Surroundings, respawner: MatchRespawner
) -> SpawnChoice | None:
    """Look for a hidden place in the next circle, so that a second life is not spent running."""
    if state.zone is None:
        return None
    around = around._replace(zone=state.zone.target)
    choice = respawner.choose(state.layout.spawns, around, state.spawn_random)
    if choice is None or choice.seen:
        ground = state.layout.ground.points()
        if len(ground := ground[state.zone.target.contains(ground)]):
            points = ground[state.spawn_random.integers(len(ground), size=_GROUND_SAMPLES)]
            choice = respawner.choose(points, around, state.spawn_random)
    return None if choice is None or choice.seen else choice


def _choose_ground(
    state: State, around: Surroundings, respawner: MatchRespawner
) -> SpawnChoice | None:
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
    choice = respawner.choose(points, around, random)
    return choice or respawner.choose(points, around._replace(is_crowded=True), random)


def _place(state: State, player: int, choice: SpawnChoice, loadout: tuple[str, ...]) -> None:
    begin_life(state, player, body.ON_FOOT, loadout)
    one = state.bodies[player]
    one["position"], one["grounded"] = choice.position, True
    state.protected_until[player] = state.tick + ticks_in(state.rules.respawn.protection_s)
    state.events.append(Spawned(player, state.team_of(player), point(choice.position), choice.seen))
