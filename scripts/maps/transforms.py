"""Applies the engine's transforms to whole arrays."""

import numpy as np

from constrictor.arrays import Floats
from godot import Transform3D


def transformed(points: Floats, transform: Transform3D) -> Floats:
    basis = transform.basis
    axes = np.array([tuple(basis.x), tuple(basis.y), tuple(basis.z)])
    moved: Floats = points @ axes + tuple(transform.origin)
    return moved
