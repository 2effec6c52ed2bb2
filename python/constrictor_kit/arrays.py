"""Names for the numpy arrays that the rules pass around, and row-wise vector arithmetic."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

UP = np.array([0.0, 1.0, 0.0])


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products of 3D vectors, summed in a fixed order so that every computer rounds alike."""
    product = a * b
    return product[..., 0] + product[..., 1] + product[..., 2]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))
