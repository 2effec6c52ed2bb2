"""Names for the numpy arrays that the rules pass around, and row-wise vector arithmetic."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from constrictor_kit.arrays import UP as UP
from constrictor_kit.arrays import Floats as Floats
from constrictor_kit.arrays import Ints as Ints
from constrictor_kit.arrays import Mask as Mask
from constrictor_kit.arrays import dot as dot
from constrictor_kit.arrays import length as length

Records: TypeAlias = NDArray[Any]
"""A structured array, such as bodies or commands."""

FLAT = np.array([1.0, 0.0, 1.0])
"""Multiplying by this drops the height."""


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]
