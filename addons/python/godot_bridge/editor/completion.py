"""Completion and call hints: jedi's, the edited scene's node paths, and names to import."""

import re
from functools import partial
from typing import Any

from godot import ERR_UNAVAILABLE, OK, Node, ScriptLanguageExtension
from godot_bridge.editor import importable, inference, node_paths
from godot_bridge.editor.highlighter import ends_in_code, theme_colour
from godot_bridge.editor.import_offers import OFFER
from godot_bridge.editor.inference import CURSOR
from godot_bridge.editor.templates import string_literal
from godot_bridge.editor.typed_nodes import with_node_types
from godot_bridge.engine import api

OPTIONS_MAX = 2000
OFFER_LETTERS_MIN = 2

_KINDS = {  # By jedi's type: the engine's kind, and the theme's colour.
    "class": ("CLASS", "engine_type"),
    "module": ("CLASS", "user_type"),
    "function": ("FUNCTION", "function"),
    "property": ("MEMBER", "member_variable"),
    "keyword": ("PLAIN_TEXT", "keyword"),
    "path": ("FILE_PATH", "string"),
    "constant": ("CONSTANT", "text"),  # This and the next are not jedi's.
    "node": ("NODE_PATH", "string"),
}
_IN_NODE_PATH = re.compile(
    r"""\b(?:onready|self\.(?:get_node|get_node_or_null|get_node_as|has_node))
    \(\s*(?:"[^"\n]*|'[^'\n]*)\Z""",
    re.VERBOSE,
)
# A word that is being given a meaning, or is a member, needs no import.
_NEEDS_NO_IMPORT = re.compile(
    r"""^\s*(?:from|import)\s.*
    | (?: \.
        | \b(?:def|class|as)\s+
        | \bfor\s+ (?:\w+,\s*)*
        | \bdef\s+\w+\( (?:[^[]*,)? [\s*]*  # A parameter.
    ) \w*$""",
    re.VERBOSE,
)


def complete(marked_source: str, path: str, owner: Node | None) -> dict[str, object]:
    """Return the engine's record of the options at the caret. `owner` has the script."""
    before = marked_source.partition(CURSOR)[0]
    if _IN_NODE_PATH.search(before):
        answer: dict[str, object] | None = {"options": _node_path_options(owner)}
    else:
        source = with_node_types(marked_source, owner).text
        answer = inference.ask(source, path, partial(_code_options, before))
    return {"result": OK if answer else ERR_UNAVAILABLE, "force": False, "call_hint": ""} | (
        answer or {}
    )


def _node_path_options(owner: Node | None) -> list[dict[str, object]]:
    paths = {*(node_paths.paths_from(owner) if owner else ()), *node_paths.autoloads()}
    nearest = sorted(paths, key=lambda path: path.count("/"))[:OPTIONS_MAX]
    return [_option(string_literal(path), "node", distance=path.count("/")) for path in nearest]


def _code_options(before: str, script: Any, line: int, column: int) -> dict[str, object]:
    # After a space or a bracket, a list of every name in scope would be in the way.
    is_in_name = re.search(r"[\w.]", before[-1:])
    found = script.complete(line, column)[:OPTIONS_MAX] if is_in_name else []
    options = [
        _option(known.name, _engine_kind(known.name) or known.type)
        for known in found
        if not known.name.startswith("__")
    ]
    for name in _names_to_import(before) - {known.name for known in found}:
        kind = _engine_kind(name) or ("class" if name[0].isupper() else "function")
        options.append(_option(name, kind, distance=1) | {"display": name + OFFER})
    hints = map(_hint, script.get_signatures(line, column))
    return {"options": options, "call_hint": "\n".join(hints)}


def _names_to_import(before: str) -> set[str]:
    line = before.rpartition("\n")[2]
    word = re.split(r"\W", line)[-1]
    if len(word) < OFFER_LETTERS_MIN or _NEEDS_NO_IMPORT.search(line) or not ends_in_code(before):
        return set()
    return importable.starting_with(word)


def _engine_kind(name: str) -> str | None:
    """To tell a class's kind jedi would read its stub, and hundreds may be listed."""
    if name in api.data["classes"] or name in api.data["values"]:
        return "class"
    return "constant" if name in api.data["constants"] else None


def _option(text: str, jedi_type: str, distance: int = 0) -> dict[str, object]:
    """Of options that match equally well, the editor lists the nearest first."""
    kind, role = _KINDS.get(jedi_type, ("VARIABLE", "text"))
    return {
        "kind": getattr(ScriptLanguageExtension, f"CODE_COMPLETION_KIND_{kind}"),
        "display": text,
        "insert_text": text,
        "font_color": theme_colour(role),
        "icon": None,
        "default_value": None,
        "location": ScriptLanguageExtension.LOCATION_OTHER + distance,
    }


def _hint(signature: Any) -> str:
    texts = [parameter.to_string() for parameter in signature.params]
    if signature.index is not None:  # The editor underlines what is between two cursors.
        texts[signature.index] = f"{CURSOR}{texts[signature.index]}{CURSOR}"
    return f"{signature.name}({', '.join(texts)})".replace("__godot__.", "")
