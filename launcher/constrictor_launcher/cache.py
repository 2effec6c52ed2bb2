"""The user's cache: what set-up fetches, shared by every clone.

An entry is named after all that it depends on, so it is made once and never changed. It counts only
when its marker, written last, is there. Entries are built in place, since environments and patched
executables record their own paths.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import host
from .steps import DISK_CURE, CacheError, say, step

LOCK_POLL_S = 0.1
MARKER = "complete"


def folder() -> Path:
    chosen = os.environ.get("CONSTRICTOR_CACHE")
    return (Path(chosen).expanduser() if chosen else host.default_cache_folder()).resolve()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def require_room(megabytes: int, purpose: str) -> int:
    """Return the cache's free megabytes, or raise if it cannot take this many."""
    cache = folder()
    existing = next(place for place in (cache, *cache.parents) if os.path.exists(place))
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise CacheError(f"cannot write to {cache}.\nSet CONSTRICTOR_CACHE to a folder of yours.")
    free = shutil.disk_usage(existing).free // 10**6
    if free < megabytes:
        raise CacheError(f"{purpose} takes {megabytes} MB; {cache} has {free} MB.\n{DISK_CURE}")
    return free


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for sole use of `path`. The system drops the lock if we die, so none goes stale."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        if not host.try_lock(file.fileno()):
            say(f"Set-up: waiting for another set-up to finish ({path}) ...")
            while not host.try_lock(file.fileno()):
                time.sleep(LOCK_POLL_S)
        yield


@dataclass(frozen=True)
class CacheEntry:
    name: str
    depends_on: tuple[object, ...]
    title: str
    """What the user reads while it is being made."""
    peak_megabytes: int
    make: Callable[[Path], None]

    @property
    def path(self) -> Path:
        # With the cache's own path, so that a cache that was moved is not taken for a working one.
        return folder() / f"{self.name}-{fingerprint(str(folder()), *self.depends_on)}"

    def is_complete(self) -> bool:
        return os.path.exists(self.path / MARKER)

    def ensure(self) -> Path:
        if not self.is_complete():
            require_room(0, self.title)
            with locked(self.path.with_suffix(".lock")):
                if not self.is_complete():
                    self._make_afresh()
        return self.path

    def _make_afresh(self) -> None:
        if self.path.exists():
            shutil.rmtree(self.path)
        require_room(self.peak_megabytes, self.title)
        self.path.mkdir()
        try:
            with step(self.title):
                self.make(self.path)
        except BaseException:
            shutil.rmtree(self.path, ignore_errors=True)
            raise
        (self.path / MARKER).touch()
