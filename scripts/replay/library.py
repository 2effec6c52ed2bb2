"""The folder in which the matches of Play and Host are kept."""

import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from constrictor.replay.container import RecordingError
from constrictor.replay.contents import Header
from godot import OS

SUFFIX = ".replay"
KEPT = 10
LISTED_MAX = 100
_AUTOMATIC = re.compile(rf"\d{{4}}-\d\d-\d\d_\d\d-\d\d-\d\d_[a-z]+(-\d+)?{re.escape(SUFFIX)}")


def folder() -> Path:
    return Path(OS.get_user_data_dir(), "replays")


def file_name(header: Header) -> str:
    moment = time.strftime("%Y-%m-%d_%H-%M-%S", time.localtime(header.unix_time_s))
    return f"{moment}_{header.mode}{SUFFIX}"


def newest_first(place: Path) -> list[Path]:
    dated = []
    for path in place.glob(f"*{SUFFIX}"):
        with suppress(OSError):
            dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def is_automatic(path: Path) -> bool:
    """Tell whether a file still has the name that it was given."""
    return bool(_AUTOMATIC.fullmatch(path.name))


def record_arguments() -> list[str]:
    """Return what has a server record to the folder. One that cannot be written stops no game."""
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder()).close()
        return ["--record", str(folder())]
    return []


def forget_old(place: Path) -> None:
    """Renaming a recording keeps it."""
    for path in list(filter(is_automatic, newest_first(place)))[KEPT:]:
        with suppress(OSError):
            path.unlink()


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
