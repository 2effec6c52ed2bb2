"""Where bakes are kept: shipped in res://baked/, or else in the user's cache."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from constrictor.config.command_line import ROTATION_MAX
from constrictor.maps.baked import Baked
from constrictor.maps.survey import MapError
from constrictor.storage import files, pruning
from godot import OS, FileAccess

SHIPPED = "res://baked/"
SUFFIX = ".bake"
KEPT_PER_MAP = 4
"""Every edit to a map makes a new bake, so older ones are removed."""
FILES = "map.file"
"""All map files share this name, since a server may call its map anything."""
KEPT_OF_FILES = 4 * ROTATION_MAX
"""Those used last. Several servers may share the cache, each with a full rotation."""
TURN_WAIT_S = 120.0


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
                if folder != SHIPPED:  # Or the baking of a rotation's other maps might prune it.
                    pruning.mark_newest(Path(path), _bakes_of(name, Path(folder)))
                return baked
    return None


def save(baked: Baked, folder: Path) -> None:
    name = baked.layout.name
    path = folder / f"{name}-{baked.layout.digest}{SUFFIX}"
    folder.mkdir(parents=True, exist_ok=True)
    files.replace(path, baked.encode())
    pruning.mark_newest(path, bakes := _bakes_of(name, folder))
    pruning.prune(bakes, count_max=KEPT_OF_FILES if name == FILES else KEPT_PER_MAP)


@contextmanager
def turn_to_bake(name: str) -> Iterator[None]:
    """Wait for any other process that is baking this map. If it hangs, both do the work."""
    with ExitStack() as turn:
        with suppress(OSError):
            turn.enter_context(files.locked(cache_folder() / name, TURN_WAIT_S))
        yield


def _bakes_of(name: str, folder: Path) -> list[Path]:
    return [file for file in folder.glob(f"*{SUFFIX}") if file.stem.rpartition("-")[0] == name]
