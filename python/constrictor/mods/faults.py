"""Says where in a mod something went wrong, for an author who has not read the game's code."""

import sys
import traceback
from collections.abc import Container
from types import FrameType

from constrictor.core.text import plain_line

_PROBLEM_CHARS_MAX = 300


class ModError(Exception):
    """Its text names the mod's file and line, or the setting, and what is wrong."""


def mod_packages(mode_class: type) -> set[str]:
    """Name the top-level modules that a mode comes from. A built-in mode has none."""
    tops = {base.__module__.partition(".")[0] for base in mode_class.__mro__}
    return tops - {"constrictor", "builtins"}


def is_in(packages: Container[str], frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in packages


def place_of(frame: FrameType, line: int | None = None) -> str:
    code = frame.f_code
    return f"{code.co_filename}, line {line or frame.f_lineno or code.co_firstlineno}"


def file_of(mode_class: type) -> str:
    return str(getattr(sys.modules.get(mode_class.__module__), "__file__", mode_class.__name__))


def error_at(place: str, problem: str) -> ModError:
    return ModError(f"{place}: {plain_line(problem, _PROBLEM_CHARS_MAX)}")


def blame(error: BaseException, mode_class: type) -> ModError:
    return describe_fault(error, mod_packages(mode_class), file_of(mode_class))


def describe_fault(error: BaseException, packages: Container[str], otherwise: str) -> ModError:
    """Name the last line of these packages that ran before an error, or else `otherwise`."""
    if isinstance(error, ModError):
        return error
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return error_at(f"{error.filename}, line {error.lineno}", f"SyntaxError: {error.msg}")
    place = otherwise
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_in(packages, frame):
            place = place_of(frame, line)
    try:
        return error_at(place, f"{type(error).__name__}: {error}")
    except Exception:  # Its text comes from the mod too.
        return error_at(place, type(error).__name__)
