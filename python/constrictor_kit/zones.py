"""The safe zone: circles drawn from a secret, announced one at a time, and the damage outside."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from constrictor_kit.arrays import Floats, Ints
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


def radii_m(first: Circle, phases: Sequence[PhaseRules]) -> tuple[float, ...]:
    return tuple(first.radius_m * phase.radius_share for phase in phases)


def next_due(plan: Sequence[Shrink], current: Shrink | None, now_us: int) -> Shrink | None:
    """Return the phase to announce now, if any: each is kept secret until the last has ended."""
    if current is None:
        return plan[0]
    following = current.phase + 1
    return plan[following] if now_us >= current.end_us and following < len(plan) else None


def last_round_pulse_us(now_us: int, interval_s: float) -> int:
    """Counted from here, pulses fall on multiples of the interval, and so on a game's ticks."""
    return now_us - now_us % _interval_us(interval_s)


def _interval_us(interval_s: float) -> int:
    return max(microseconds(interval_s), 1)


class ZoneRun:
    """A planned zone under way, on the computer that decides."""

    def __init__(self, plan: Sequence[Shrink], pulse_us: int) -> None:
        """Damage falls due a whole number of intervals after `pulse_us`."""
        self.shrink: Shrink | None = None
        """The phase in force."""
        self.damage = 0.0
        """What being outside costs at the last `pulse`. It is 0 between two intervals."""
        self._plan = plan
        self._pulse_us = pulse_us

    def announce(self, now_us: int) -> Shrink | None:
        """Begin the next phase, if it is due."""
        due = next_due(self._plan, self.shrink, now_us)
        self.shrink = due or self.shrink
        return due

    def pulse(self, now_us: int, interval_s: float) -> None:
        """Set `damage`, for the intervals that have gone by."""
        interval_us = _interval_us(interval_s)
        elapsed_us = (now_us - self._pulse_us) // interval_us * interval_us
        self.damage = 0.0
        if self.shrink and elapsed_us > 0:
            self._pulse_us += elapsed_us
            counted_us = min(elapsed_us, interval_us + _HURT_GAP_MAX_US)
            self.damage = self.shrink.damage_per_s * counted_us / SECOND_US

    def outsiders(self, positions: Floats, now_us: int) -> Ints:
        """Return the rows of (n, 3) positions that `damage` falls on."""
        assert self.shrink is not None, "there is damage only once a phase has been announced"
        return (~self.shrink.at(now_us).contains(positions)).nonzero()[0]


def schedule(
    phases: Sequence[PhaseRules],
    circles: Sequence[Circle],
    start_us: int,
    pace: float = 1.0,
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


def check_reach(first: Circle, radii_m: Sequence[float], placement: str, ground: Ground) -> None:
    """Raise `ZoneError` unless `nest_circles` will succeed, whatever the secret."""
    _closing_points(first, _slacks_m(first, radii_m), placement, ground)


def nest_circles(
    first: Circle, radii_m: Sequence[float], placement: str, ground: Ground | None, secret: bytes
) -> list[Circle]:
    """Draw circles, each wholly inside the last, that close on standable ground, if given."""
    slacks, stream = _slacks_m(first, radii_m), HashStream(secret)
    for _ in range(_TRIES_MAX):
        circles = [first]
        for radius_m, slack_m in zip(radii_m, slacks, strict=True):
            share = 1.0 if placement == "rim" else math.sqrt(stream.uniform())
            circles.append(
                _moved(circles[-1], slack_m * share, stream.uniform() * math.tau, radius_m)
            )
        if ground is None or ground.holds(circles[-1].x, circles[-1].z):
            return circles
    assert ground is not None
    return _steer_to_ground(first, radii_m, slacks, placement, ground, stream)


def _moved(circle: Circle, distance_m: float, angle: float, radius_m: float) -> Circle:
    x, z = circle.x + distance_m * math.cos(angle), circle.z + distance_m * math.sin(angle)
    return Circle(x, z, radius_m)


def _span_m(steps_m: Sequence[float]) -> tuple[float, float]:
    """Return the least and the greatest distance that steps of these lengths can cover."""
    return max(2 * max(steps_m, default=0) - sum(steps_m), 0), sum(steps_m)


def _slacks_m(first: Circle, radii_m: Sequence[float]) -> list[float]:
    """Return how far each centre may be from the last."""
    slacks = [old - new for old, new in pairwise([first.radius_m, *radii_m])]
    if min(slacks) <= 0:
        raise ZoneError("each zone must be smaller than the one before it")
    return slacks


def _closing_points(
    first: Circle, slacks: Sequence[float], placement: str, ground: Ground
) -> Floats:
    least_m, most_m = _span_m(slacks)
    distances = first.distances(ground.points())
    reachable = (distances <= most_m) & (distances >= least_m * (placement == "rim"))
    if not reachable.any():
        raise ZoneError(
            "no standable ground lies where the zone could close; "
            'use zone.placement = "disc", or a larger first radius_share'
        )
    return ground.points()[reachable]


def _steer_to_ground(
    first: Circle,
    radii_m: Sequence[float],
    slacks: Sequence[float],
    placement: str,
    ground: Ground,
    stream: HashStream,
) -> list[Circle]:
    """Where ground is scarce, draw the last centre first, then only angles that still reach it."""
    points = _closing_points(first, slacks, placement, ground)
    x, _, z = points[int(stream.uniform() * len(points))].tolist()
    goal = Circle(x, z, 0)
    scale = 1.0 if placement == "rim" else first.gap_to(goal) / sum(slacks)
    steps_m = [slack_m * scale for slack_m in slacks]
    circles = [first]
    for index, (radius_m, step_m) in enumerate(zip(radii_m, steps_m, strict=True)):
        last = circles[-1]
        gap_m = last.gap_to(goal)
        least_m, most_m = _span_m(steps_m[index + 1 :])
        least_m, most_m = max(least_m, abs(gap_m - step_m)), min(most_m, gap_m + step_m)
        left_m = least_m + (most_m - least_m) * stream.uniform()
        cosine = (gap_m**2 + step_m**2 - left_m**2) / max(2 * gap_m * step_m, 1e-12)
        turn = math.copysign(math.acos(max(-1, min(1, cosine))), stream.uniform() - 0.5)
        circles.append(_moved(last, step_m, math.atan2(z - last.z, x - last.x) + turn, radius_m))
    return circles
