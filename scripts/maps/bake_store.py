"""Where bakes are kept: shipped in res://baked/, or else in the user's cache."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from constrictor.maps.baked import Baked
from godot import FileAccess

SHIPPED = "res://baked/"
SUFFIX = ".bake"
KEPT_PER_MAP = 4
"""Every edit to a map makes a new bake, so older ones are removed."""


def cache_folder() -> Path:
    chosen = os.environ.get("CONSTRICTOR_CACHE")
    return Path(chosen or platformdirs.user_cache_dir("constrictor", appauthor=False), "maps")


def find(name: str, digest: str, sources: str) -> Baked | None:
    """Return the bake of this very map, if there is a sound one."""
    for folder in (SHIPPED, f"{cache_folder()}/"):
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
        for old in sorted(bakes, key=os.path.getmtime)[:-KEPT_PER_MAP]:
            old.unlink()
    return path


@contextmanager
def turn_to_bake(name: str) -> Iterator[None]:
    """Wait for any other process that is baking this map. On Windows both just do the work."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    with (cache_folder() / f"{name}.lock").open("ab") as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
