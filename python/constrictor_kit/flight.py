"""The line that a drop plane flies: a random chord of a circle."""

import math

import numpy as np

from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Travel, microseconds

_COURSE_SHARE = 0.8
"""Of the circle's radius: the line ends well inside it, so that nobody is put out at sea."""
_ASIDE_SHARE = 0.4


def plan_route(
    area: Circle,
    height_m: float,
    speed_m_per_s: float,
    start_us: int,
    random: np.random.Generator,
    duration_min_s: float = 0.0,
) -> Travel:
    angle, aside = random.uniform(0, math.tau), random.uniform(-_ASIDE_SHARE, _ASIDE_SHARE)
    along = np.array([math.cos(angle), 0, math.sin(angle)])
    middle = np.array([area.x, height_m, area.z], float)
    middle += np.array([-along[2], 0, along[0]]) * aside * area.radius_m
    half_m = math.sqrt(_COURSE_SHARE**2 - aside**2) * area.radius_m
    duration_us = microseconds(max(2 * half_m / speed_m_per_s, duration_min_s))
    origin, target = (tuple((middle + along * way).tolist()) for way in (-half_m, half_m))
    return Travel(start_us, duration_us, origin, target)
