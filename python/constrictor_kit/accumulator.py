"""The fire-rate accumulator: shots follow elapsed time, however that time is cut into steps.

Integers throughout, because 0.6 / 0.2 floors to 2 in floating point.
"""

from collections.abc import Sequence
from typing import Any

ELAPSED_MAX_US = 500_000
"""The most time that one step makes up for, unless told otherwise."""


def count_shots(
    remainder_us: int, elapsed_us: int, interval_us: int, catch_up_us: int
) -> tuple[int, int]:
    """Return the shots to fire and the time left over.

    The remainder is negative while the wait after a slower weapon's shot is still running.
    """
    total_us = remainder_us + min(elapsed_us, catch_up_us)
    shots = max(total_us // interval_us, 0)
    return shots, total_us - shots * interval_us


def pull(
    wait_us: int, elapsed_us: int, interval_us: int, held: bool, was_held: bool, catch_up_us: int
) -> tuple[int, int]:
    """Return the shots fired in this step, and the new wait until the next may be.

    The state is a wait, not a remainder, so that it outlasts a change of weapon. Time with the
    trigger up runs the wait down to nothing and no further: an opening shot is immediate, and
    idling banks none.
    """
    holding_us = elapsed_us if held and was_held else 0
    wait_us = max(wait_us - (elapsed_us - holding_us), 0)
    if not held:
        return 0, wait_us
    shots, remainder_us = count_shots(interval_us - wait_us, holding_us, interval_us, catch_up_us)
    return shots, interval_us - remainder_us


class Trigger:
    """`pull` for one weapon, with time as it comes from a game's frames."""

    def __init__(self) -> None:
        self._wait_us, self._was_held, self._spare_us = 0, False, 0.0

    @property
    def is_at_rest(self) -> bool:
        """Then a step with the trigger up would change nothing that matters."""
        return not (self._wait_us or self._was_held)

    def save(self) -> list[Any]:
        return [self._wait_us, self._was_held, self._spare_us]

    def restore(self, saved: Sequence[Any]) -> None:
        self._wait_us, self._was_held, self._spare_us = saved

    def step(self, elapsed_us: float, held: bool, interval_us: int, catch_up_us: int) -> int:
        # A sixtieth of a second is no whole number of microseconds, so the fraction is carried.
        whole_us = round(elapsed_us + self._spare_us)
        self._spare_us += elapsed_us - whole_us
        shots, self._wait_us = pull(
            self._wait_us, whole_us, interval_us, held, self._was_held, catch_up_us
        )
        self._was_held = held
        return shots


class ShotBudget:
    """Judges the shots that a client claims: a token bucket that holds time.

    Over any span it grants no more than 1 + (span + catch-up) / interval, so claims that the
    network has bunched together pass, and a liar gains one short burst and no higher rate.
    """

    def __init__(self) -> None:
        self._paid_until_us: int | None = None

    def allow(self, claimed: int, now_us: int, interval_us: int, catch_up_us: int) -> int:
        earliest_us = now_us - catch_up_us - interval_us
        if self._paid_until_us is None or self._paid_until_us < earliest_us:
            self._paid_until_us = earliest_us
        granted = max(min(claimed, (now_us - self._paid_until_us) // interval_us), 0)
        self._paid_until_us += granted * interval_us
        return granted
