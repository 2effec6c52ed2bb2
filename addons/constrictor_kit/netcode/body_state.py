"""All of a predicted body that one tick hands to the next, exactly, as bytes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import godot
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.netcode.footing import PIXELS_PER_M, Footing
from addons.constrictor_kit.netcode.properties import access_all
from addons.constrictor_kit.netcode.synced import MISMATCH, SyncedNode
from addons.constrictor_kit.netcode.trail import Trail
from constrictor_kit.timed import SECOND_US
from godot import CharacterBody2D, CharacterBody3D, Node2D, Quaternion, Transform2D

NOTICED = 0.001
"""A smaller error is mended, but is rounding, and is not reported. In 2D, a tenth of a pixel."""


class BodyState:
    def __init__(self, synced: SyncedNode, platforms: Mapping[int, Trail]) -> None:
        self._synced, self._platforms = synced, platforms
        self._parent = parent = synced.node.get_parent()
        is_character = isinstance(parent, CharacterBody3D | CharacterBody2D)
        self.footing = Footing(parent) if is_character else None
        self.time_s = 0.0
        self._properties = [*synced.shared, *access_all(synced.node, synced.node.private_state)]
        self._noticed = NOTICED * (PIXELS_PER_M if isinstance(parent, Node2D) else 1)
        self._timers: dict[str, FireTimer] = {}
        self._timers_as_of = -1

    @contextmanager
    def timers_muted(self) -> Iterator[None]:
        for timer in (timers := list(self._find_timers().values())):
            timer.set_block_signals(True)
        yield
        for timer in filter(None, timers):
            timer.set_block_signals(False)

    def save(self) -> bytes:
        footing, moved = self.footing, self._synced.trail.moved
        motion = [None if moved is None else moved.transform]
        if footing:
            key = 0 if footing.platform is None else footing.platform.key
            motion = [footing.pose(), moved.velocity, footing.is_on_floor, footing.lean, key]
        values = [accessor.get() for accessor in self._properties]
        memories = {path: timer.memory for path, timer in self._find_timers().items()}
        return godot.var_to_bytes([self.time_s, self._synced.trail.life, motion, values, memories])

    def restore(self, state: bytes) -> bool:
        """Return False, having changed nothing, if it does not fit this computer's scene."""
        time_s, life, (pose, *motion), values, memories = godot.bytes_to_var(state)
        if len(values) != len(self._properties):
            self._synced.complain(MISMATCH)
            return False
        if self.footing:
            velocity, is_on_floor, lean, key = motion
            platform = next((each for each in self._platforms.values() if each.key == key), None)
            if key and platform is None:  # Its spawn has not arrived yet.
                return False
            self.footing.restore(is_on_floor, lean, platform)
            self.footing.place(pose)
            self._synced.trail.moved.velocity = velocity
        elif pose is not None:
            self._synced.trail.moved.transform = pose
        self.time_s, self._synced.trail.life = time_s, life
        for accessor, value in zip(self._properties, values, strict=True):
            if godot.var_to_bytes(accessor.get()) != godot.var_to_bytes(value):  # As the checksum.
                accessor.set(value)
        for path, timer in self._find_timers().items():
            timer.memory = memories.get(path, timer.memory)
        return True

    def errors(self, expected: bytes, truth: bytes) -> dict[str, float]:
        """A teleport is no error: nobody could have guessed it."""
        guessed, real = self._named(expected), self._named(truth)
        if guessed.pop(":life") != real.pop(":life"):
            return {}
        if guessed.get("platform") != real.get("platform"):  # The positions are in two spaces.
            return {"platform": 1.0}
        errors = {name: _gap(guessed.get(name), value) for name, value in real.items()}
        return {
            name: error
            for name, error in errors.items()
            if not error <= (self._noticed if name in ("position", "velocity") else NOTICED)
        }

    def _find_timers(self) -> dict[str, FireTimer]:
        """By path, since a weapon may be picked up on one computer before another."""
        if self._timers_as_of != FireTimer.comings_and_goings:
            self._timers_as_of = FireTimer.comings_and_goings
            nodes = self._parent.find_children("*", "", True, False)
            timers = (node for node in nodes if isinstance(node, FireTimer))
            self._timers = {str(self._parent.get_path_to(timer)): timer for timer in timers}
        return self._timers

    def _named(self, state: bytes) -> dict[str, Any]:
        _, life, (pose, *motion), values, memories = godot.bytes_to_var(state)
        named = {":life": life}
        if pose is not None:
            turn = (
                pose.x
                if isinstance(pose, Transform2D)
                else pose.basis.orthonormalized().get_rotation_quaternion()
            )
            named |= {"position": pose.origin, "rotation": turn}
        if motion:
            velocity, is_on_floor, _, platform = motion
            named |= {"velocity": velocity, "is_on_floor": is_on_floor, "platform": platform}
        names = (accessor.name for accessor in self._properties)
        for path, (wait_us, was_held, _) in memories.items():
            named |= {f"{path}:wait_s": wait_us / SECOND_US, f"{path}:held": was_held}
        return named | dict(zip(names, values, strict=True))


def _gap(old: Any, new: Any) -> float:
    """Return how far apart two values are, or 1 if they differ in a way that has no size."""
    if old == new:
        return 0.0
    if isinstance(old, int | float) and isinstance(new, int | float):
        return float(abs(old - new))
    if isinstance(old, Quaternion) and isinstance(new, Quaternion):
        return 2 * min((old - new).length(), (old + new).length())  # Nearly the angle.
    has_size = type(old) is type(new) and hasattr(old, "distance_to")
    return float(old.distance_to(new)) if has_size else 1.0
