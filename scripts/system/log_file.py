"""Writes the match log, as JSON Lines: whole lines only, off the tick, and over nothing."""

import errno
import functools
import itertools
import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from constrictor.reporting.match_log import DATED_EVENTS, Line, MatchTracker
from constrictor_kit.timed import SECOND_US
from scripts.system.line_writer import LineWriter, write_lines
from scripts.system.process import as_time_monotonic, utc_time

BYTES_MAX = 4 * 1024**3
QUEUE_BYTES_MAX = 16 * 1024**2
"""Lines wait in memory while the disk is full or slow."""
_SHOTS_KEPT_MAX = 1024
_POSITION_FORMS = {
    key: f', "{key}": [%.3f, %.3f, %.3f]'.encode() for key in ("position", "by_position")
}
_FLUSH_EVERY_S = 0.25
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class LogFile:
    """Raises OSError if it cannot open. A later failure delays the log, and never the game."""

    def __init__(self, path: Path | None, *, may_wait: bool = False) -> None:
        """`may_wait` holds the caller up for a slow disk, which is harmless on simulated time."""
        self._writer: LineWriter | None = None
        self._tracker = MatchTracker()
        self._may_wait, self._trouble, self._stamps = may_wait, "", _stamps(0, 0.0)
        if path is not None:
            self._path = path
            _keep_earlier(path)
            # Opening a named pipe waits for its reader, so that is left to the thread.
            self._descriptor = None if path.is_fifo() else os.open(path, _APPEND, 0o666)
            self._writer = LineWriter(self._deliver, self._gap, QUEUE_BYTES_MAX, _FLUSH_EVERY_S)

    @property
    def is_open(self) -> bool:
        return self._writer is not None

    def write(self, lines: Iterable[Line], server_us: int, local_us: int) -> None:
        """`local_us` is the reading of the monotonic clock that `server_us` was worked out from."""
        if self._writer is None:
            return
        self._stamps = _stamps(server_us, as_time_monotonic(local_us))
        if data := b"".join([self._encode(line, self._tracker.take(line)) for line in lines]):
            self._writer.write(data)
        if self._may_wait and self._writer.is_half_full:
            self._writer.drain()

    def close(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            writer.close()
            if self._descriptor is not None:
                os.close(self._descriptor)

    def _encode(self, line: Line, match: str | None = None) -> bytes:
        """Positions are taken out of the line, since `json` is slow to write fractions."""
        ending = b""
        for key, form in _POSITION_FORMS.items():
            if key in line:
                ending += form % tuple(line.pop(key))
        if line["event"] in DATED_EVENTS:
            line = {"event": line["event"], "time": utc_time(), **line}
        event, rest = _shot_parts(*line.items()) if line["event"] == "shot" else _parts(line)
        return b"".join((event, self._stamps, _match_field(match), rest, ending, b"}\n"))

    def _gap(self, lines: int) -> bytes:
        return self._encode({"event": "gap", "lines": lines})

    def _deliver(self, data: memoryview) -> int:
        try:
            descriptor = self._follow_rotation()
            if os.fstat(descriptor).st_size + len(data) > BYTES_MAX:
                raise OSError(errno.EFBIG, f"it has reached {BYTES_MAX // 1024**3} GiB")
            written = write_lines(descriptor, data)
        except OSError as error:
            self._report(f"cannot write the log {self._path} for now: {error.strerror}")
            raise
        if self._trouble and written == len(data):
            self._report("")
        return written

    def _follow_rotation(self) -> int:
        """Start the file anew if it has been moved away, unless another process has done so."""
        if self._descriptor is not None:
            with suppress(FileNotFoundError):
                found = self._path.stat()
                if found.st_size or os.path.samestat(found, os.fstat(self._descriptor)):
                    return self._descriptor
        former, self._descriptor = self._descriptor, os.open(self._path, _APPEND, 0o666)
        if former is not None:
            os.close(former)
        return self._descriptor

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            print(f"constrictor: {trouble or f'logging to {self._path} again'}", file=sys.stderr)


def _stamps(server_us: int, mono_s: float) -> bytes:
    return f', "t": {server_us / SECOND_US!r}, "mono": {mono_s!r}'.encode()


@functools.lru_cache(1)
def _match_field(match: str | None) -> bytes:
    return f', "match": "{match}"'.encode() if match else b""


def _parts(line: Line) -> tuple[bytes, bytes]:
    """Cut its text after the event, where the stamps go, and before the closing brace."""
    event, comma, rest = json.dumps({"event": line["event"], **line})[:-1].encode().partition(b",")
    return event, comma + rest


@functools.lru_cache(_SHOTS_KEPT_MAX)
def _shot_parts(*fields: tuple[str, object]) -> tuple[bytes, bytes]:
    """Most lines are shots, and a player's are all alike but for the position."""
    return _parts(dict(fields))


def _keep_earlier(path: Path) -> None:
    """Move a log that holds anything to the first free name of NAME.1.EXT, NAME.2.EXT and so on."""
    if not (path.is_file() and path.stat().st_size) or path.is_relative_to("/dev"):
        return
    path = path.resolve()
    names = (path.with_suffix(f".{number}{path.suffix}") for number in itertools.count(1))
    with suppress(PermissionError):  # In a folder that is not ours, the file is added to.
        path.rename(next(name for name in names if not os.path.lexists(name)))
