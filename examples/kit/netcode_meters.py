"""The measures beside the netcode example's switches."""

from collections import deque

from godot import Vector2, Vector3

UNEVEN_SHARE = 0.2
STILL_SPEED = 0.05
SETTLE_S = 0.15


class Mean:
    """Of the latest samples."""

    def __init__(self, count: int, pattern: str) -> None:
        self.samples: deque[float] = deque(maxlen=count)
        self.pattern = pattern

    def __str__(self) -> str:
        return self.pattern.format(sum(self.samples) / len(self.samples)) if self.samples else "-"


class Speedometer:
    """How fast something was drawn to move over the ground, in the last frame."""

    def __init__(self) -> None:
        self.place, self.speed = Vector2(), 0.0

    def step(self, place: Vector3, delta: float) -> None:
        before, self.place = self.place, Vector2(place.x, place.z)
        self.speed = before.distance_to(self.place) / delta

    def is_uneven(self, true_speed: float) -> bool:
        return abs(self.speed / true_speed - 1) > UNEVEN_SHARE


class KeyTimer:
    """Times a start from rest: from the frame of the key to the first that shows motion."""

    def __init__(self) -> None:
        self.walk, self.held_s, self.delay_s, self.is_timing = Vector2(), 0.0, 0.0, False

    def has_settled(self) -> bool:
        """Whether the last change of keys must be on the screen by now."""
        return not self.is_timing and self.held_s > self.delay_s + SETTLE_S

    def step(self, walk: Vector2, drawn_speed: float, delta: float) -> bool:
        """Return whether `delay_s` has just been measured."""
        self.held_s += delta
        if walk != self.walk:
            self.is_timing = self.walk == Vector2() and self.has_settled()
            self.walk, self.held_s = walk, 0.0
        if is_measured := self.is_timing and drawn_speed > STILL_SPEED:
            self.delay_s, self.is_timing = self.held_s, False
        return is_measured
