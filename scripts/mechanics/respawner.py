"""Respawning: chooses a spawn point by the enemies' centre of mass and the engine's raycasts."""

from typing import ClassVar

import numpy as np

from addons.constrictor_kit.spawn_picker import SpawnPicker
from constrictor.config.rules import Respawn
from constrictor.match.respawn import HEAD_AND_BODY_M, SpawnChoice, choose_spawn
from constrictor_kit.arrays import Floats
from constrictor_kit.spawns import Surroundings
from godot import Engine, Marker3D, Vector3, export_group, exposed, signal
from scripts.maps.physics_queries import WORLD_LAYER
from scripts.maps.spawn_point import SPAWN_POINTS
from scripts.mechanics.settings import RuleSettings, setting


@exposed(global_name=True, icon="res://addons/constrictor_kit/icons/spawn_picker.svg", tool=True)
class Respawner(RuleSettings, SpawnPicker):
    """Chooses where the dead return. In a map it previews that, and overrides the server's.

    Its points are the map's SpawnPoints, wherever they are in the scene.
    """

    KEYS: ClassVar = {
        "visibility_m": "server.sight_m",
        **{name: f"respawn.{name}" for name in ("enemy_distance_m", "choices")},
        **{name: f"respawn.{name}" for name in ("delay_s", "protection_s")},
    }
    UNUSED = (
        *("zone", "collision_mask", "eye_height_m", "body_height_m", "origin_height_m"),
        *("preview_in_game", "preview_group"),
    )

    spawn_chosen = signal("position", "seen")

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

    def __init__(self) -> None:
        self.collision_mask = WORLD_LAYER
        self.eye_height_m, self.body_height_m = HEAD_AND_BODY_M

    def choose(
        self, points: Floats, around: Surroundings, rules: Respawn, random: np.random.Generator
    ) -> SpawnChoice | None:
        """As `pick`, for players who are rows of an array, and with the match's own dice.

        `around.world` is the map's `MapWorld`, so each sight line is a Godot raycast.
        """
        choice = choose_spawn(points, around, rules, random)
        if choice is not None:
            self.spawn_chosen.emit(Vector3(*choice.position.tolist()), choice.seen)
        return choice

    def get_points(self) -> list[Marker3D]:
        points = self.get_tree().get_nodes_in_group(SPAWN_POINTS)
        return [point for point in points if isinstance(point, Marker3D)]

    def _ready(self) -> None:
        super()._ready()
        if not Engine.is_editor_hint():
            self.set_process(False)
