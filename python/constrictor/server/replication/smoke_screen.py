"""The part of fog of war that smoke plays: pairs that are withheld though no wall is between."""

import numpy as np

from constrictor.match.state import State
from constrictor.shared import body_size, smoke
from constrictor.shared.body import eyes
from constrictor_kit.arrays import Floats, Mask
from constrictor_kit.timed import microseconds

LEAD_S = 0.05
"""Until the next snapshot, and a little more."""


def screened_pairs(state: State, known: Mask, latencies_s: Floats) -> Mask | None:
    """Tell which `known` pairs smoke hides now, and will until a snapshot could reach either.

    None stands for no pair, which is nearly always so.
    """
    if not any(entity.kind == smoke.KIND for entity in state.entities.values()):
        return None
    until_us = state.now_us + microseconds(max(float(latencies_s.max()), 0) + LEAD_S)
    clouds = smoke.clouds_of(state.world, state.entities.values(), state.now_us, until_us)
    first, second = np.divmod(known.ravel().nonzero()[0], len(known))
    first, second = first[first < second], second[first < second]
    heads = eyes(state.bodies)
    hidden = smoke.are_obscured(clouds, heads[first], heads[second])
    if not hidden.any():
        return None
    first, second = first[hidden], second[hidden]
    ahead_s = np.maximum(np.maximum(latencies_s[first], latencies_s[second]), 0)[:, None] + LEAD_S
    heads[:, 1] = state.bodies["position"][:, 1] + body_size.STANDING_HEIGHT_M
    ends = (heads[rows] + state.bodies["velocity"][rows] * ahead_s for rows in (first, second))
    hidden = smoke.are_obscured(clouds, *ends)
    screened = np.zeros_like(known)
    screened[first[hidden], second[hidden]] = screened[second[hidden], first[hidden]] = True
    return screened
