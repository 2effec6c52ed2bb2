"""Writes the match log, as JSON Lines."""

import json
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from constrictor.match_log import Line
from constrictor.ticks import SECOND_US

BYTES_MAX = 4 * 1024**3
_FLUSH_EVERY_S = 0.25


class LogFile:
    """Raises OSError if it cannot open. A later failure stops the log, and not the game."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._file = path.open("w", encoding="ascii", newline="\n") if path else None
        self._bytes, self._flushed_s = 0, 0.0

    @property
    def is_open(self) -> bool:
        return self._file is not None

    def write(self, lines: Iterable[Line], server_us: int, local_us: int) -> None:
        """`local_us` is the reading of the monotonic clock that `server_us` was worked out from."""
        if self._file is None:
            return
        stamps = {"t": server_us / SECOND_US, "mono": local_us / SECOND_US}
        text = "".join(
            json.dumps({"event": line["event"], **stamps, **line}) + "\n" for line in lines
        )
        try:
            self._bytes += len(text)
            if self._bytes > BYTES_MAX:
                raise OSError(0, f"it has reached {BYTES_MAX // 1024**3} GiB")
            self._file.write(text)
            if time.monotonic() - self._flushed_s >= _FLUSH_EVERY_S:
                self._file.flush()
                self._flushed_s = time.monotonic()
        except OSError as error:
            print(
                f"constrictor: stopped logging to {self._path}: {error.strerror}", file=sys.stderr
            )
            self.close()

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError):
                file.close()
