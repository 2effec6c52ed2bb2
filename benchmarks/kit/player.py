"""Godot's CharacterBody3D template in two functions, with a gun. It matches player.gd."""

from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.lag_compensator import LagCompensator
from godot import CharacterBody3D, Input, Node3D, Vector2, Vector3, export, exposed, onready

SPEED, JUMP_SPEED, GRAVITY = 4.8, 6.0, 20.0
"""Those of the stock player."""
REACH_M = 100.0


@exposed
class KitPlayer(CharacterBody3D):
    yaw = export(float, range=(-4, 4))
    pitch = export(float, range=(-1.5, 1.5))
    head = onready("Drawn/Head", Node3D)
    trigger = onready("Trigger", FireTimer)
    rays = onready("Rays", LagCompensator)

    def __init__(self) -> None:
        self.walk = Vector2()
        self.jump = self.fire = False
        self.reads_keys = True
        self.shots = self.head_hits = 0

    def _gather_input(self) -> None:
        if self.reads_keys:
            self.walk = Input.get_vector("left", "right", "forward", "back")
            self.jump = Input.is_action_just_pressed("jump")
            self.fire = Input.is_action_pressed("fire")

    def _simulate(self, delta: float, is_replay: bool) -> None:
        self.rotation.y = self.yaw
        self.head.rotation.x = self.pitch
        for _ in range(self.trigger.step(delta, self.fire)):
            if not is_replay:
                self.shoot()
        if not self.is_on_floor():
            self.velocity.y -= GRAVITY * delta
        elif self.jump:
            self.velocity.y = JUMP_SPEED
        direction = (self.basis * Vector3(self.walk.x, 0, self.walk.y)).normalized()
        self.velocity.x = direction.x * SPEED
        self.velocity.z = direction.z * SPEED
        self.move_and_slide()

    def shoot(self) -> None:
        eye = self.head.global_position
        hit = self.rays.cast_ray(eye, eye - self.head.global_basis.z * REACH_M, self)
        self.shots += 1
        if hit.get("hitbox") and hit["hitbox"].name == "Head":
            self.head_hits += 1
