"""Tells jedi what a script's node paths lead to, by rewriting the text that jedi is given.

`self.get_node("Sign")` becomes an instance of a class that is declared above the first line, and
that has the members of the real node and of its script. jedi follows it from there, through
variables and attributes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from keyword import iskeyword
from typing import Any

from godot import Node, ResourceLoader, Script
from godot_bridge.api_format import VARIANT_TYPE_NAMES, python_name
from godot_bridge.editor import importable, node_paths
from godot_bridge.editor.inference import CURSOR
from godot_bridge.engine import api
from godot_bridge.engine.classes import engine_base
from godot_bridge.language.script_resource import PythonScript

_FETCH = re.compile(
    rf"""(?<![\w.{CURSOR}]) (?: onready | self\.get_node(?:_or_null|_as)? )
    \( \s* (?P<quote>["']) (?P<path>[^"\n]*?) (?P=quote) [\w\s.,]* \)""",
    re.VERBOSE,
)
_NATIVE_TYPES = {"String": "str", "StringName": "str", "Array": "list", "Dictionary": "dict"}
_NATIVE_TYPES |= {name: name for name in ("bool", "int", "float")}


@dataclass(frozen=True)
class TypedSource:
    text: str
    added_lines: list[Script | None]  # For each, the script whose member it declares.


def with_node_types(marked_source: str, owner: Node | None) -> TypedSource:
    lines: list[tuple[str, Script | None]] = [("import godot as __godot__", None)]
    names: dict[tuple[str, Script | None], str] = {}

    def instance(call: re.Match[str]) -> str:
        path = re.sub(r"\\(.)", r"\1", call["path"])
        if not (kind := _kind_at(path, owner)):
            return call[0]
        if kind not in names:
            names[kind] = f"__node_{len(names)}__"
            lines.extend((line, kind[1]) for line in _declaration(names[kind], *kind))
        return names[kind] + "(" + "\n" * call[0].count("\n") + ")"

    body = _FETCH.sub(instance, marked_source)
    text = "".join(f"{line}\n" for line, _ in lines) + body
    return TypedSource(text, [script for _, script in lines])


def _kind_at(path: str, owner: Node | None) -> tuple[str, Script | None] | None:
    """Return the node's engine class and its script."""
    if path.startswith("/"):  # In the editor, the tree's root holds the editor.
        file = node_paths.autoloads().get(path, "")
        if not ResourceLoader.exists(file, "Script"):
            return None
        script = ResourceLoader.load(file)
        return (
            (script.get_instance_base_type() or "Node", script)
            if isinstance(script, Script)
            else None
        )
    node = owner.get_node_or_null(path) if owner and path else None
    return (engine_base(type(node)).__name__, node.get_script()) if node else None


def _declaration(name: str, engine_class: str, script: Script | None) -> Iterator[str]:
    bases = f"__godot__.{engine_class}"
    python = PythonScript.behind(script)
    if python and python.description and (module := importable.module_of(python.path)):
        yield f"from {module} import {python.description.cls.__name__} as __script{name}"
        bases = f"__script{name}, {bases}"
    yield f"class {name}({bases}):"
    if script and not python:
        members = _foreign_members(script)
        yield from (
            f"    {line}" for word, line in members if word.isidentifier() and not iskeyword(word)
        )
    yield "    pass"


def _foreign_members(script: Script) -> Iterator[tuple[str, str]]:
    """Yield the name and a declaration of each member of a script in another language."""
    for name in script.get_script_constant_map():
        yield name, f"{name}: object"
    for info in script.get_script_signal_list():
        yield info["name"], f"{info['name']}: __godot__.Signal"
    for info in script.get_script_property_list():
        if info["usage"] & api.constant("PROPERTY_USAGE_SCRIPT_VARIABLE"):
            yield info["name"], f"{info['name']}: {_annotation(info)}"
    for info in script.get_script_method_list():
        parameters = (f", {python_name(p['name'])}: {_annotation(p)}" for p in info["args"])
        heading = f"def {info['name']}(self{''.join(parameters)})"
        yield info["name"], f"{heading} -> {_annotation(info['return'])}: ..."


def _annotation(info: dict[str, Any]) -> str:
    name = info["class_name"] or VARIANT_TYPE_NAMES[info["type"]]
    is_engine_type = name in api.data["classes"] or name in api.data["values"]
    return _NATIVE_TYPES.get(name) or (f"__godot__.{name}" if is_engine_type else "object")
