"""A few bytes that a worker shares with its tournament, which outlast the worker's crash."""

import mmap
import struct
from pathlib import Path

_FIELDS = struct.Struct("2i")
_TICKS, _ACTING = range(2)


class Pulse:
    def __init__(self, path: Path, *, is_new: bool = False) -> None:
        if is_new:
            path.write_bytes(_FIELDS.pack(0, 0))
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), _FIELDS.size)
        self._values = memoryview(self._memory).cast("i")

    @property
    def tick(self) -> int:
        return self._values[_TICKS]

    def set_tick(self, tick: int) -> None:
        self._values[_TICKS] = tick

    @property
    def acting(self) -> int | None:
        """The entrant whose code is running."""
        return self._values[_ACTING] - 1 if self._values[_ACTING] else None

    def set_acting(self, entrant: int | None) -> None:
        self._values[_ACTING] = 0 if entrant is None else entrant + 1

    def close(self) -> None:
        self._values.release()
        self._memory.close()
