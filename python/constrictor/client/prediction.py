"""Runs the player's own Commands at once, and reconciles with the server when it disagrees."""

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.ticks import TICKS_PER_SECOND
from constrictor.shared import body
from constrictor.shared.step import Outcome, Stepper
from constrictor_kit.arrays import Floats, length
from constrictor_kit.predictor import Predictor
from constrictor_kit.timed import SECOND_US, unwrap

UNCONFIRMED_MAX = 2 * TICKS_PER_SECOND
SNAP_M = 3.0
"""A larger correction is shown at once; a smaller one fades."""
_NOTICED_M = 1e-4
"""Less is rounding, as when a body settles on the floor it was spawned on."""
_HALF_LIFE_US = SECOND_US // 14


class Prediction:
    def __init__(self, stepper: Stepper, player: int) -> None:
        self.body = np.zeros(1, body.BODY)
        self.predictor = Predictor[Records](UNCONFIRMED_MAX)
        self.corrections = 0
        """Times that the server has moved a living body from where it was predicted."""
        self.stepper = stepper
        self._player = np.array([player])
        self._previous: Floats = np.zeros(3)
        self._error: Floats = np.zeros(3)

    def run(self, command: Records) -> Outcome:
        self._previous = self.body["position"][0].astype(np.float64)
        outcome = self.stepper.step(self.body, self._player, command)
        self.predictor.record(command, self.body.tobytes())
        return outcome

    def recent_commands(self, count: int) -> bytes:
        """Return the last `count` commands, less any that the server has confirmed."""
        return b"".join(guess.input.tobytes() for guess in self.predictor.recent(count))

    def confirm(self, last_run_low_bits: int) -> None:
        self.predictor.confirm(unwrap(last_run_low_bits, 16, self.predictor.number))

    def reconcile(self, truth: Records) -> None:
        """Adopt the server's body as of the last confirmed command, and replay those after it."""
        if truth.tobytes() == self.predictor.expected:
            return
        before, self.body = self.body, body.copy_of(truth)
        self.predictor.replay(truth.tobytes(), self._replay)
        shift = (self.body["position"][0] - before["position"][0]).astype(np.float64)
        self._previous = self._previous + shift
        same_life = before["life"][0] == truth["life"][0]
        continuous = same_life and body.is_present(before)[0] and body.is_present(truth)[0]
        self.corrections += bool(continuous and length(shift) > _NOTICED_M)
        self._error = self._error - shift
        if not continuous or length(self._error) > SNAP_M:
            self._error = np.zeros(3)

    def _replay(self, command: Records) -> bytes:
        self.stepper.step(self.body, self._player, command, is_replay=True)
        return self.body.tobytes()

    def drawn_position(self, tick_share: float, elapsed_us: int) -> Floats:
        """Blend the last two ticks, so that motion is smooth at any frame rate."""
        self._error = self._error * 0.5 ** (max(elapsed_us, 0) / _HALF_LIFE_US)
        current: Floats = self.body["position"][0]
        drawn: Floats = self._previous + (current - self._previous) * tick_share + self._error
        return drawn
