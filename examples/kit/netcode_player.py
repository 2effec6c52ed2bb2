"""Godot's CharacterBody3D template, split into the two functions that a PredictedBody calls."""

from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.lag_compensator import LagCompensator
from examples.kit.netcode_controls import NetcodeControls
from godot import CharacterBody3D, Vector2, Vector3, export, exposed, signal

SPEED, JUMP_SPEED, RANGE_M = 4.0, 4.5, 30.0


@exposed
class NetcodePlayer(CharacterBody3D):
    shot = signal(start=Vector3, end=Vector3, is_hit=bool)

    controls = export(NetcodeControls)
    trigger = export(FireTimer)
    rays = export(LagCompensator)

    jump = fire = False
    looks_on_target = False
    """Whether a shot would hit on the owner's screen. Only the scene's figures need it."""

    def __init__(self) -> None:
        self.walk, self.aim = Vector2(), Vector3()

    def _gather_input(self) -> None:
        self.walk, self.jump = self.controls.get_walk(), self.controls.is_jumping()
        self.aim, self.fire = self.controls.get_aim(), self.controls.is_firing()
        self.looks_on_target = self.fire and self.trace()[1]

    def _simulate(self, delta: float, is_replay: bool) -> None:
        if self.trigger.step(delta, self.fire) and not is_replay:
            self.shot.emit(self.position, *self.trace())
        if not self.is_on_floor():
            self.velocity += self.get_gravity() * delta
        elif self.jump:
            self.velocity.y = JUMP_SPEED
        self.velocity.x, self.velocity.z = self.walk.limit_length() * SPEED
        self.move_and_slide()

    def trace(self) -> tuple[Vector3, bool]:
        """Return where a shot ends, and whether that is on a hit box."""
        end = self.position + self.position.direction_to(self.aim) * RANGE_M
        hit = self.rays.cast_ray(self.position, end, self)
        return hit.get("position", end), hit.get("hitbox") is not None
