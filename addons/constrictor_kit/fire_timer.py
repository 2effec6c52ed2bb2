"""Accumulator shooting: a weapon's fire rate, whatever the frame rate."""

import math
from typing import Any

from addons.constrictor_kit.editing import rest_in_editor
from constrictor_kit.accumulator import ELAPSED_MAX_US, ShotBudget, Trigger
from constrictor_kit.timed import SECOND_US, microseconds
from godot import Engine, Node, Time, export, export_group, exposed, signal

_INTERVAL_MIN_S = 0.001
_STEP_MAX_S = 3600.0
_SLOW_FRAME_S = 0.05


@exposed(global_name=True, icon="icons/fire_timer.svg", tool=True)
class FireTimer(Node):
    """Turns elapsed time into shots, and keeps the remainder, so that slow frames lose none."""

    fired = signal(shots=int)
    """From `step`, whenever any are due."""

    export_group("Fire rate")
    interval_s = export(float, default=0.2, range=(0.01, 5, 0.001, "or_greater", "suffix:s"))
    """The time between shots. A new value starts with the next shot."""
    catch_up_s = export(float, default=ELAPSED_MAX_US / SECOND_US, range=(0, 5, 0.01, "suffix:s"))
    """The most time that one step makes up for, and how far a client's claims may bunch up."""

    comings_and_goings = 0
    """It rises as any timer enters or leaves the tree, so that bodies know to look for theirs."""

    def __init__(self) -> None:
        self._asked_us = self._played_us = 0
        self.reset()

    def step(self, delta: float, held: bool) -> int:
        """Return the shots due. Call it every frame, whether or not the trigger is held.

        A press fires at once if the weapon is ready. Tapping is no faster than holding.
        """
        if not held and self._trigger.is_at_rest:
            return 0
        elapsed_s = min(delta, _STEP_MAX_S) if delta > 0 else 0.0
        if shots := self._trigger.step(elapsed_s * SECOND_US, bool(held), *self._limits_us()):
            self.fired.emit(shots)
        return shots

    def allow(self, shots: object) -> int:
        """On the authority, return how many of a client's claimed shots time permits.

        Keep one timer for each player. Pass the claim as it came: what is no number gets 0.
        """
        if not (isinstance(shots, int) or (isinstance(shots, float) and math.isfinite(shots))):
            return 0
        # A game that runs fast fires fast. One that is slowed may be so on this computer alone.
        before_us, self._asked_us = self._asked_us, Time.get_ticks_usec()
        self._played_us += round((self._asked_us - before_us) * max(Engine.time_scale, 1.0))
        return self._budget.allow(int(shots), self._played_us, *self._limits_us())

    def reset(self) -> None:
        """Make the weapon ready, as on a respawn."""
        self._trigger, self._budget = Trigger(), ShotBudget()

    @property
    def memory(self) -> list[Any]:
        """All that `step` remembers. A PredictedBody saves it, and puts it back to replay."""
        return self._trigger.save()

    @memory.setter
    def memory(self, saved: list[Any]) -> None:
        self._trigger.restore(saved)

    def _limits_us(self) -> tuple[int, int]:
        interval_s, catch_up_s = max(_INTERVAL_MIN_S, self.interval_s), max(0.0, self.catch_up_s)
        return microseconds(interval_s), microseconds(catch_up_s)

    def _enter_tree(self) -> None:
        FireTimer.comings_and_goings += 1

    def _exit_tree(self) -> None:
        FireTimer.comings_and_goings += 1

    def _ready(self) -> None:
        rest_in_editor(self)

    def _get_configuration_warnings(self) -> list[str]:
        found = []
        if self.interval_s < _INTERVAL_MIN_S:
            found.append(f"interval_s is too short, and counts as {_INTERVAL_MIN_S:g} s.")
        if self.catch_up_s < _SLOW_FRAME_S:
            found.append(f"With catch_up_s under {_SLOW_FRAME_S:g} s, slow frames lose shots.")
        return found
