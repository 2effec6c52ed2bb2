"""Says where in a mod something went wrong, for an author who has not read the game's code."""

import sys
import traceback
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import Any

from constrictor.schema import ValidationError
from constrictor.text import plain_line

MOD_ERRORS = (Exception, SystemExit)
"""A mod's `sys.exit()` must not stop a server either."""


class ModError(Exception):
    """Its text names the mod's file and line, or the setting, and what is wrong."""


class BadAnswer(Exception):
    """A mode's method has returned something that cannot be used."""

    def __init__(self, method: Callable[..., Any], problem: str) -> None:
        super().__init__(f"{method.__name__}() {problem}")
        self.place = f"{method.__code__.co_filename}, line {method.__code__.co_firstlineno}"


def mod_packages(mode_class: type) -> set[str]:
    """Name the top-level modules that a mode comes from. A built-in mode has none."""
    tops = {base.__module__.partition(".")[0] for base in mode_class.__mro__}
    return tops - {"constrictor", "builtins"}


@contextmanager
def blamed_on(mode_class: type) -> Iterator[None]:
    """Turn what a mod raises into a `ModError`. A built-in mode's faults are ours, and pass."""
    try:
        yield
    except ValidationError as error:
        raise ModError(f"{mode_class.__name__} cannot use these rules: {error}") from None
    except MOD_ERRORS as error:
        if not mod_packages(mode_class):
            raise
        raise ModError(blame(error, mode_class)) from None


def blame(error: BaseException, mode_class: type) -> str:
    file = getattr(sys.modules.get(mode_class.__module__), "__file__", mode_class.__name__)
    return describe_fault(error, mod_packages(mode_class), file)


def describe_fault(error: BaseException, packages: Container[str], otherwise: str) -> str:
    """Name the last line of these packages that ran before an error, or else `otherwise`."""
    place, what = otherwise, f"{type(error).__name__}: {error}"
    for frame, line in traceback.walk_tb(error.__traceback__):
        if str(frame.f_globals.get("__name__")).partition(".")[0] in packages:
            place = f"{frame.f_code.co_filename}, line {line}"
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        place, what = f"{error.filename}, line {error.lineno}", f"SyntaxError: {error.msg}"
    elif isinstance(error, BadAnswer):
        place, what = error.place, str(error)
    return f"{place}: {plain_line(what, 300)}"
