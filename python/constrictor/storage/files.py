"""Changes a file that other programs read and change too. Everything here raises OSError."""

import errno
import itertools
import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import filelock

LOCK_WAIT_S = 2.0
"""A small file is locked for milliseconds, so a holder that takes this long has hung."""
_LOCK_POLL_S = 0.01


def read(path: Path, bytes_max: int) -> bytes:
    with path.open("rb") as file:
        return _within(file.read(bytes_max + 1), bytes_max)


def check_writable(path: Path) -> None:
    """Try now whether a file could be made at `path`, or in it if it is a folder."""
    try:
        tempfile.TemporaryFile(dir=path if path.is_dir() else path.parent).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def check_replaceable(path: Path) -> None:
    """Try now whether `replace` would work, and would replace nothing but a plain file."""
    if path.exists() and not path.is_file():
        raise OSError(0, "it is not a plain file", str(path))
    check_writable(path)


def update(
    path: Path, change: Callable[[bytes], bytes], bytes_max: int, wait_s: float = LOCK_WAIT_S
) -> None:
    """Read, change and replace a file while no other program can. A missing one reads as empty."""
    path = _target(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path, wait_s):
        before = read(path, bytes_max) if path.exists() else b""
        if (after := change(before)) != before:
            replace(path, _within(after, bytes_max))


@contextmanager
def locked(path: Path, wait_s: float) -> Iterator[None]:
    """Take turns at `path`. The system frees the lock of a program that dies."""
    lock_path = path.with_name(f".{path.name}.lock")
    try:
        lock = filelock.FileLock(lock_path).acquire(wait_s, _LOCK_POLL_S)
    except filelock.Timeout:
        raise TimeoutError(errno.ETIMEDOUT, "another program has it locked", str(path)) from None
    with lock:
        try:
            yield
        finally:
            # Left behind, root's lock file would shut every other account out. filelock tries
            # again if it has locked a removed file, and on Windows removes the file itself.
            if sys.platform != "win32":
                with suppress(OSError):
                    lock_path.unlink()


def replace(path: Path, data: bytes) -> None:
    """Write a file whole or not at all. Links to it, its permissions and its owner stay."""
    path = _target(path)
    draft, file = create_first(path.with_name(f".{path.name}.{n}.tmp") for n in itertools.count())
    with ExitStack() as on_failure:
        on_failure.callback(draft.unlink, missing_ok=True)
        with file:
            _copy_access(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        on_failure.pop_all()


def create_first(paths: Iterator[Path]) -> tuple[Path, BinaryIO]:
    """Open the first of endless paths that does not exist. No two programs get the same one."""
    while True:
        with suppress(FileExistsError):
            return (path := next(paths)), path.open("xb")


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError for a loop of links.


def _copy_access(source: Path, copy: Path) -> None:
    with suppress(OSError):  # The file may be new, or on a disk that has no permissions.
        status = source.stat()
        copy.chmod(stat.S_IMODE(status.st_mode))
        if sys.platform != "win32":
            os.chown(copy, -1, status.st_gid)  # Any member may do this; only root, the next.
            os.chown(copy, status.st_uid, -1)


def _within(data: bytes, bytes_max: int) -> bytes:
    if len(data) > bytes_max:
        size = f"{bytes_max // 1024**2} MiB" if bytes_max >= 1024**2 else f"{bytes_max // 1024} KiB"
        raise OSError(errno.EFBIG, f"it is over {size}")
    return data
