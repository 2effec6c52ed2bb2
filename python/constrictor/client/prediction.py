"""Runs the player's own Commands at once, and reconciles with the server when it disagrees."""

from collections import deque
from typing import NamedTuple

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.ticks import TICKS_PER_SECOND, unwrap
from constrictor.shared import body
from constrictor.shared.step import Outcome, Stepper
from constrictor_kit.arrays import Floats, length
from constrictor_kit.timed import SECOND_US

UNCONFIRMED_MAX = 2 * TICKS_PER_SECOND
SNAP_M = 3.0
"""A larger correction is shown at once; a smaller one fades."""
_NOTICED_M = 1e-4
"""Less is rounding, as when a body settles on the floor it was spawned on."""
_HALF_LIFE_US = SECOND_US // 14


class _Guess(NamedTuple):
    number: int
    command: Records
    result: bytes


class Prediction:
    def __init__(self, stepper: Stepper, player: int) -> None:
        self.body = np.zeros(1, body.BODY)
        self.number = 0
        """Of the last command made."""
        self.confirmed = 0
        self.corrections = 0
        """Times that the server has moved a living body from where it was predicted."""
        self.stepper = stepper
        self._player = np.array([player])
        self._guesses: deque[_Guess] = deque(maxlen=UNCONFIRMED_MAX)
        self._confirmed_result = b""
        self._previous: Floats = np.zeros(3)
        self._error: Floats = np.zeros(3)

    def run(self, command: Records) -> Outcome:
        self.number += 1
        self._previous = self.body["position"][0].astype(np.float64)
        outcome = self.stepper.step(self.body, self._player, command)
        self._guesses.append(_Guess(self.number, command, self.body.tobytes()))
        return outcome

    def recent_commands(self, count: int) -> bytes:
        """Return the last `count` commands, less any that the server has confirmed."""
        return b"".join(guess.command.tobytes() for guess in list(self._guesses)[-count:])

    def confirm(self, last_run_low_bits: int) -> None:
        self.confirmed = unwrap(last_run_low_bits, 16, self.number)
        while self._guesses and self._guesses[0].number <= self.confirmed:
            self._confirmed_result = self._guesses.popleft().result

    def reconcile(self, truth: Records) -> None:
        """Adopt the server's body as of the last confirmed command, and replay those after it."""
        if truth.tobytes() == self._confirmed_result:
            return
        self._confirmed_result, before, self.body = truth.tobytes(), self.body, body.copy_of(truth)
        for index, guess in enumerate(list(self._guesses)):
            self.stepper.step(self.body, self._player, guess.command, is_replay=True)
            self._guesses[index] = guess._replace(result=self.body.tobytes())
        shift = (self.body["position"][0] - before["position"][0]).astype(np.float64)
        self._previous = self._previous + shift
        same_life = before["life"][0] == truth["life"][0]
        continuous = same_life and body.is_present(before)[0] and body.is_present(truth)[0]
        self.corrections += bool(continuous and length(shift) > _NOTICED_M)
        self._error = self._error - shift
        if not continuous or length(self._error) > SNAP_M:
            self._error = np.zeros(3)

    def drawn_position(self, tick_share: float, elapsed_us: int) -> Floats:
        """Blend the last two ticks, so that motion is smooth at any frame rate."""
        self._error = self._error * 0.5 ** (max(elapsed_us, 0) / _HALF_LIFE_US)
        current: Floats = self.body["position"][0]
        drawn: Floats = self._previous + (current - self._previous) * tick_share + self._error
        return drawn
