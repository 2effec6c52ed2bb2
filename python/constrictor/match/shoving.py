"""Nudges overlapping players apart by their velocity, so that walls still have the last word."""

import numpy as np

from constrictor.core.arrays import Records
from constrictor.loops import loop
from constrictor.shared import body, body_size
from constrictor.shared.body import Body
from constrictor_kit.rows import Span

_SHOVE_M_PER_S = 4.0
_WIDTH_M = 2 * body_size.RADIUS_M
_ABREAST_M = _WIDTH_M + 0.01
"""With room for rounding."""


def shove_apart(bodies: Records) -> None:
    landed = body.has_landed(bodies["stance"]).nonzero()[0]
    for one, other in sorted(_abreast(bodies, landed, np.empty(len(landed)))):
        offset = bodies["position"][one] - bodies["position"][other]
        gap = np.hypot(offset[0], offset[2])
        if gap < _WIDTH_M and abs(offset[1]) < body_size.CROUCHING_HEIGHT_M:
            gap_m = float(gap)
            way = offset * (1, 0, 1) / gap_m if gap_m > 1e-4 else np.array([1.0, 0, 0])
            for row, away in ((one, way), (other, -way)):
                velocity = bodies["velocity"][row]
                wanted = _SHOVE_M_PER_S * (1 - gap_m / _WIDTH_M)
                velocity += away * max(wanted - float(velocity @ away), 0)


@loop
def _abreast(bodies: Span[Body], landed: Span[int], easts: Span[float]) -> list[tuple[int, int]]:
    """List the pairs who are that near on both axes. `easts` is room to work in."""
    pairs = []
    for later in range(len(landed)):
        east, _, south = bodies[landed[later]].position
        easts[later] = east
        for earlier in range(later):
            if (
                abs(easts[earlier] - east) < _ABREAST_M
                and abs(bodies[landed[earlier]].position[2] - south) < _ABREAST_M
            ):
                pairs.append((landed[earlier], landed[later]))
    return pairs
