"""Asks jedi about the code at the caret. It reads the stubs, and runs none of the project."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from godot_bridge.engine.locations import location_of

CURSOR = "\uffff"  # The editor marks the caret with it.
STUBS = Path(__file__).parents[2] / "bin/stubs"

_Answer = TypeVar("_Answer")
_WARM_UP = "from godot import CharacterBody3D\nCharacterBody3D().position."
_jedi_in_use = threading.Lock()  # It is not thread-safe.


@cache
def warm_up() -> threading.Thread:
    """Have jedi read the stubs, which takes seconds, without stopping the editor."""

    def read() -> None:
        with _jedi_in_use, suppress(Exception):  # `ask` says what is wrong.
            _script(_WARM_UP, "").complete()

    thread = threading.Thread(target=read, name="jedi", daemon=True)
    thread.start()
    return thread


def ask(
    marked_source: str, path: str, question: Callable[[Any, int, int], _Answer]
) -> _Answer | None:
    """Call `question` with jedi's Script and the caret's line and column, if jedi can answer."""
    before, _, after = marked_source.partition(CURSOR)
    if not _jedi_in_use.acquire(blocking=False):
        return None
    try:
        line, column = before.count("\n") + 1, len(before.rpartition("\n")[2])
        return question(_script(before + after, path), line, column)
    except Exception as error:  # Half-typed code finds jedi's own faults.
        _say_once("jedi is not installed" if type(error) is ModuleNotFoundError else repr(error))
        return None
    finally:
        _jedi_in_use.release()


def _script(source: str, path: str) -> Any:
    import jedi

    jedi.settings.cache_directory = location_of("res://.godot/jedi")
    project = jedi.Project(location_of("res://"), sys_path=[str(STUBS), *sys.path])
    # Under the file's own name, jedi would give this text to the scripts that import the file.
    location = f"{location_of(path).removesuffix('.py')}__edited.py" if path else None
    # In this process, whose Python and packages are the ones that the script will run on.
    environment = jedi.InterpreterEnvironment()
    return jedi.Script(source, path=location, project=project, environment=environment)


@cache
def _say_once(cause: str) -> None:
    print(f"Python has no completions here: {cause}.", file=sys.stderr)
