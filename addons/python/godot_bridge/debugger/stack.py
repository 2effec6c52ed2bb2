"""The call stack as the editor is shown it: the project's own code, innermost first.

Libraries are left out because the editor opens, and so runs, the file of the level that it shows.
"""

import os
import traceback
from collections.abc import Iterable
from functools import cache
from itertools import islice
from types import FrameType
from typing import NamedTuple

from godot_bridge.engine.locations import path_of

LEVELS_MAX = 256
_ADDON_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep


class StackLevel(NamedTuple):
    path: str
    line: int
    function: str
    frame: FrameType | None  # A file with a syntax error never ran.


def is_binding(filename: str) -> bool:
    return filename.startswith(_ADDON_FOLDER + "godot")


@cache
def project_path(filename: str) -> str | None:
    """Return the res:// path of a code object's file, if that is the project's own source."""
    is_library = filename.startswith(_ADDON_FOLDER) or "site-packages" in filename
    if is_library or not filename.endswith(".py"):
        return None
    is_whole = os.path.isabs(filename) or filename.startswith("res://")
    path = path_of(filename) if is_whole else ""
    return path if path.startswith("res://") else None


def levels_from(frame: FrameType) -> list[StackLevel]:
    return _levels(traceback.walk_stack(frame))


def levels_of_error(error: BaseException, catcher: FrameType) -> list[StackLevel]:
    """Return the frames that the error has ended, then those that are still running."""
    ended = list(traceback.walk_tb(error.__traceback__))[::-1]
    levels = _levels([*ended, *traceback.walk_stack(catcher)])
    if isinstance(error, SyntaxError) and (path := project_path(str(error.filename))):
        levels.insert(0, StackLevel(path, error.lineno or 1, "<module>", None))
    return levels


def _levels(places: Iterable[tuple[FrameType, int]]) -> list[StackLevel]:
    levels = (
        StackLevel(path, line or frame.f_code.co_firstlineno, frame.f_code.co_qualname, frame)
        for frame, line in places
        if (path := project_path(frame.f_code.co_filename))
    )
    return list(islice(levels, LEVELS_MAX))
