"""The files that a server keeps up to date: its bans and its status. Written off the tick."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic, TypeVar

from constrictor import server_status
from constrictor.server import moderation
from constrictor.server.moderation import Changes, Saved
from constrictor.server_status import ServerStatus

SANCTIONS_NAME = "bans.toml"
_RETRY_S = 0.5
_CLOSE_WAIT_S = 5.0

Key = TypeVar("Key")
Value = TypeVar("Value")


class _Writer(Generic[Key, Value]):
    """Replaces a file whole, with what `render` makes of the changes. Until it can, they wait."""

    def __init__(self, path: Path, render: Callable[[dict[Key, Value]], bytes]) -> None:
        self._path, self._render = path, render
        self._pending: dict[Key, Value] = {}
        self._changed, self._is_closing = threading.Condition(), False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, changes: Mapping[Key, Value]) -> None:
        with self._changed:
            self._pending |= changes
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        self._thread.join(_CLOSE_WAIT_S)

    def _run(self) -> None:
        reported = ""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending or self._is_closing)
                changes, self._pending, is_last = self._pending, {}, self._is_closing
            try:
                if changes:
                    _replace(self._path, self._render(changes))
                reported = ""
            except (OSError, ValueError) as error:
                if (cause := getattr(error, "strerror", None) or str(error)) != reported:
                    print(f"constrictor: cannot save {self._path} yet: {cause}", file=sys.stderr)
                with self._changed:
                    self._pending, reported = changes | self._pending, cause
                time.sleep(0 if is_last else _RETRY_S)
            if is_last:
                return


class StatusFile:
    def __init__(self, path: Path) -> None:
        """Raises OSError."""
        _check_writable(path)
        self._writer: _Writer[None, ServerStatus] = _Writer(
            path, lambda latest: server_status.encode(latest[None])
        )

    def write(self, status: ServerStatus) -> None:
        self._writer.submit({None: status})

    def close(self) -> None:
        self._writer.close()


class SanctionsFile:
    """Each save reads the file first, so a hand's or another server's entries are kept."""

    def __init__(self, folder: Path, *, must_be_writable: bool) -> None:
        """Raises OSError, or ValueError for a file that is damaged."""
        self.path = folder / SANCTIONS_NAME
        if must_be_writable:
            folder.mkdir(parents=True, exist_ok=True)
            _check_writable(self.path)
        self.saved = self._read()
        self._writer = _Writer(self.path, self._render)

    def save(self, changes: Changes) -> None:
        if changes:
            self._writer.submit(changes)

    def close(self) -> None:
        self._writer.close()

    def _read(self) -> Saved:
        try:
            with self.path.open("rb") as file:
                return moderation.read_saved(file.read(moderation.FILE_BYTES_MAX + 1))
        except FileNotFoundError:
            return Saved()

    def _render(self, changes: Changes) -> bytes:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return moderation.write_saved(self._read(), changes, int(time.time()))


def _check_writable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise OSError(0, "it is not a plain file")
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(path: Path, data: bytes) -> None:
    path = path.resolve()  # A link to the file stays a link.
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
