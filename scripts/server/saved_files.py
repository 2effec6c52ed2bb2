"""The files that a server keeps up to date: its bans and its status. Written off the tick."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from constrictor.reporting import server_status
from constrictor.reporting.server_status import ServerStatus
from constrictor.server import moderation, sanction_commands
from constrictor.server.host import Host
from constrictor.server.moderation import Changes, Saved
from constrictor.storage import files

SANCTIONS_NAME = "bans.toml"
_RETRY_S = 0.5
_IDLE_S = 1.0
_TURN_S = 0.0002
_LOCK_WAIT_S = 10.0
"""A server takes seconds to save the longest list."""
_CLOSE_WAIT_S = 30.0
"""For a save that is under way, and then the last one."""

Key = TypeVar("Key")
Value = TypeVar("Value")


class _BackgroundSaver(Generic[Key, Value]):
    """Hands changes to `write`, on a thread. Until it succeeds, they wait."""

    def __init__(
        self,
        path: Path,
        write: Callable[[dict[Key, Value]], None],
        when_idle: Callable[[int], None] = lambda submissions: None,
    ) -> None:
        """`when_idle` is given the count of submissions so far, all of which have been written."""
        self._path, self._write, self._when_idle = path, write, when_idle
        self.submissions = 0
        self._pending: dict[Key, Value] = {}
        self._changed, self._is_closing = threading.Condition(), False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, changes: Mapping[Key, Value]) -> None:
        with self._changed:
            self._pending |= changes
            self.submissions += 1
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        self._thread.join(_CLOSE_WAIT_S)
        if self._thread.is_alive():
            self._report_loss("the disk does not answer")

    def _report_loss(self, cause: str) -> None:
        print(f"constrictor: {self._path} lacks its last changes: {cause}", file=sys.stderr)

    def _run(self) -> None:
        reported = ""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending or self._is_closing, _IDLE_S)
                changes, self._pending, is_last = self._pending, {}, self._is_closing
                submissions = self.submissions
            if not (changes or is_last):
                self._when_idle(submissions)
            try:
                if changes:
                    self._write(changes)
                reported = ""
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or str(error)
                if is_last:
                    self._report_loss(cause)
                elif cause != reported:
                    print(f"constrictor: cannot save {self._path} yet: {cause}", file=sys.stderr)
                with self._changed:
                    self._pending, reported = changes | self._pending, cause
                time.sleep(0 if is_last else _RETRY_S)
            if is_last:
                return


class StatusFile:
    """Keeps a server's status, and writes it as it changes once a file is open."""

    def __init__(self) -> None:
        self.status = ServerStatus()
        self._writer: _BackgroundSaver[Path, ServerStatus] | None = None

    def open(self, path: Path) -> None:
        """Raises OSError."""
        files.check_replaceable(path)
        self._path = path
        self._writer = _BackgroundSaver(
            path, lambda new: files.replace(path, server_status.encode(new[path]))
        )
        self._writer.submit({path: self.status})

    def update(self, **changes: Any) -> None:
        before, self.status = self.status, replace(self.status, **changes)
        if self._writer and self.status != before:
            self._writer.submit({self._path: self.status})

    def close(self) -> None:
        if self._writer:
            self._writer.close()


class SanctionsFile:
    """Keeps a host's bans and mutes in step with a file that people and other servers change."""

    def __init__(self, folder: Path, *, must_be_writable: bool) -> None:
        """Raises OSError, or ValueError for a file that is damaged."""
        self.path = folder / SANCTIONS_NAME
        if must_be_writable:
            folder.mkdir(parents=True, exist_ok=True)
            files.check_replaceable(self.path)
        self._seen = 0, _stamp(self.path)
        self._readings = deque([(0, self._read())], maxlen=1)
        """What the file held, after how many of this server's submissions."""
        self._writer = _BackgroundSaver(self.path, self._merge, self._read_if_changed)

    def sync(self, host: Host) -> None:
        if changes := host.moderation.take_changes():
            self._writer.submit(changes)
        if self._readings:
            submissions, saved = self._readings.pop()
            if submissions == self._writer.submissions:  # Or it would undo a later one.
                sanction_commands.adopt(saved, host)

    def close(self) -> None:
        self._writer.close()

    def _merge(self, changes: Changes) -> None:
        def merge(data: bytes) -> bytes:
            return moderation.write_saved(data, changes, int(time.time()))

        with _in_short_turns():
            files.update(self.path, merge, moderation.FILE_BYTES_MAX, _LOCK_WAIT_S)

    def _read(self) -> Saved:
        try:
            return moderation.read_saved(files.read(self.path, moderation.FILE_BYTES_MAX))
        except FileNotFoundError:
            return Saved()
        except OSError as error:
            raise ValueError(f"it cannot be read: {error.strerror}") from None

    def _read_if_changed(self, submissions: int) -> None:
        if (seen := (submissions, _stamp(self.path))) != self._seen:
            self._seen = seen
            try:
                with _in_short_turns():
                    self._readings.append((submissions, self._read()))
            except ValueError as error:
                print(f"constrictor: {self.path} is not applied: {error}", file=sys.stderr)


@contextmanager
def _in_short_turns() -> Iterator[None]:
    """A tick lets go of the GIL many times, and would wait 5 ms for it each time."""
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_S)
    try:
        yield
    finally:
        sys.setswitchinterval(usual_s)


def _stamp(path: Path) -> tuple[int, ...]:
    """It differs once the file has been changed."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return ()
