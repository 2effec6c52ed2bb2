"""What the game adds to the kit's array types and row-wise vector arithmetic."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from constrictor_kit.arrays import Floats, length

Records: TypeAlias = NDArray[Any]
"""A structured array, such as bodies or commands."""

FLAT = np.array([1.0, 0.0, 1.0])
"""Multiplying by this drops the height."""


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]
