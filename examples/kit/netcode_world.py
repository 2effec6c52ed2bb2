"""What one computer has: the player, an enemy, a wall and a drone.

To compare, the server also sends the player and the drone as a game without the kit would.
"""

import math

from addons.constrictor_kit.predicted_body import PredictedBody
from examples.kit.netcode_controls import NetcodeControls
from examples.kit.netcode_player import NetcodePlayer
from godot import Color, Node3D, StandardMaterial3D, Vector3, export, exposed, onready

DRONE_SPEED, DRONE_RADIUS_M = 4.0, 2.0
ENEMY_ROUTE = (-2, -7, -3, -8, -3, -7, -2, 3, 8, 7, 8.5, 7, 8, 3)
"""Its x at each second. The wall hides it east of about 4."""
HIT, MISS = Color(0.4, 0.85, 0.55), Color(1, 0.45, 0.35)
TRACER_S, SHOVE_M = 0.15, 1.5


def enemy_x(time_s: float) -> float:
    start, end = (ENEMY_ROUTE[(int(time_s) + step) % len(ENEMY_ROUTE)] for step in (0, 1))
    return start + (end - start) * (time_s % 1)


def orbit(time_s: float) -> Vector3:
    return Vector3(DRONE_RADIUS_M, 0, 0).rotated(Vector3.UP, time_s * DRONE_SPEED / DRONE_RADIUS_M)


@exposed
class NetcodeWorld(Node3D):
    tracer_paint = export(StandardMaterial3D)

    player = onready("Player", NetcodePlayer)
    body = onready("Player/PredictedBody", PredictedBody)
    controls = onready("Controls", NetcodeControls)
    enemy = onready("Enemy", Node3D)
    player_model = onready("%PlayerModel", Node3D)
    drone_model = onready("%DroneModel", Node3D)
    tracer = onready("Tracer", Node3D)

    is_enemy_hidden = False
    """From the player, by the wall."""
    tick_s = frame_s = tracer_left_s = 0.0

    def draw_player_by(self, is_predicted: bool, is_smoothed: bool) -> None:
        """`Echo` is where the server last said that the player was."""
        path = "Echo" if not is_predicted else "Player/NetworkSmoother" if is_smoothed else "Player"
        self.player_model.reparent(self.get_node(path), keep_global_transform=False)

    def draw_drone_by(self, is_replica: bool) -> None:
        path = "Orbit/Drone/NetworkSmoother" if is_replica else "Orbit/RawDrone"
        self.drone_model.reparent(self.get_node(path), keep_global_transform=False)

    def shove(self) -> None:
        """On the server, do something that the client cannot foresee."""
        towards_middle = math.copysign(SHOVE_M, 3 - self.player.position.z)
        self.player.move_and_collide(Vector3(0, 0, towards_middle))

    def on_shot(self, start: Vector3, end: Vector3, is_hit: bool) -> None:
        self.tracer.look_at_from_position(start, end)
        self.tracer.scale = Vector3(1, 1, start.distance_to(end))
        self.tracer_paint.albedo_color, self.tracer_left_s = HIT if is_hit else MISS, TRACER_S

    def _physics_process(self, delta: float) -> None:
        if self.is_multiplayer_authority():
            self.tick_s += delta
            self.enemy.position.x = enemy_x(self.tick_s)
            self.get_node_as("Orbit/Drone", Node3D).position = orbit(self.tick_s)
            self.get_node_as("Echo", Node3D).position = self.player.position
        hit = self.player.rays.cast_ray(self.player.position, self.enemy.position)
        self.is_enemy_hidden = bool(hit) and hit["hitbox"] is None
        self.controls.has_clear_shot = self.enemy.visible and not self.is_enemy_hidden
        self.get_node_as("%Wallhack", Node3D).visible = self.is_enemy_hidden

    def _process(self, delta: float) -> None:
        self.tracer.visible = self.tracer_left_s > 0
        self.tracer_left_s -= delta
        if self.is_multiplayer_authority():
            self.frame_s += delta
            self.get_node_as("Orbit/RawDrone", Node3D).position = orbit(self.frame_s)
