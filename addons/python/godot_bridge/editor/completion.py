"""Completion and call hints in the editor's script editor, from jedi and the stubs."""

import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from godot import ERR_UNAVAILABLE, OK, ScriptLanguageExtension
from godot_bridge.editor.highlighter import theme_colour
from godot_bridge.engine.locations import location_of

CURSOR = "\uffff"  # The editor marks the caret with it, and we the current argument of a hint.
OPTIONS_MAX = 2000

_STUBS = str(Path(__file__).parents[2] / "bin/stubs")
_WARM_UP = "from godot import CharacterBody3D\nCharacterBody3D().position."
_KINDS = {  # By jedi's type: the engine's kind, and the theme's colour.
    "class": ("CLASS", "engine_type"),
    "module": ("CLASS", "user_type"),
    "function": ("FUNCTION", "function"),
    "property": ("MEMBER", "member_variable"),
    "keyword": ("PLAIN_TEXT", "keyword"),
    "path": ("FILE_PATH", "string"),
}
_jedi_in_use = threading.Lock()  # It is not thread-safe.


@cache
def warm_up() -> threading.Thread:
    """Have jedi read the stubs, which takes seconds, without stopping the editor."""

    def read() -> None:
        with _jedi_in_use, suppress(Exception):  # `complete` says what is wrong.
            _script(_WARM_UP, None).complete()

    thread = threading.Thread(target=read, name="jedi", daemon=True)
    thread.start()
    return thread


def complete(marked_source: str, path: str) -> dict[str, object]:
    """Return the engine's record of the options at the caret."""
    nothing = {"result": ERR_UNAVAILABLE, "force": False, "call_hint": ""}
    before, _, after = marked_source.partition(CURSOR)
    caret = before.count("\n") + 1, len(before.rpartition("\n")[2])
    if not _jedi_in_use.acquire(blocking=False):
        return nothing
    try:
        script = _script(before + after, location_of(path) if path else None)
        # After a space or a bracket, a list of every name in scope would be in the way.
        is_in_name = before[-1:] == "." or f"a{before[-1:]}".isidentifier()
        found = script.complete(*caret)[:OPTIONS_MAX] if is_in_name else []
        options = [_option(known) for known in found if not known.name.startswith("__")]
        hints = list(map(_hint, script.get_signatures(*caret)))
    except Exception as error:  # Half-typed code finds jedi's own faults.
        _say_once("jedi is not installed" if type(error) is ModuleNotFoundError else repr(error))
        return nothing
    finally:
        _jedi_in_use.release()
    return {"result": OK, "force": False, "call_hint": "\n".join(hints), "options": options}


def _script(source: str, location: str | None) -> Any:
    import jedi

    jedi.settings.cache_directory = location_of("res://.godot/jedi")
    search_path = [_STUBS, *sys.path]
    project = jedi.Project(location_of("res://"), sys_path=search_path)
    # In this process, whose Python and packages are the ones that the script will run on.
    environment = jedi.InterpreterEnvironment()
    return jedi.Script(source, path=location, project=project, environment=environment)


def _option(completion: Any) -> dict[str, object]:
    kind, role = _KINDS.get(completion.type, ("VARIABLE", "text"))
    return {
        "kind": getattr(ScriptLanguageExtension, f"CODE_COMPLETION_KIND_{kind}"),
        "display": completion.name,
        "insert_text": completion.name,
        "font_color": theme_colour(role),
        "icon": None,
        "default_value": None,
        "location": ScriptLanguageExtension.LOCATION_OTHER,
    }


def _hint(signature: Any) -> str:
    texts = [parameter.to_string() for parameter in signature.params]
    if signature.index is not None:
        texts[signature.index] = f"{CURSOR}{texts[signature.index]}{CURSOR}"
    return f"{signature.name}({', '.join(texts)})"


@cache
def _say_once(cause: str) -> None:
    print(f"Python has no completions here: {cause}.", file=sys.stderr)
