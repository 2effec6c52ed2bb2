"""Client-side prediction: remembers each input and its result, and replays after a wrong guess."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

Input = TypeVar("Input")


class Guess(NamedTuple, Generic[Input]):
    number: int
    input: Input
    result: bytes
    """The whole state after the input."""


class Predictor(Generic[Input]):
    def __init__(self, unconfirmed_max: int, number: int = 0) -> None:
        self.number = number
        """Of the last input made."""
        self.confirmed = number
        """Of the last input that the authority has run."""
        self.expected = b""
        """What the authority's state should be after that one."""
        self._guesses: deque[Guess[Input]] = deque(maxlen=unconfirmed_max)

    def record(self, given: Input, result: bytes) -> None:
        self.number += 1
        self._guesses.append(Guess(self.number, given, result))

    def recent(self, count: int) -> list[Guess[Input]]:
        """Return the last `count` guesses, less any that are confirmed."""
        return list(islice(self._guesses, max(len(self._guesses) - count, 0), None))

    def confirm(self, number: int) -> None:
        self.confirmed = number
        while self._guesses and self._guesses[0].number <= number:
            self.expected = self._guesses.popleft().result

    def replay(self, truth: bytes, step: Callable[[Input], bytes]) -> None:
        """Once the state has been set to `truth`, run every unconfirmed input again."""
        self.expected = truth
        for index, (number, given, _) in enumerate(list(self._guesses)):
            self._guesses[index] = Guess(number, given, step(given))
