"""The one way out for text. Writing a line never blocks and never raises, whatever reads it."""

import errno
import os
import select
import stat
import threading
import time
from collections.abc import Callable
from contextlib import suppress

RETRY_S = 0.25
STUCK_S = 2.0
"""At the end, a destination that takes nothing for this long is given up."""
_CHUNK_BYTES = 4096


class LineWriter:
    """Lines wait in a bounded queue for a thread. Past the bound they are dropped and counted.

    `deliver` is given whole lines. It returns how many bytes it wrote, or raises OSError, and is
    then tried again. `gap_notice` makes the line that stands where some were dropped.
    """

    def __init__(
        self,
        deliver: Callable[[memoryview], int],
        gap_notice: Callable[[int], bytes],
        bytes_max: int,
        pause_s: float = 0.0,
    ) -> None:
        """`pause_s` gathers lines between writes, which saves waking the thread for each."""
        self.dropped = 0
        self._deliver, self._gap_notice = deliver, gap_notice
        self._bytes_max, self._pause_s = bytes_max, pause_s
        self._queue: list[bytes] = []
        self._queued_bytes = self._untold = self._writes = 0
        self._is_failing = self._is_closing = False
        self._changed = threading.Condition()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_half_full(self) -> bool:
        return self._queued_bytes > self._bytes_max // 2

    def write(self, lines: bytes) -> None:
        with self._changed:
            if self._untold or self._queued_bytes + len(lines) > self._bytes_max:
                self.dropped += lines.count(b"\n")
                self._untold += lines.count(b"\n")
            else:
                self._queue.append(lines)
                self._queued_bytes += len(lines)
            self._changed.notify_all()

    def drain(self) -> None:
        """Wait for the queue to empty, for as long as it is moving."""
        with self._changed:
            while (self._queued_bytes or self._untold) and not self._is_failing:
                if not self._changed.wait_for(self._progress_since(self._writes), STUCK_S):
                    return

    def close(self) -> None:
        self._is_failing = False  # It gets one more try.
        self.drain()
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()

    def _progress_since(self, writes: int) -> Callable[[], bool]:
        return lambda: self._writes != writes

    def _run(self) -> None:
        while not self._is_closing:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._untold or self._is_closing)
                if not self._queue and self._untold:
                    self._queue, self._untold = [self._gap_notice(self._untold)], 0
                    self._queued_bytes += len(self._queue[0])
                data, self._queue = memoryview(b"".join(self._queue)), []
            while data and not self._is_closing:
                data = data[self._attempt(data) :]
            time.sleep(self._pause_s)

    def _attempt(self, data: memoryview) -> int:
        try:
            written = self._deliver(data)
        except OSError:
            written = 0
        with self._changed:
            self._queued_bytes, self._writes = self._queued_bytes - written, self._writes + 1
            self._is_failing = not written
            self._changed.notify_all()
        time.sleep(0 if written else RETRY_S)
        return written


def write_lines(descriptor: int, data: memoryview) -> int:
    """Write some of `data`. A file that fills up is left ending on a whole line."""
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        # In pieces that a pipe takes whole, so that a slow reader is seen to be moving.
        piece = data[: bytes(data[:_CHUNK_BYTES]).rfind(b"\n") + 1 or _CHUNK_BYTES]
        try:
            return os.write(descriptor, piece)
        except BlockingIOError:
            select.select([], [descriptor], [])
            return os.write(descriptor, piece)
    written = os.write(descriptor, data)
    if written < len(data) and (spare := written - bytes(data[:written]).rfind(b"\n") - 1):
        with suppress(OSError):
            os.ftruncate(descriptor, os.lseek(descriptor, -spare, os.SEEK_CUR))
            written -= spare
    if not written:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return written
