"""The items on the ground near the camera. They hover and turn in their shader."""

import math

import numpy as np

from constrictor.client.view import View
from constrictor.shared.timed import Point
from constrictor.stage import props, weapons
from constrictor.stage.model import Model
from godot import Material, Node3D, export, exposed
from scripts.stage import beacons
from scripts.stage.meshes import Batch, copies_at, mesh_of, quads

_SLACK_M = 8.0
"""The camera may move this far before the items in range are chosen again."""
_HOVER_M = 0.36


@exposed
class Loot(Node3D):
    material = export(Material)
    beacon_material = export(Material)

    range_m = 90.0

    def _ready(self) -> None:
        self._batches: dict[str, Batch] = {}
        self._beacons = Batch(self, quads(beacons.SQUARES), self.beacon_material, shadows=False)

    def begin(self, view: View) -> None:
        if not self._batches:
            models = {name: _centred(weapons.weapon(name)) for name in weapons.MODELS}
            for name, model in (
                models | {name: make() for name, make in props.SUPPLIES.items()}
            ).items():
                self._batches[name] = Batch(self, mesh_of(model), self.material, shadows=False)
        names = weapons.models_of(view.rules)[1:]
        supplies = view.armoury.item_names[view.armoury.ammo :]
        glows = [weapons.weapon(name).glow for name in names]
        self._glows = np.array(
            [(0, 0, 0), *glows, *(props.SUPPLY_GLOWS[name] for name in supplies)]
        )
        self._batch_of = np.array([-1, *map([*self._batches].index, (*names, *supplies))])
        self._shown: tuple[object, ...] = ()
        self._chosen_at: Point = (0, 0, 0)

    def draw(self, view: View, eye: Point) -> None:
        showing = view.started, view.items_version, self.range_m
        if showing == self._shown and math.dist(eye, self._chosen_at) < _SLACK_M:
            return
        self._shown, self._chosen_at = showing, eye
        rows = view.items["kind"].nonzero()[0]
        positions, kinds = view.items["position"][rows], view.items["kind"][rows]
        offsets = positions - eye
        near = np.vecdot(offsets, offsets) < self.range_m**2
        positions, kinds = positions[near], kinds[near]
        copies, batches = copies_at(positions + np.array([0, _HOVER_M, 0])), self._batch_of[kinds]
        for number, batch in enumerate(self._batches.values()):
            batch.show(copies[batches == number])
        self._beacons.show(beacons.beacons_at(positions, self._glows[kinds], 0.1, 1.3, 0.46))


def _centred(weapon: weapons.Weapon) -> Model:
    whole, model = weapon.whole(), Model()
    corners, scale = whole.surface().vertices, 1.7 if weapon.one_handed else 1.15
    x, y, z = (corners.min(axis=0) + corners.max(axis=0)) * (-scale / 2)
    model.include(whole, (x, y, z), scale)
    return model
