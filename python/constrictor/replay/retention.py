"""A folder of recordings, of which only the latest are kept."""

import itertools
import re
from contextlib import suppress
from pathlib import Path

from constrictor.config.command_line import MODES
from constrictor.replay import container, contents
from constrictor.replay.container import RecordingError
from constrictor.replay.recording import Recording, read_header
from constrictor.storage import pruning

SUFFIX = ".replay"
KEPT = 10
MINOR_KEPT = 3
"""Of practice, and of matches that were soon quit. They take none of the matches' places."""
SOON_S = 60
MOMENT_FORMAT = "%Y-%m-%d_%H-%M-%S"
_AUTOMATIC = re.compile(rf"\d{{4}}-\d\d-\d\d_\d\d-\d\d-\d\d_(mod-)?(\w+){re.escape(SUFFIX)}")


def automatic_name(moment: str, mode: str) -> str:
    return f"{moment}_{'' if mode in MODES else 'mod-'}{mode}{SUFFIX}"


def is_automatic(path: Path) -> bool:
    """Tell whether a file still has the name that it was given."""
    if not (found := _AUTOMATIC.fullmatch(path.name)):
        return False
    if not found[1]:
        return found[2] in MODES
    # Only the recording can say where a mod's name ends, and its owner's words begin.
    with suppress(OSError, RecordingError):
        if not (path.is_file() and path.stat().st_size):
            return True  # There is nothing to lose.
        with path.open("rb") as file:
            return read_header(file).mode == found[2]
    return False


def newest_first(folder: Path) -> list[Path]:
    return pruning.newest_first(folder.glob(f"*{SUFFIX}"))


def mark_newest(path: Path) -> None:
    pruning.mark_newest(path, path.parent.glob(f"*{SUFFIX}"))


def forget_old(folder: Path) -> None:
    """Renaming a recording keeps it. One that is still being written has no place yet."""
    finished = {path for path in _automatic_in(folder) if not pruning.is_held(path)}
    minor = set(filter(_is_minor, finished))
    pruning.prune(finished - minor, count_max=KEPT)
    pruning.prune(minor, count_max=MINOR_KEPT)


def trim(folder: Path, bytes_max: int) -> None:
    """Remove the oldest until the rest fit. The newest stays, and so do renamed ones, uncounted."""
    pruning.prune(_automatic_in(folder), bytes_max=bytes_max)


def _automatic_in(folder: Path) -> list[Path]:
    return list(filter(is_automatic, newest_first(folder)))


def _is_minor(path: Path) -> bool:
    with suppress(OSError, RecordingError), path.open("rb") as file:
        header = read_header(file)
        soon = SOON_S * header.ticks_per_second // header.block_ticks
        blocks = sum(1 for _ in itertools.islice(container.find_chunks(file), 1, soon + 2))
        if header.mode == "practice" or not blocks:
            return True
        if blocks <= soon:
            recording = Recording(file)
            calls = recording.block(blocks - 1).input["calls"]["call"].tolist()
            return not recording.is_complete or contents.STOP in calls
    return False
