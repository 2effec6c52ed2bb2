"""Which of the project's Python files the editor has run, and whether any has since changed."""

import os
import sys
import traceback
from contextlib import suppress
from importlib.util import cache_from_source

from godot_bridge.language import script_modules

_stamps: dict[str, tuple[int, int] | None] = {}


def _stamp(location: str) -> tuple[int, int] | None:
    try:
        status = os.stat(location)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def watch(location: str) -> None:
    if location not in _stamps:
        _stamps[location] = _stamp(location)


def watch_imported() -> None:
    for location in script_modules.imported_from_project().values():
        watch(location)


def watch_causes(error: BaseException) -> None:
    """A module that failed, or is missing, is not among the imported, yet mending it matters."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        watch(frame.f_code.co_filename)
    if isinstance(error, SyntaxError) and error.filename:
        watch(error.filename)
    if isinstance(error, ModuleNotFoundError) and error.name:
        for location in script_modules.possible_locations(error.name):
            watch(location)


def take_changes() -> bool:
    """Return whether anything has changed since the last call."""
    changed = {place: now for place, then in _stamps.items() if (now := _stamp(place)) != then}
    for location in changed:
        # Python's own check cannot tell two edits of one length in one second apart.
        with suppress(OSError):
            os.remove(cache_from_source(location))
    _stamps.update(changed)
    if changed:
        sys.path_importer_cache.clear()
    return bool(changed)
