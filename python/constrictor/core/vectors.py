"""Arithmetic on single vectors of plain floats, rounded exactly as `arrays` rounds its rows.

A numpy call costs as much as fifty float operations, so the few rows of a tick that need special
treatment are quicker done one at a time.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

Vector: TypeAlias = Sequence[float]


def dot3(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def unit3(x: float, y: float, z: float) -> Vector:
    """Scale to length 1. A zero vector stays zero."""
    size = max(math.sqrt(x * x + y * y + z * z), 1e-9)
    return x / size, y / size, z / size


def moved(start: Vector, way: Vector, amount: float) -> Vector:
    return start[0] + way[0] * amount, start[1] + way[1] * amount, start[2] + way[2] * amount
