"""Recordings on this computer: the folder that Play and Host record to, and opening a file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from constrictor.replay.container import RecordingError
from godot import OS


def folder() -> Path:
    return Path(OS.get_user_data_dir(), "replays")


def record_arguments() -> list[str]:
    """Return what has a server record to the folder. One that cannot be written stops no game."""
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder()).close()
        return ["--record", str(folder())]
    return []


def open_file(path: Path) -> BinaryIO:
    """Raises `RecordingError`. Only a plain file is opened, since a pipe could block for ever."""
    with reading():
        if path.exists() and not path.is_file():
            raise RecordingError("is not a file")
        return path.open("rb")


@contextmanager
def reading() -> Iterator[None]:
    """Count a failing disk among the things that can be wrong with a recording."""
    try:
        yield
    except OSError as error:
        raise RecordingError(f"cannot be read: {error.strerror}") from None
