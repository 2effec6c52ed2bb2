"""The fire-rate accumulator: shots follow elapsed time, however that time is cut into steps.

Integers throughout, because 0.6 / 0.2 floors to 2 in floating point.
"""

import numpy as np

from constrictor.arrays import Ints, Mask

ELAPSED_MAX_US = 500_000


def shots_due(remainder_us: Ints, elapsed_us: Ints, interval_us: Ints) -> tuple[Ints, Ints]:
    """Return the shots to fire and the time left over.

    The remainder is negative while the wait after a slower weapon's shot is still running.
    """
    total_us = remainder_us + np.minimum(elapsed_us, ELAPSED_MAX_US)
    shots = np.maximum(total_us // interval_us, 0)
    return shots, total_us - shots * interval_us


def pull_trigger(
    wait_us: Ints, elapsed_us: Ints, interval_us: Ints, held: Mask, was_held: Mask
) -> tuple[Ints, Ints]:
    """Return the shots fired in this step, and the new wait until the next may be.

    The state is a wait, not a remainder, so that it outlasts a change of weapon. Time with the
    trigger up runs the wait down to nothing and no further: an opening shot is immediate, and
    idling banks none.
    """
    if not np.count_nonzero(held):
        return np.zeros(held.shape, np.int64), np.maximum(wait_us - elapsed_us, 0)
    holding_us = elapsed_us * (held & was_held)
    wait_us = np.maximum(wait_us - (elapsed_us - holding_us), 0)
    shots, remainder_us = shots_due(interval_us - wait_us, holding_us, interval_us)
    return shots * held, np.where(held, interval_us - remainder_us, wait_us)
