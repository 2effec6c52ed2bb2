"""What a character stands on and leans against, so that `move_and_slide` can be replayed exactly.

The engine keeps that to itself, and it shapes the next move. So before a tick, live or replayed, it
is wiped and then rebuilt from the few values here. That is skipped only where it would change
nothing: in the air, or on the same plane as in the tick before.

A moving platform is somewhere else on each computer, since a client draws it in the past. So a
rider's place is kept relative to the platform, and the rider is carried here, not by the engine.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from addons.constrictor_kit.netcode.columns import AnyTransform
from addons.constrictor_kit.netcode.trail import Trail, parent_space
from godot import CharacterBody2D, CharacterBody3D, PhysicsServer2D, PhysicsServer3D

PIXELS_PER_M = 100
_EMPTY_SPACE_M = 10_000.0
_LEAN_M_PER_S = 1.0
_SPEED_STEPS = 16
_SAME_PLANE = 1e-4
_FLOOR_REACH_M = 0.1
_JUMP_REACH_M = 4.0
"""A rider who jumps is still carried, while this near above the platform."""


class Footing:
    def __init__(self, body: CharacterBody3D | CharacterBody2D) -> None:
        self._body: Any = body
        self._is_flat = isinstance(body, CharacterBody2D)
        self._metre = PIXELS_PER_M if self._is_flat else 1
        self._still = type(body.velocity)()
        self._is_steady = False
        """Whether the engine already has what `rebuild` would give it."""
        self._normal = self._still
        self._engine_layers = 0
        self.is_on_floor = False
        self.lean: Any = None
        """Towards the wall or ceiling that it touches."""
        self.platform: Trail | None = None
        self._platform_pose: AnyTransform = None

    def rebuild(self) -> None:
        """Make the engine's idea of the body's contacts follow from ours, and from nothing else."""
        if self._is_steady:
            return
        body, self._is_steady = self._body, True
        place, velocity, body.velocity = body.transform, body.velocity, self._still
        body.global_position += body.up_direction * (_EMPTY_SPACE_M * self._metre)
        body.move_and_slide()
        body.transform = place
        if self.lean is not None:
            body.velocity = self.lean * (_LEAN_M_PER_S * self._metre)
            body.move_and_slide()
            body.transform = place
        if self.is_on_floor:
            body.apply_floor_snap()
            body.transform = place
        body.velocity, self._normal = velocity, body.get_floor_normal()

    def describe(self) -> tuple[int, ...]:
        """Return five numbers for other peers, who animate the body by them.

        They can tell its velocity from its motion, but a rider's includes the platform's.
        """
        if self.platform is None or not (velocity := self._body.velocity).is_finite():
            return int(self.is_on_floor), 0, 0, 0, 0
        steps = (round(speed * _SPEED_STEPS / self._metre) for speed in (*velocity, 0)[:3])
        return int(self.is_on_floor), 1, *steps

    def pretend(self, description: Sequence[int], motion: Any) -> None:
        """For a body that is only drawn. `motion` is its velocity in its parent's space."""
        body, (is_on_floor, is_riding, *steps) = self._body, description
        if is_riding:
            body.velocity = (
                type(self._still)(*steps[: 3 - self._is_flat]) * self._metre / _SPEED_STEPS
            )
        elif motion is None:
            body.velocity = self._still
        else:
            space = parent_space(body)
            body.velocity = space * motion - space.origin
        if body.is_on_floor() != is_on_floor:
            self.restore(bool(is_on_floor), None, None)
            self.rebuild()

    def note(self, platforms: Mapping[int, Trail]) -> None:
        """Call it after a tick. `platforms` are found by their colliders' ids."""
        body = self._body
        self.is_on_floor, self.lean = body.is_on_floor(), None
        if body.is_on_wall():
            self.lean = -body.get_wall_normal()
        elif body.is_on_ceiling():
            self.lean = body.up_direction
        before, self._normal = self._normal, body.get_floor_normal()
        is_same = self._normal.distance_to(before) < _SAME_PLANE and not body.floor_constant_speed
        self._is_steady = self.lean is None and (is_same or not self.is_on_floor)
        found = None
        if platforms and (self.is_on_floor or self.platform is not None):
            reach = (_FLOOR_REACH_M if self.is_on_floor else _JUMP_REACH_M) * self._metre
            if touch := body.move_and_collide(body.up_direction * -reach, True):
                found = platforms.get(touch.get_collider_id())
            if found and _is_conveyor(found.moved):  # The engine's own carrying is exact on one.
                found = None
        if found is not self.platform:
            self.board(found)

    def restore(self, is_on_floor: bool, lean: Any, platform: Trail | None) -> None:
        self.is_on_floor, self.lean, self._is_steady = is_on_floor, lean, False
        self.board(platform)

    def board(self, platform: Trail | None) -> None:
        body = self._body
        if self.platform is None and platform is not None:
            self._engine_layers, body.platform_floor_layers = body.platform_floor_layers, 0
        elif self.platform is not None and platform is None:
            body.platform_floor_layers = self._engine_layers
        self.platform = platform
        self._platform_pose = None if platform is None else self._solid_pose(platform)

    def carry(self) -> None:
        """Move as the platform has moved since the last call."""
        if self.platform is not None and self.platform.moved is None:
            self.board(None)
        if self.platform is not None:
            before, self._platform_pose = self._platform_pose, self._solid_pose(self.platform)
            if before != self._platform_pose:
                aboard = before.affine_inverse() * self._body.global_position
                self._body.global_position = self._platform_pose * aboard

    def pose(self) -> AnyTransform:
        """Return the body's transform, but on a platform with its origin relative to that."""
        pose = self._body.transform
        if self.platform is not None:
            pose = self._body.get_transform()
            pose.origin = self._platform_pose.affine_inverse() * self._body.global_position
        return pose

    def place(self, pose: AnyTransform) -> None:
        self._body.transform = pose
        if self.platform is not None:
            self._body.global_position = self._platform_pose * pose.origin

    def _solid_pose(self, platform: Trail) -> AnyTransform:
        """Return where collisions find it, which can be a tick behind its node."""
        server: Any = PhysicsServer2D if self._is_flat else PhysicsServer3D
        return server.body_get_state(platform.moved.get_rid(), server.BODY_STATE_TRANSFORM)


def _is_conveyor(body: Any) -> bool:
    return bool(body.get("constant_linear_velocity") or body.get("constant_angular_velocity"))
