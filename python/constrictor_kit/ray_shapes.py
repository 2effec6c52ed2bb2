"""Where a ray meets a simple shape, by arithmetic: the engine cannot test a pose from the past.

A crossing is the pair of distances at which the ray enters and leaves. A miss leaves first.
"""

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import TypeAlias

Triple: TypeAlias = Sequence[float]
Crossing: TypeAlias = tuple[float, float]
Strike: TypeAlias = tuple[float, Triple]
"""A distance, which is infinite for a miss, and the surface's normal there, of any length."""


def cross_ball(direction: Triple, centre: Triple, radius: float) -> Crossing:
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


def cross_column(direction: Triple, foot: Triple, radius: float, height: float) -> Crossing:
    """An upright cylinder, whose lower face is centred on `foot`."""
    x, y, z = foot
    enter, leave = cross_ball((direction[0], 0.0, direction[2]), (x, 0.0, z), radius)
    low, high = cross_slab(direction[1], y, y + height)
    return max(enter, low), min(leave, high)


def first_inside(crossing: Crossing) -> float:
    """Return the distance at which the ray is first inside, or infinity."""
    enter = max(crossing[0], 0.0)
    return enter if enter <= crossing[1] else math.inf


def meet_ball(start: Triple, direction: Triple, radius: float) -> Strike:
    """This shape, like those below, is centred on the origin, with its axis along Y."""
    (x, y, z), (u, v, w) = start, direction
    distance = first_inside(cross_ball(direction, (-x, -y, -z), radius))
    return distance, (x + u * distance, y + v * distance, z + w * distance)


def meet_cylinder(start: Triple, direction: Triple, radius: float, height: float) -> Strike:
    (x, y, z), (u, v, w) = start, direction
    foot = -y - height / 2
    distance = first_inside(cross_column(direction, (-x, foot, -z), radius, height))
    if distance == cross_slab(v, foot, foot + height)[0]:
        return distance, (0.0, -v, 0.0)
    return distance, (x + u * distance, 0.0, z + w * distance)


def meet_capsule(start: Triple, direction: Triple, radius: float, height: float) -> Strike:
    (x, y, z), half = start, max(height / 2 - radius, 0.0)
    ends = (meet_ball((x, y + shift, z), direction, radius) for shift in (half, -half))
    return min(*ends, meet_cylinder(start, direction, radius, 2 * half), key=itemgetter(0))


def meet_box(start: Triple, direction: Triple, *size: float) -> Strike:
    slabs = [
        cross_slab(speed, -place - side / 2, -place + side / 2)
        for place, speed, side in zip(start, direction, size, strict=True)
    ]
    enter, leave = max(slab[0] for slab in slabs), min(slab[1] for slab in slabs)
    normal = [-speed * (slab[0] == enter) for speed, slab in zip(direction, slabs, strict=True)]
    return first_inside((enter, leave)), normal
