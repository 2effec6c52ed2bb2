"""Sends standard output and standard error through `LineWriter`, so that `print` is always safe."""

import atexit
import functools
import io
import os
import select
import sys
import threading

from scripts.system.line_writer import LineWriter, write_lines

QUEUE_BYTES_MAX = 1024 * 1024
LINE_CHARS_MAX = 64 * 1024
_STDERR = 2

_writers: list[LineWriter] = []


class _Stream(io.TextIOBase):
    def __init__(self, descriptor: int, encoding: str, writer: LineWriter) -> None:
        self._descriptor, self._encoding, self._writer = descriptor, encoding, writer
        self._unfinished = threading.local()

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        """Each thread's line waits for its end, so that none is cut into another's."""
        pending = getattr(self._unfinished, "text", "") + text
        lines, newline, rest = pending.rpartition("\n")
        self._unfinished.text = rest[:LINE_CHARS_MAX]
        if newline:
            self._writer.write((lines + newline).encode(self._encoding, "backslashreplace"))
        return len(text)


def install() -> None:
    """Under the editor, text goes to its Output panel and is left to."""
    by_descriptor: dict[int, LineWriter] = {}
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            own = stream.fileno()
            # Two streams into one place share a queue, which keeps their lines in order.
            shared = next((other for other in by_descriptor if _is_one_place(other, own)), own)
            if shared == own:
                deliver = functools.partial(write_lines, own)
                by_descriptor[own] = writer = LineWriter(deliver, _gap_notice, QUEUE_BYTES_MAX)
                _writers.append(writer)
                atexit.register(writer.close)
            setattr(sys, name, _Stream(own, stream.encoding, by_descriptor[shared]))


def _is_one_place(first: int, second: int) -> bool:
    if not os.fstat(first).st_ino:  # Windows numbers no pipe or console, so all would be alike.
        return os.isatty(first) and os.isatty(second)
    return os.path.sameopenfile(first, second)


def drain() -> None:
    """Wait for what has been printed, before writing to a descriptor directly."""
    for writer in _writers:
        writer.drain()


def dropped_lines() -> int:
    return sum(writer.dropped for writer in _writers)


def has_room() -> bool:
    """Tell whether the engine, which writes its errors itself, could do so without waiting."""
    if sys.platform == "win32":  # It cannot ask that of a pipe.
        return not any(writer.is_half_full for writer in _writers)
    return bool(select.select([], [_STDERR], [], 0)[1])


def _gap_notice(lines: int) -> bytes:
    return f"constrictor: dropped {lines} lines of output that were not being read\n".encode()
