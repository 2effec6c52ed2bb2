"""Where a ray meets a simple shape, by arithmetic: the engine cannot test a pose from the past.

A crossing is the pair of distances at which the ray enters and leaves. A miss leaves first.
"""

import math
from typing import TypeAlias

from constrictor_kit.timed import Point

Crossing: TypeAlias = tuple[float, float]


def cross_ball(direction: Point, centre: Point, radius: float) -> Crossing:
    """The ray starts at the origin."""
    (u, v, w), (x, y, z) = direction, centre
    speed = max(u * u + v * v + w * w, 1e-18)
    middle = (u * x + v * y + w * z) / speed
    square = middle * middle - (x * x + y * y + z * z - radius**2) / speed
    half = math.copysign(math.sqrt(abs(square)), square)
    return middle - half, middle + half


def cross_slab(speed: float, low: float, high: float) -> Crossing:
    """Along one axis."""
    speed = speed or 1e-12
    return min(low / speed, high / speed), max(low / speed, high / speed)


def cross_column(direction: Point, foot: Point, radius: float, height: float) -> Crossing:
    """An upright cylinder, whose lower face is centred on `foot`."""
    x, y, z = foot
    enter, leave = cross_ball((direction[0], 0.0, direction[2]), (x, 0.0, z), radius)
    low, high = cross_slab(direction[1], y, y + height)
    return max(enter, low), min(leave, high)


def first_inside(crossing: Crossing) -> float:
    """Return the distance at which the ray is first inside, or infinity."""
    enter = max(crossing[0], 0.0)
    return enter if enter <= crossing[1] else math.inf
