"""Turns the engine's answers about capsules into `Contacts`."""

from constrictor.core.vectors import Vector, dot3, moved
from constrictor.loops import loop
from constrictor_kit.rows import Span


@loop
def distinct(heights_m: Span[float]) -> list[float]:
    heights: list[float] = []
    for row in range(len(heights_m)):
        if (row == 0 or heights_m[row] != heights_m[row - 1]) and heights_m[row] not in heights:
            heights.append(heights_m[row])
    return heights


@loop
def measure_depths(
    centres: Span[Vector],
    height_m: float,
    radius_m: float,
    points: Span[Vector],
    normals: Span[Vector],
    depths_m: Span[float],
) -> None:
    """Take each solid's deepest point, with no normal for none. Clear those that do not overlap."""
    for row in range(len(depths_m)):
        outward = normals[row]
        # The capsule's own deepest point lies furthest behind the solid's.
        reach_m = radius_m + (height_m / 2 - radius_m) * abs(outward[1])
        depths_m[row] = dot3(moved(points[row], centres[row], -1.0), outward) + reach_m
        if depths_m[row] <= 0 or not dot3(outward, outward):
            depths_m[row], normals[row] = 0.0, (0.0, 0.0, 0.0)
