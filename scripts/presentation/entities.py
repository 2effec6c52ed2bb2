"""Draws a view's entities: grenades, rockets, smoke, blasts, and whatever a mode makes up.

One whose kind has a scene in scenes/entities is drawn as that. Any other object is a ball, and a
marker has a beacon and a ring, in its side's colour.
"""

import math
from collections import defaultdict

import numpy as np

from constrictor.client.view import View
from constrictor.core.arrays import Records
from constrictor.interface.palette import Colours, Rgb
from constrictor.presentation.retargeting import axes
from constrictor.shared import smoke
from constrictor.shared.entities import Entity
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import UP
from constrictor_kit.timed import SECOND_US, Point
from godot import Image, ImageTexture, Material, Mesh, Node3D, ShaderMaterial, export, exposed
from scripts.art.item_library import ItemLibrary
from scripts.presentation import beacons
from scripts.presentation.effects import Effects
from scripts.presentation.meshes import MeshBatch, copies_at, quads

_BALL, _BALL_MIN_M = "", 0.15
_FLIES_NOSE_FIRST = "projectile"
_NEAR_M, _ROCKET_NEAR_M = 0.6, 2.5
"""Things are launched from the eye, and nearer than this they would blot out the view."""
_TRAIL_EVERY_S = 0.025
_TUMBLE_RAD_PER_S = 11.0


@exposed
class Entities(Node3D):
    ball = export(Mesh)
    """Of radius 1."""
    ball_material = export(Material)
    smoke_material = export(ShaderMaterial)
    beacon_material = export(Material)

    colours: Colours

    def _ready(self) -> None:
        rule = {"opaque_m": smoke.OPAQUE_M, "side": smoke.SIDE, "samples": smoke.SAMPLES}
        for name, value in rule.items():
            self.smoke_material.set_shader_parameter(name, value)
        self._batches = {
            _BALL: MeshBatch(self, self.ball, self.ball_material, shadows=True),
            smoke.KIND: MeshBatch(self, self.ball, self.smoke_material, shadows=False),
        }
        self._beacons = MeshBatch(self, quads(beacons.SQUARES), self.beacon_material, shadows=False)
        self._shown: dict[str, list[Records]] = {}
        self._marked: list[tuple[Point, Rgb, float]] = []
        self._untrailed_s = 0.0

    def begin(self, library: ItemLibrary, effects: Effects) -> None:
        self._effects, self._blasts, self._clouds = effects, set[Entity](), list[Entity]()
        for kind, art in library.entities.items():
            if kind not in self._batches:
                self._batches[kind] = MeshBatch(self, art.held, None, shadows=True)

    def draw(self, view: View, world: RayCaster, eye: Point, delta: float) -> None:
        if not (view.entities or self._shown or self._marked):
            return
        self._untrailed_s = self._untrailed_s % _TRAIL_EVERY_S + delta
        shown, blasts, markers = defaultdict(list), set(), view.shown("marker")
        clouds: list[Entity] = []
        for entity in view.shown("object"):
            if entity.kind == "explosion":
                blasts.add(entity)
            elif entity.kind == smoke.KIND:
                copy = self._copy(view, entity, smoke.radius_m(entity, view.now_us))
                copy["custom"] = len(clouds)
                shown[smoke.KIND].append(copy)
                clouds.append(entity)
            elif entity.kind in self._batches:
                near_m = _ROCKET_NEAR_M if entity.kind == _FLIES_NOSE_FIRST else _NEAR_M
                if math.dist(view.place_of(entity), eye) > near_m:
                    shown[entity.kind].append(self._in_flight(view, entity))
            else:
                shown[_BALL].append(self._copy(view, entity, max(entity.radius_m, _BALL_MIN_M)))
        for entity in markers:
            if entity.kind in self._batches and not self._is_in_the_eye(view, entity):
                shown[entity.kind].append(self._copy(view, entity))
        for kind in shown.keys() | self._shown.keys():
            copies = shown.get(kind, [])
            self._batches[kind].show(np.concatenate([copies_at([]), *copies]))
        for blast in blasts - self._blasts:
            self._effects.explode(blast.position, blast.radius_m)
        if clouds and clouds != self._clouds:
            self._hold_by_walls(clouds, world)
        self._shown, self._blasts, self._clouds = shown, blasts, clouds
        self._mark([(view.place_of(e), self._colour(view, e), e.radius_m) for e in markers])

    def _hold_by_walls(self, clouds: list[Entity], world: RayCaster) -> None:
        spreads = [smoke.spread_of(world, cloud) for cloud in clouds]
        rows = np.vstack([np.c_[maps.reshape(len(maps), -1), places] for places, maps in spreads])
        image = Image.create_from_data(
            rows.shape[1], len(rows), False, Image.FORMAT_RF, rows.astype(np.float32).tobytes()
        )
        self.smoke_material.set_shader_parameter("spreads", ImageTexture.create_from_image(image))

    def _mark(self, marks: list[tuple[Point, Rgb, float]]) -> None:
        if marks != self._marked:
            self._marked = marks
            places, colours = (np.reshape([mark[n] for mark in marks], (-1, 3)) for n in (0, 1))
            self._beacons.show(beacons.beacons_at(places, colours, 0.25, 25, [m[2] for m in marks]))

    def _copy(self, view: View, entity: Entity, scale: float = 1) -> Records:
        copy = copies_at([view.place_of(entity)])
        copy["rows"][:, :, :3] *= scale
        copy["custom"] = (*self._colour(view, entity), 1)
        return copy

    def _in_flight(self, view: View, entity: Entity) -> Records:
        copy, course = self._copy(view, entity), np.array(entity.from_time(view.drawn_us).velocity)
        if not course[::2].any():
            return copy
        side = np.cross(course, UP)
        if entity.kind == _FLIES_NOSE_FIRST:
            copy["rows"][0, :, :3] = axes(np.cross(side, course), side)
            if self._untrailed_s >= _TRAIL_EVERY_S and view.drawn_us > entity.start_us:
                self._effects.puff(view.place_of(entity))
        else:
            angle = view.drawn_us / SECOND_US * _TUMBLE_RAD_PER_S
            ahead = np.cross(UP, side) / np.linalg.norm(side)
            copy["rows"][0, :, :3] = axes(UP * math.cos(angle) + ahead * math.sin(angle), side)
        return copy

    def _is_in_the_eye(self, view: View, entity: Entity) -> bool:
        return entity.carried and entity.player == view.subject and not view.is_watching

    def _colour(self, view: View, entity: Entity) -> Rgb:
        return self.colours.of_team(entity.team, view.team_of(view.subject))
