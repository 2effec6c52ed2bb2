"""The items on the ground near the camera. Painted ones turn in their shader, and others here."""

import math

import numpy as np

from constrictor.client.view import View
from constrictor.config.rules import RARITIES
from constrictor.core.arrays import Records
from constrictor.interface.palette import tier_colour
from constrictor_kit.timed import SECOND_US, Point
from godot import Material, Node3D, export, exposed
from scripts.art.flattening import is_painted
from scripts.art.item_library import ItemArt, ItemLibrary
from scripts.presentation import beacons
from scripts.presentation.meshes import MeshBatch, copies_at, quads

_SLACK_M = 8.0
"""The camera may move this far before the items in range are chosen again."""
_HOVER_M = 0.36
_TURN_S = 8.0
_TIER_COLOURS = np.array([(*tier_colour(tier), tier > 0) for tier in range(len(RARITIES) + 1)])
_SHAFT_M, _SHAFT_M_PER_TIER = 0.6, 0.65


@exposed
class Loot(Node3D):
    material = export(Material)
    beacon_material = export(Material)

    range_m = 90.0

    def _ready(self) -> None:
        self._batches: dict[int, tuple[MeshBatch, bool]] = {}
        """By mesh: its batch, and whether the shader turns it."""
        self._beacons = MeshBatch(self, quads(beacons.SQUARES), self.beacon_material, shadows=False)

    def begin(self, view: View, library: ItemLibrary) -> None:
        arts = [library.weapon(rule.model).item for rule in view.rules.weapons.values()]
        arts += map(library.supply, view.armoury.item_names[view.armoury.ammo :])
        self._glows = np.array([(0, 0, 0), *(art.glow for art in arts)])
        self._batch_of = np.array([-1, *map(self._batch_for, arts)])
        self._turning: list[tuple[MeshBatch, Records]] = []
        self._shown: tuple[object, ...] = ()
        self._chosen_at: Point = (0, 0, 0)

    def draw(self, view: View, eye: Point) -> None:
        showing = view.started, view.items_version, self.range_m
        if showing != self._shown or math.dist(eye, self._chosen_at) >= _SLACK_M:
            self._shown, self._chosen_at = showing, eye
            self._choose(view, eye)
        for batch, copies in self._turning:
            rows = copies["rows"]
            angles = rows[:, 0, 3] + view.now_us / SECOND_US % _TURN_S * (math.tau / _TURN_S)
            rows[:, 0, 0] = rows[:, 2, 2] = np.cos(angles)
            rows[:, 2, 0], rows[:, 0, 2] = np.sin(angles), -np.sin(angles)
            batch.show(copies)

    def _batch_for(self, art: ItemArt) -> int:
        if (key := art.dropped.get_instance_id()) not in self._batches:
            paint = self.material if is_painted(art.dropped) else None
            self._batches[key] = (
                MeshBatch(self, art.dropped, paint, shadows=False),
                paint is not None,
            )
        return [*self._batches].index(key)

    def _choose(self, view: View, eye: Point) -> None:
        rows = view.items["kind"].nonzero()[0]
        offsets = view.items["position"][rows] - eye
        rows = rows[np.vecdot(offsets, offsets) < self.range_m**2]
        positions, kinds = view.items["position"][rows], view.items["kind"][rows]
        copies, batches = copies_at(positions + np.array([0, _HOVER_M, 0])), self._batch_of[kinds]
        tiers = view.item_tiers[rows]
        copies["custom"], self._turning = _TIER_COLOURS[tiers], []
        for number, (batch, turns_itself) in enumerate(self._batches.values()):
            batch.show(shown := copies[batches == number])
            if len(shown) and not turns_itself:
                self._turning.append((batch, shown))
        glows = np.where(tiers[:, None], _TIER_COLOURS[tiers, :3], self._glows[kinds])
        lights = beacons.beacons_at(
            positions, glows, 0.1, _SHAFT_M + _SHAFT_M_PER_TIER * tiers, 0.46
        )
        lights["custom"][:, 0] += 0.025 * tiers
        lights["custom"][:, 3] = tiers
        self._beacons.show(lights)
