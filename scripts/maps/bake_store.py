"""Where bakes are kept: shipped in res://baked/, or else in the user's cache."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from constrictor.maps.baked import Baked
from constrictor.maps.survey import MapError
from godot import OS, FileAccess

SHIPPED = "res://baked/"
SUFFIX = ".bake"
KEPT_PER_MAP = 4
"""Every edit to a map makes a new bake, so older ones are removed."""
FILES, KEPT_OF_FILES = "map.file", 32
"""All map files share this name, since a server may call its map anything."""


def cache_folder() -> Path:
    """Return the first of the folders that can be written."""
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    places = " nor ".join(map(str, _folders()))
    raise MapError(f"it must be baked, and neither {places} can be written")


def _folders() -> tuple[Path, Path]:
    """A cache that someone else set up may be read-only, so the player's own data comes next."""
    chosen = os.environ.get("CONSTRICTOR_CACHE")
    cache = chosen or platformdirs.user_cache_dir("constrictor", appauthor=False)
    return Path(cache, "maps"), Path(OS.get_user_data_dir(), "bakes")


def find(name: str, digest: str, sources: str) -> Baked | None:
    """Return the bake of this very map, if there is a sound one."""
    for folder in (SHIPPED, *(f"{folder}/" for folder in _folders())):
        if FileAccess.file_exists(path := f"{folder}{name}-{digest}{SUFFIX}"):
            baked = Baked.decode(FileAccess.get_file_as_bytes(path))
            if baked and baked.layout.digest == digest and sources in ("", baked.sources):
                return baked
    return None


def save(baked: Baked, folder: Path) -> Path:
    """A reader sees the whole file or none of it."""
    name = baked.layout.name
    path = folder / f"{name}-{baked.layout.digest}{SUFFIX}"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        Path(scratch, path.name).write_bytes(baked.encode())
        os.replace(Path(scratch, path.name), path)
    with suppress(OSError):  # Another process may be tidying too.
        bakes = [file for file in folder.glob(f"*{SUFFIX}") if file.stem.rpartition("-")[0] == name]
        kept = KEPT_OF_FILES if name == FILES else KEPT_PER_MAP
        for old in sorted(bakes, key=os.path.getmtime)[:-kept]:
            old.unlink()
    return path


@contextmanager
def turn_to_bake(name: str) -> Iterator[None]:
    """Wait for any other process that is baking this map. On Windows both just do the work."""
    with (cache_folder() / f"{name}.lock").open("ab") as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
