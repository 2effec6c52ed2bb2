"""A folder of recordings, of which only the latest are kept."""

import re
from contextlib import suppress
from pathlib import Path

from constrictor.command_line import MODES

SUFFIX = ".replay"
KEPT = 10
MOMENT_FORMAT = "%Y-%m-%d_%H-%M-%S"
_AUTOMATIC = re.compile(
    rf"\d{{4}}-\d\d-\d\d_\d\d-\d\d-\d\d_((?:mod-)?\w+)(-\d+)?{re.escape(SUFFIX)}"
)


def automatic_name(moment: str, mode: str) -> str:
    """A mod's mode is marked, since any word after the date could be its owner's own."""
    return f"{moment}_{'' if mode in MODES else 'mod-'}{mode}{SUFFIX}"


def is_automatic(path: Path) -> bool:
    """Tell whether a file still has the name that it was given."""
    found = _AUTOMATIC.fullmatch(path.name)
    return found is not None and (found[1] in MODES or found[1].startswith("mod-"))


def newest_first(folder: Path) -> list[Path]:
    dated = []
    for path in folder.glob(f"*{SUFFIX}"):
        with suppress(OSError):
            dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def forget_old(folder: Path) -> None:
    """Renaming a recording keeps it."""
    for path in list(filter(is_automatic, newest_first(folder)))[KEPT:]:
        with suppress(OSError):
            path.unlink()


def trim(folder: Path, bytes_max: int) -> None:
    """Remove the oldest until the rest fit. The newest stays, and so do renamed ones, uncounted."""
    total = 0
    for index, path in enumerate(filter(is_automatic, newest_first(folder))):
        with suppress(OSError):
            if (total := total + path.stat().st_size) > bytes_max and index:
                path.unlink()
