"""The safe zone: circles drawn from a secret, announced one at a time, and the damage outside."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol, Self

from constrictor_kit.arrays import Floats
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground
from constrictor_kit.secret import HashStream
from constrictor_kit.timed import SECOND_US, Shrink, microseconds

_TRIES_MAX = 100
_HURT_GAP_MAX_US = SECOND_US
"""A stall costs nobody more than this, beyond the usual interval."""


class ZoneError(ValueError):
    pass


class PhaseRules(Protocol):
    @property
    def radius_share(self) -> float: ...
    @property
    def wait_s(self) -> float: ...
    @property
    def shrink_s(self) -> float: ...
    @property
    def damage_per_s(self) -> float: ...


def find_growth(phases: Sequence[PhaseRules], first: int = 1) -> tuple[str, str] | None:
    """Return the first setting that fails to shrink the circle, and what to do about it."""
    before = 1.0
    for number, phase in enumerate(phases, start=first):
        if phase.radius_share >= before:
            problem = f"{phase.radius_share:g} does not shrink the circle"
            cure = f"use less than {before:g}" if before else "remove this phase"
            return f"phases[{number}].radius_share", f"{problem}; {cure}"
        before = phase.radius_share
    return None


def find_mistakes(radius_m: float, phases: Sequence[PhaseRules | None]) -> list[str]:
    """Say what is wrong with a zone's settings. Phases are numbered from 0, as in an inspector."""
    found = [] if 0 < radius_m < math.inf else ["radius_m must be above 0."]
    if not phases:
        found.append("It has no phases. Add a ZonePhase.")
    for number, phase in enumerate(phases):
        if phase is None:
            found.append(f"phases[{number}] is empty. Choose New ZonePhase, or remove it.")
            continue
        for name in ("radius_share", "wait_s", "shrink_s", "damage_per_s"):
            if not 0 <= getattr(phase, name) < math.inf:
                found.append(f"phases[{number}].{name} must be 0 or more.")
    if not found and (growth := find_growth([phase for phase in phases if phase], first=0)):
        found.append("{}: {}.".format(*growth))
    return found


def _interval_us(interval_s: float) -> int:
    return max(microseconds(interval_s), 1)


class ZoneRun:
    """A zone's plan as it unfolds, on the computer that decides."""

    def __init__(self) -> None:
        self.stop()

    def begin(self, plan: Sequence[Shrink], now_us: int, beat_s: float = 0.0) -> None:
        """Intervals count from the last multiple of `beat_s`, so that they can fall on ticks."""
        self.damage = 0.0
        """What being outside costs at the last `pulse`. It is 0 between two intervals."""
        self._shrink: Shrink | None = None
        self._plan, self._pulse_us = deque(plan), now_us - now_us % _interval_us(beat_s)

    def stop(self) -> None:
        self.begin((), 0)

    def announce(self, now_us: int) -> Iterator[Shrink]:
        """Begin each phase that is due. One is kept secret until the last has ended.

        Whoever takes a phase may stop or restart the zone before asking for the next.
        """
        while self._plan and not (self._shrink and now_us < self._shrink.end_us):
            self._shrink = self._plan.popleft()
            yield self._shrink

    def pulse(self, now_us: int, interval_s: float) -> None:
        """Set `damage`, for the intervals that have gone by."""
        interval_us = _interval_us(interval_s)
        elapsed_us = (now_us - self._pulse_us) // interval_us * interval_us
        self.damage = 0.0
        if self._shrink and elapsed_us > 0:
            self._pulse_us += elapsed_us
            counted_us = min(elapsed_us, interval_us + _HURT_GAP_MAX_US)
            self.damage = self._shrink.damage_per_s * counted_us / SECOND_US


def schedule(
    phases: Sequence[PhaseRules], circles: Sequence[Circle], start_us: int, pace: float = 1.0
) -> list[Shrink]:
    """Time the move from each circle to the next. `pace` scales every wait and shrink."""
    shrinks = []
    steps = zip(phases, pairwise(circles), strict=True)
    for number, (phase, ends) in enumerate(steps):
        start_us += microseconds(phase.wait_s * pace)
        duration_us = microseconds(phase.shrink_s * pace)
        shrinks.append(Shrink(start_us, duration_us, number, *ends, phase.damage_per_s))
        start_us += duration_us
    return shrinks


class Nest(NamedTuple):
    """Circles that are yet to be placed, each wholly inside the last."""

    first: Circle
    radii_m: Sequence[float]
    placement: str

    @classmethod
    def of(cls, first: Circle, phases: Sequence[PhaseRules], placement: str) -> Self:
        return cls(first, [first.radius_m * phase.radius_share for phase in phases], placement)

    def draw(self, ground: Ground | None, secret: bytes) -> list[Circle]:
        """Return the first circle and then the others. They close on standable ground, if given."""
        slacks, stream = self._slacks_m(), HashStream(secret)
        for _ in range(_TRIES_MAX):
            circles = [self.first]
            for radius_m, slack_m in zip(self.radii_m, slacks, strict=True):
                share = 1.0 if self.placement == "rim" else math.sqrt(stream.uniform())
                angle = stream.uniform() * math.tau
                circles.append(_moved(circles[-1], slack_m * share, angle, radius_m))
            if ground is None or ground.holds(circles[-1].x, circles[-1].z):
                return circles
        assert ground is not None
        return self._steer_to(self.closing_points(ground), stream)

    def closing_points(self, ground: Ground) -> Floats:
        """Raises `ZoneError` if there are none. Otherwise `draw` succeeds, whatever the secret."""
        least_m, most_m = _span_m(self._slacks_m())
        distances = self.first.distances(ground.points())
        reachable = (distances <= most_m) & (distances >= least_m * (self.placement == "rim"))
        if not reachable.any():
            raise ZoneError(
                "no standable ground lies where the zone could close; "
                'use zone.placement = "disc", or a larger first radius_share'
            )
        return ground.points()[reachable]

    def _slacks_m(self) -> list[float]:
        """Return how far each centre may be from the last."""
        slacks = [old - new for old, new in pairwise([self.first.radius_m, *self.radii_m])]
        if min(slacks) <= 0:
            raise ZoneError("each zone must be smaller than the one before it")
        return slacks

    def _steer_to(self, points: Floats, stream: HashStream) -> list[Circle]:
        """Where ground is scarce, draw the last centre first, then only angles that reach it."""
        x, _, z = points[int(stream.uniform() * len(points))].tolist()
        goal, slacks = Circle(x, z, 0), self._slacks_m()
        scale = 1.0 if self.placement == "rim" else self.first.gap_to(goal) / sum(slacks)
        steps_m = [slack_m * scale for slack_m in slacks]
        circles = [self.first]
        for index, (radius_m, step_m) in enumerate(zip(self.radii_m, steps_m, strict=True)):
            last = circles[-1]
            gap_m = last.gap_to(goal)
            least_m, most_m = _span_m(steps_m[index + 1 :])
            least_m, most_m = max(least_m, abs(gap_m - step_m)), min(most_m, gap_m + step_m)
            left_m = least_m + (most_m - least_m) * stream.uniform()
            cosine = (gap_m**2 + step_m**2 - left_m**2) / max(2 * gap_m * step_m, 1e-12)
            turn = math.copysign(math.acos(max(-1, min(1, cosine))), stream.uniform() - 0.5)
            angle = math.atan2(z - last.z, x - last.x) + turn
            circles.append(_moved(last, step_m, angle, radius_m))
        return circles


def _moved(circle: Circle, distance_m: float, angle: float, radius_m: float) -> Circle:
    x, z = circle.x + distance_m * math.cos(angle), circle.z + distance_m * math.sin(angle)
    return Circle(x, z, radius_m)


def _span_m(steps_m: Sequence[float]) -> tuple[float, float]:
    """Return the least and the greatest distance that steps of these lengths can cover."""
    return max(2 * max(steps_m, default=0) - sum(steps_m), 0), sum(steps_m)
