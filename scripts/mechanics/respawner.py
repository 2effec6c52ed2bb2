"""Respawning: chooses a spawn point by the enemies' centre of mass and the engine's raycasts."""

import numpy as np

from constrictor.arrays import Floats
from constrictor.match.respawn import Choice, Surroundings, choose_spawn
from constrictor.rules import Respawn
from godot import Node, Vector3, exposed, signal


@exposed
class Respawner(Node):
    spawn_chosen = signal("position", "seen")

    def choose(
        self, points: Floats, around: Surroundings, rules: Respawn, random: np.random.Generator
    ) -> Choice | None:
        """`around.world` is the map's `MapWorld`, so each sight line is a Godot raycast."""
        choice = choose_spawn(points, around, rules, random)
        if choice is not None:
            self.spawn_chosen.emit(Vector3(*choice.position.tolist()), choice.seen)
        return choice
