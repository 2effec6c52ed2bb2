"""The server's terminal: it tells what happens, and takes typed commands."""

import io
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from scripts.system.process import utc_time

LINE_BYTES_MAX = 1024
LINES_WAITING_MAX = 64
_RETRY_S = 0.2


def print_dated(text: str) -> None:
    print(utc_time(), text)


class _TypedLines(io.TextIOBase):
    """`sys.stdin` while the console reads the real one, for `breakpoint()` and `input()`."""

    def __init__(self, lines: queue.Queue[str]) -> None:
        self._lines, self.has_ended = lines, False

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        while not (self.has_ended and self._lines.empty()):
            with suppress(queue.Empty):
                return self._lines.get(timeout=_RETRY_S) + "\n"
        return ""


class Console:
    def __init__(self, stop: Callable[[], None], *, until_input_ends: bool) -> None:
        self._stop, self._until_input_ends = stop, until_input_ends
        self._lines: queue.Queue[str] = queue.Queue(LINES_WAITING_MAX)
        if sys.platform != "win32":  # Or a background job that uses its terminal is suspended.
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        # With `until_input_ends` the input is another program's, and nobody types there.
        self._input = _TypedLines(self._lines)
        sys.stdin = None if until_input_ends else self._input
        threading.Thread(target=self._read, daemon=True).start()

    def run_commands(self, run: Callable[[str], str]) -> None:
        for _ in range(self._lines.qsize()):
            if reply := run(self._lines.get()):
                print(reply)

    def _read(self) -> None:
        """Unbuffered, since a thread that holds `sys.stdin`'s lock would abort Python's exit."""
        pending = b""
        try:
            while chunk := _read_input():
                *lines, pending = (pending + chunk).split(b"\n")
                pending = pending[:LINE_BYTES_MAX]
                for line in lines:
                    self._lines.put(line.decode("utf-8", "replace"))
        except OSError:
            pass  # There is no input to read.
        self._input.has_ended = True
        if self._until_input_ends:
            self._stop()


def _read_input() -> bytes:
    """Wait out being in the background, and an input that another program made non-blocking."""
    while True:
        try:
            return os.read(0, LINE_BYTES_MAX)
        except OSError as error:
            if not (isinstance(error, BlockingIOError) or os.isatty(0)):
                raise
        time.sleep(_RETRY_S)
