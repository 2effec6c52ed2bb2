"""Respawning: chooses a spawn point by the enemies' centre of mass and the engine's raycasts."""

from typing import ClassVar, Self

import numpy as np

from addons.constrictor_kit.rays import places_of
from addons.constrictor_kit.spawn_picker import SpawnPicker
from constrictor.maps.survey import SETTLE_TO_M
from constrictor.match.state import State
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Floats
from constrictor_kit.spawns import SpawnChoice
from godot import Marker3D, Vector3, export_group, exposed
from scripts.maps.spawn_point import SPAWN_POINTS
from scripts.mechanics.leads import find_lead, on_unload
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.settings import RuleSettings, setting

_RULES = (
    "enemy_distance_m",
    "choices",
    "collision_mask",
    "eye_height_m",
    "body_height_m",
    "delay_s",
    "protection_s",
)
_SETTLED_M = (0.01, SETTLE_TO_M, 0.01)
"""How far along each axis the bake can have moved a SpawnPoint."""


@exposed(global_name=True, icon="res://addons/constrictor_kit/icons/spawn_picker.svg", tool=True)
class Respawner(RuleSettings, SpawnPicker):
    """Chooses where the dead return. In a map it previews that, and overrides the server's.

    Its points are the map's SpawnPoints, wherever they are in the scene. In a match they are those
    that the bake kept or placed. `pick` then draws with dice of its own, and moves no player.
    """

    KEYS: ClassVar = {"visibility_m": "server.sight_m"} | {
        name: f"respawn.{name}" for name in _RULES
    }

    visibility_m = setting("server.sight_m")
    """Enemies farther than this cannot see a point. Players are sent and drawn this far too."""
    enemy_distance_m = setting("respawn.enemy_distance_m")
    """Points nearer than this to an enemy are ruled out."""
    choices = setting("respawn.choices")
    """It draws among this many of the farthest hidden points."""
    export_group("Timing")
    delay_s = setting("respawn.delay_s")
    """From a death to the return."""
    protection_s = setting("respawn.protection_s")
    """How long a newcomer cannot be hurt, unless they attack."""

    _layout: Layout | None = None

    def prepare(self, state: State) -> Self:
        """On the server, become a new match's respawner."""
        self.adopt(state.rules)
        self.rays.assume_solids()
        self._forget_points()
        self._layout, self._points = state.layout, self._spawn_points()
        self._places = places_of(self._points)
        self._markers: dict[bytes, Marker3D] = {}
        """By their positions."""
        return self

    def note_spawn(self, choice: SpawnChoice) -> None:
        if self.has_connections("picked"):
            self._emit_picked(self._marker_at(choice.position), choice.seen)

    def get_points(self) -> list[Marker3D]:
        if self._layout:
            return [self._marker_at(place) for place in self._layout.spawns]
        return self._spawn_points()

    def _forget_points(self) -> None:
        self._layout = None
        for child in {*self.get_children(True)} - {*self.get_children()}:
            if isinstance(child, Marker3D):  # It stood for bare ground in the last match.
                child.queue_free()

    def _spawn_points(self) -> list[Marker3D]:
        points = self.get_tree().get_nodes_in_group(SPAWN_POINTS)
        return [point for point in points if isinstance(point, Marker3D)]

    def _marker_at(self, place: Floats) -> Marker3D:
        """Return the map's own, moved to where the bake put it. Bare ground gets a new one."""
        if not (marker := self._markers.get(place.tobytes())):
            gaps = (np.abs(self._places - place) / _SETTLED_M).max(axis=1)
            if not (gaps.min(initial=np.inf) <= 1 and (marker := self._points[gaps.argmin()])):
                self.add_child(marker := Marker3D(), False, self.INTERNAL_MODE_BACK)
            marker.global_position = Vector3(*place.tolist())
            self._markers[place.tobytes()] = marker
        return marker

    def _emit_picked(self, marker: Marker3D, seen: bool) -> None:
        self.picked.emit(marker, seen)

    def _ready(self) -> None:
        super()._ready()
        on_unload(self, self._forget_points)
        if not self.zone and (zone := find_lead(self, SafeZone)):
            self.zone = zone
        if lead := find_lead(self, Respawner):
            lead.picked.connect(self._emit_picked)
