"""Where glTF maps are kept: the player's own folder, and a cache of downloads named by digest."""

import hashlib
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from constrictor.core.limits import MAP_BYTES_MAX
from constrictor.core.text import plain_line
from constrictor.maps.gltf.document import check_size
from constrictor.maps.level import SUFFIXES
from constrictor.maps.survey import MapError
from constrictor.storage import files, pruning
from godot import OS
from scripts.maps import bake_store

CACHE_BYTES_MAX = 512_000_000
CACHE_FILES_MAX = 200
LISTED_MAX = 500
_STEM_CHARS_MAX = 60
_DIGEST = re.compile("[0-9a-f]{64}")


class MapFile(NamedTuple):
    name: str
    """Only ever shown. It ends as the file's does, which tells it from a scene's."""
    path: Path
    data: bytes
    digest: str


class Sought(NamedTuple):
    """A map that a server or a recording asks for. Its name is never used as a path."""

    name: str
    digest: str
    folder: Path | None = None
    """One more place to look."""


def is_file_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def own_folder() -> Path:
    return Path(OS.get_user_data_dir(), "maps")


def list_folder(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if is_file_name(path.name))[:LISTED_MAX]
    except OSError:
        return []


def read_bytes(path: Path) -> bytes:
    try:
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise MapError(f"{path} is not a file")
        check_size(status.st_size)
        with path.open("rb") as file:
            return file.read(MAP_BYTES_MAX + 1)
    except OSError as error:
        raise MapError(f"cannot read {path}: {error.strerror}") from None


def open_file(source: Path | Sought) -> MapFile:
    if isinstance(source, Path):
        data, stem = read_bytes(source), plain_line(source.stem, _STEM_CHARS_MAX)
        return MapFile(stem + source.suffix.lower(), source, data, hashlib.sha256(data).hexdigest())
    if found := find(source):
        return found
    beside = f", or in {source.folder}" if source.folder else ""
    raise MapError(
        f"this computer has no file with its SHA-256, {plain_line(source.digest, 12)}... "
        f"Put that file in {own_folder()}{beside}"
    )


def find(sought: Sought) -> MapFile | None:
    """Return the file with this very digest, whatever it is called now."""
    if not _DIGEST.fullmatch(sought.digest):
        return None
    cached = _downloads() / f"{sought.digest}.glb"
    paths = [p for folder in (own_folder(), sought.folder) if folder for p in list_folder(folder)]
    for path in [cached, *sorted(paths, key=lambda path: path.name != sought.name)]:
        with suppress(MapError):
            if (file := open_file(path)).digest == sought.digest:
                # The cache drops what was used longest ago.
                pruning.mark_newest(cached, cached.parent.glob("*"))
                return file._replace(name=plain_line(sought.name, 100))
    return None


def keep(data: bytes) -> None:
    """Put a map in the cache. A reader sees the whole file or none of it. Raises `OSError`."""
    path = _downloads() / f"{hashlib.sha256(data).hexdigest()}.glb"
    path.parent.mkdir(exist_ok=True)
    files.replace(path, data)
    pruning.mark_newest(path, cached := list(path.parent.iterdir()))
    pruning.prune(cached, count_max=CACHE_FILES_MAX, bytes_max=CACHE_BYTES_MAX)


def forget(digest: str) -> None:
    if _DIGEST.fullmatch(digest):
        with suppress(OSError, MapError):
            (_downloads() / f"{digest}.glb").unlink()


def _downloads() -> Path:
    return bake_store.cache_folder() / "downloads"
