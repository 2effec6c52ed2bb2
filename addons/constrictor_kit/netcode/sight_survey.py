"""Decides for all the SightFilters of one Replication together, before each snapshot."""

from collections import defaultdict
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from addons.constrictor_kit.netcode.replication import Replication
from addons.constrictor_kit.network import reachable_peers
from addons.constrictor_kit.rays import places_of
from constrictor_kit.arrays import Floats
from constrictor_kit.sight import SURVEY_S, SightTable, Silhouettes, Viewers
from constrictor_kit.timed import SECOND_US
from godot import (
    CharacterBody3D,
    CollisionObject3D,
    Engine,
    Node,
    Node3D,
    ProjectSettings,
    RayCast3D,
    Viewport,
    batch,
    exposed,
)

AnyFilter: TypeAlias = Any
"""A SightFilter, whose module imports this one."""
RAYS_PER_TICK = 1000
"""Unless the project has the setting `constrictor_kit/sight_rays_per_tick`."""
_NAME = "SightSurvey"
_SURVEY_US = SURVEY_S * SECOND_US


class _Avatar(NamedTuple):
    peer: int
    body: Node3D
    life: int


class _Scope:
    """What the filters of one viewport and one collision mask share."""

    def __init__(self, viewport: Viewport, mask: int) -> None:
        self.ray, self.table = RayCast3D(), SightTable(self._trace)
        self.ray.enabled, self.ray.top_level, self.ray.collision_mask = False, True, mask
        viewport.add_child(self.ray, False, Node.INTERNAL_MODE_BACK)

    def _trace(self, starts: Floats, ends: Floats) -> Floats:
        return batch.measure_rays(self.ray, starts, ends)[1]


@exposed
class SightSurvey(Node):
    replication: Replication

    def __init__(self) -> None:
        self.filters: dict[Node3D, AnyFilter] = {}
        """By their parents."""
        self._scopes: dict[tuple[Viewport, int], _Scope] = {}
        self._see_through: set[CollisionObject3D] = set()
        self._is_aimed = False
        self._lives: list[tuple[AnyFilter, int]] = []
        self._tick = Engine.get_physics_frames() - 1
        setting = "constrictor_kit/sight_rays_per_tick"
        self.rays_per_tick: int = ProjectSettings.get_setting(setting, RAYS_PER_TICK)

    def see_through(self, collider: CollisionObject3D) -> None:
        """It blocks no sight until it leaves the tree."""
        if collider not in (colliders := self._see_through):
            colliders.add(collider)
            collider.tree_exiting.connect(
                lambda: colliders.discard(collider), Node.CONNECT_ONE_SHOT
            )
            self._is_aimed = False

    def _ready(self) -> None:
        self.replication.snapshot_due.connect(self._survey)
        self.get_tree().node_added.connect(self._notice)
        for node in self.get_tree().root.find_children("*", "CharacterBody3D", True, False):
            self._notice(node)

    def _notice(self, node: Node) -> None:
        if isinstance(node, CharacterBody3D):
            self.see_through(node)

    def _survey(self) -> None:
        """Some snapshots are skipped, unless rays ran out, or after a spawn or a teleport."""
        time, lives = self.replication.time, [(each, each.life) for each in self.filters.values()]
        ticks = time.tick - self._tick
        is_due = (ticks + time.ticks_per_packet / 2) * time.tick_us > _SURVEY_US
        is_behind = any(scope.table.is_behind for scope in self._scopes.values())
        if not (is_due or is_behind or lives != self._lives):
            return
        self._lives, self._tick = lives, time.tick
        groups: dict[tuple[Viewport, int], list[AnyFilter]] = defaultdict(list)
        for each in self.filters.values():
            if each.enabled:
                groups[each.get_viewport(), each.collision_mask].append(each)
            else:
                each.address(None)
        for key in self._scopes.keys() - groups.keys():
            if ray := self._scopes.pop(key).ray:
                ray.queue_free()
        for key in groups.keys() - self._scopes.keys():
            self._scopes[key], self._is_aimed = _Scope(*key), False
        if not self._is_aimed:
            self._aim()
        avatars, total = self._avatars(), sum(map(len, groups.values()))
        step_s = ticks * time.tick_us / SECOND_US
        for key, filters in groups.items():
            rays = self.rays_per_tick * time.ticks_per_packet * len(filters) // total
            self._decide(self._scopes[key].table, avatars, filters, step_s, rays)

    def _aim(self) -> None:
        self._is_aimed = True
        for scope in self._scopes.values():
            scope.ray.clear_exceptions()
            for collider in self._see_through:
                scope.ray.add_exception(collider)

    def _avatars(self) -> list[_Avatar]:
        found = {
            each.parent: _Avatar(each.peer, each.parent, each.synced.trail.life)
            for each in self.replication.registry.simulations.values()
            if isinstance(each.parent, Node3D)
        }
        for body in self.filters.keys() - found.keys():
            found[body] = _Avatar(
                self.filters[body].get_input_peer(), body, self.filters[body].life
            )
        peers = set(reachable_peers(self))
        return [avatar for avatar in found.values() if avatar.peer in peers]

    def _decide(
        self,
        table: SightTable,
        avatars: list[_Avatar],
        filters: list[AnyFilter],
        step_s: float,
        rays: int,
    ) -> None:
        replication, peers = self.replication, [avatar.peer for avatar in avatars]
        tallest = max(filters, key=lambda each: each.eye_height_m)
        eye_filters = (self.filters.get(avatar.body, tallest) for avatar in avatars)
        traits = [(each.eye_height_m, each.speed_m_per_s, each.jump_m) for each in eye_filters]
        eyes_m, speeds, jumps_m = np.array(traits, float).reshape(-1, 3).T
        sizes = [(each.top_m, each.bottom_m, each.radius_m, each.range_m) for each in filters]
        tops_m, bottoms_m, radii_m, ranges_m = np.array(sizes, float).T
        eyes = places_of([avatar.body for avatar in avatars])
        tops = places_of([each.body for each in filters])
        eyes[:, 1] += eyes_m
        tops[:, 1] += tops_m
        trips_s = np.array([replication.round_trip(peer) for peer in peers], float)
        keys = [(each, each.life) for each in filters]
        exempt = [each.exempt_peers() for each in filters]
        shown = table.update(
            Viewers(avatars, eyes, speeds, jumps_m, trips_s),
            Silhouettes(keys, tops, tops_m - bottoms_m, radii_m, ranges_m),
            np.array([[peer not in given for peer in peers] for given in exempt], bool).T,
            step_s,
            rays,
        )
        for each, given, column in zip(filters, exempt, shown.T.tolist(), strict=True):
            each.address(given.union(compress(peers, column)))


def survey_of(replication: Replication) -> SightSurvey:
    if not isinstance(found := replication.get_node_or_null(_NAME), SightSurvey):
        found = SightSurvey()
        found.name, found.replication = _NAME, replication
        replication.add_child(found)
    return found
