"""Circles on the ground plane."""

from constrictor_kit.geometry import Circle as Circle
