"""All of a predicted body that one tick hands to the next, exactly, as bytes."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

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


class _Unpacked(NamedTuple):
    time_s: float
    life: int
    pose: Any
    velocity: Any
    is_on_floor: bool
    lean: Any
    platform: int
    values: list[Any]
    memories: dict[int, list[Any]]
    """Of its timers."""

    @classmethod
    def of(cls, state: bytes) -> "_Unpacked":
        time_s, life, count, pose, velocity, is_on_floor, lean, key, *rest = godot.bytes_to_var(
            state
        )
        memories = {rest[at]: rest[at + 1 : at + 4] for at in range(count, len(rest), 4)}
        return cls(time_s, life, pose, velocity, is_on_floor, lean, key, rest[:count], memories)


class BodyState:
    def __init__(self, synced: SyncedNode, platforms: Mapping[int, Trail]) -> None:
        self._synced, self._platforms = synced, platforms
        self._parent = parent = synced.node.get_parent()
        is_character = isinstance(parent, CharacterBody3D | CharacterBody2D)
        self.footing = Footing(parent) if is_character else None
        self.time_s = 0.0
        self._properties = [*synced.shared, *access_all(synced.node, synced.node.private_state)]
        self._noticed = NOTICED * (PIXELS_PER_M if isinstance(parent, Node2D) else 1)
        self._timers: dict[int, FireTimer] = {}
        self._timers_as_of = -1

    @contextmanager
    def timers_muted(self) -> Iterator[None]:
        for timer in (timers := list(self._find_timers().values())):
            timer.set_block_signals(True)
        yield
        for timer in filter(None, timers):
            timer.set_block_signals(False)

    def save(self) -> bytes:
        """One flat list, since each nested one costs as much as ten values."""
        trail, footing = self._synced.trail, self.footing
        saved: list[Any] = [self.time_s, trail.life, len(self._properties)]
        if footing:
            key = 0 if footing.platform is None else footing.platform.key
            saved += footing.pose(), trail.moved.velocity, footing.is_on_floor, footing.lean, key
        else:
            saved += None if trail.moved is None else trail.moved.transform, None, None, None, 0
        for accessor in self._properties:
            saved.append(accessor.get())
        for key, timer in self._find_timers().items():
            saved += key, *timer.memory
        return godot.var_to_bytes(saved)

    def restore(self, state: bytes) -> bool:
        """Return False, having changed nothing, if it does not fit this computer's scene."""
        saved, trail = _Unpacked.of(state), self._synced.trail
        if len(saved.values) != len(self._properties):
            self._synced.complain(MISMATCH)
            return False
        if self.footing:
            platforms = self._platforms.values()
            platform = next((each for each in platforms if each.key == saved.platform), None)
            if saved.platform and platform is None:  # Its spawn has not arrived yet.
                return False
            self.footing.restore(saved.is_on_floor, saved.lean, platform)
            self.footing.place(saved.pose)
            trail.moved.velocity = saved.velocity
        elif saved.pose is not None:
            trail.moved.transform = saved.pose
        self.time_s, trail.life = saved.time_s, saved.life
        for accessor, value in zip(self._properties, saved.values, strict=True):
            if godot.var_to_bytes(accessor.get()) != godot.var_to_bytes(value):  # As the checksum.
                accessor.set(value)
        for key, timer in self._find_timers().items():
            timer.memory = saved.memories.get(key, timer.memory)
        return True

    def errors(self, expected: bytes, truth: bytes) -> dict[str, float]:
        """A teleport is no error: nobody could have guessed it."""
        old, new = _Unpacked.of(expected), _Unpacked.of(truth)
        if old.life != new.life:
            return {}
        if old.platform != new.platform:  # The positions are in two spaces.
            return {"platform": 1.0}
        guessed = self._named(old)
        errors = {name: _gap(guessed.get(name), value) for name, value in self._named(new).items()}
        return {
            name: error
            for name, error in errors.items()
            if not error <= (self._noticed if name in ("position", "velocity") else NOTICED)
        }

    def _find_timers(self) -> dict[int, FireTimer]:
        """By their paths' checksums: a weapon may be picked up on one computer before another."""
        if self._timers_as_of != FireTimer.comings_and_goings:
            self._timers_as_of, path_to = FireTimer.comings_and_goings, self._parent.get_path_to
            nodes = self._parent.find_children("*", "", True, False)
            timers = (node for node in nodes if isinstance(node, FireTimer))
            self._timers = {zlib.crc32(str(path_to(timer)).encode()): timer for timer in timers}
        return self._timers

    def _named(self, saved: _Unpacked) -> dict[str, Any]:
        named = {"velocity": saved.velocity, "is_on_floor": saved.is_on_floor}
        if isinstance(pose := saved.pose, Transform2D):
            named |= {"position": pose.origin, "rotation": pose.x}
        elif pose is not None:
            named |= {"position": pose.origin, "rotation": pose.basis.get_rotation_quaternion()}
        for key, timer in self._find_timers().items():
            wait_us, was_held, _ = saved.memories.get(key, (0, False, 0))
            named |= {f"{timer.name}:wait_s": wait_us / SECOND_US, f"{timer.name}:held": was_held}
        names = (accessor.name for accessor in self._properties)
        return named | dict(zip(names, saved.values, strict=True))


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
