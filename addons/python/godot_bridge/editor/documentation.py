"""A script's docstrings as the editor's help: the inspector's tooltips, Add Node and F1."""

import ast
import inspect
import re
import sys
from itertools import pairwise

from godot_bridge.api_format import VARIANT_TYPE_NAMES
from godot_bridge.editor.parsing import parse_file
from godot_bridge.engine.classes import is_engine_class
from godot_bridge.language.script_class import ScriptClass


def class_page(description: ScriptClass, name: str, path: str) -> dict[str, object]:
    """Return the engine's ClassDoc. It has inherited members too: a tooltip looks no further."""
    texts = _member_texts(description.cls)
    brief, _, rest = _markup(description.cls.__doc__).partition("\n")
    properties = [
        {
            "name": member,
            "type": export.info.class_name or VARIANT_TYPE_NAMES[export.info.type],
            "description": texts.get(member, ""),
        }
        for member, export in description.exports.items()
    ]
    signals = [
        _callable(member, list(signal.parameter_types), texts)
        for member, signal in description.signals.items()
    ]
    methods = [
        _callable(member, description.parameter_names(member), texts) | {"return_type": "Variant"}
        for member in description.methods
        if not member.startswith("_")
    ]
    return {
        "name": name,
        "inherits": description.base.__name__,
        "brief_description": brief,
        "description": f"{brief}\n{rest}".strip(),
        "properties": properties,
        "signals": signals,
        "methods": methods,
        "is_script_doc": True,
        "script_path": path,
    }


def _callable(name: str, parameters: list[str], texts: dict[str, str]) -> dict[str, object]:
    arguments = [{"name": parameter, "type": "Variant"} for parameter in parameters]
    return {"name": name, "arguments": arguments, "description": texts.get(name, "")}


def _member_texts(cls: type) -> dict[str, str]:
    """Python keeps no string that follows an assignment, so they are read from the source."""
    texts: dict[str, str] = {}
    for base in reversed(cls.__mro__):
        body = [] if is_engine_class(base) else _class_body(base)
        for statement, following in pairwise([*body, ast.Pass()]):
            match statement, following:
                case (ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name)) as function, _:
                    texts[name] = _markup(ast.get_docstring(function)) or texts.get(name, "")
                case (
                    ast.Assign(targets=[ast.Name(id=name)])
                    | ast.AnnAssign(target=ast.Name(id=name)),
                    ast.Expr(value=ast.Constant(value=str(text))),
                ):
                    texts[name] = _markup(text)
    return texts


def _class_body(cls: type) -> list[ast.stmt]:
    location = getattr(sys.modules.get(cls.__module__), "__file__", None) or ""
    for node in ast.walk(parse_file(location)):
        if isinstance(node, ast.ClassDef) and node.name == cls.__name__:
            return node.body
    return []


def _markup(docstring: str | None) -> str:
    """Return BBCode, with one line a paragraph."""
    text = inspect.cleandoc(docstring or "").replace("[", "[lb]")
    text = re.sub(r"`+([^`]+)`+", lambda code: f"[code]{code[1].replace('[lb]', '[')}[/code]", text)
    return "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
