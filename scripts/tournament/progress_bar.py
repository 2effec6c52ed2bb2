"""A line that is redrawn on a terminal. Anywhere else it is printed at each tenth."""

import os
import time
from contextlib import suppress

from constrictor.tournament.table import progress_line
from scripts.system import output

_STDERR = 2
_STEPS = 10


class ProgressBar:
    def __init__(self, matches: int) -> None:
        self._matches, self._began_s = matches, time.monotonic()
        self._is_terminal, self._shown, self._step = os.isatty(_STDERR), "", 0

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._began_s

    def show(self, done: int) -> None:
        line = progress_line(done, self._matches, self.elapsed_s)
        if self._is_terminal:
            self._draw(line)
        elif (step := _STEPS * done // self._matches) > self._step:
            self._step = step
            print(line)

    def clear(self) -> None:
        """Call before printing anything."""
        self._draw("")

    def _draw(self, line: str) -> None:
        if line != self._shown:
            output.drain()
            with suppress(OSError):  # The terminal may have closed.
                os.write(_STDERR, f"\r{line:<{len(self._shown)}}\r{line}".encode())
            self._shown = line
