"""The Python that stands for a dragged node, file or property."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from godot import Node, Resource, Script
from godot_bridge.editor import importable, node_paths
from godot_bridge.editor.imports import NewImport, would_hide
from godot_bridge.editor.templates import string_literal
from godot_bridge.engine.classes import engine_base
from godot_bridge.language.script_resource import PythonScript


@dataclass(frozen=True)
class Snippet:
    expression: str
    imports: tuple[NewImport, ...] = ()
    title: str = ""  # With one, it is declared as an attribute that is named after it.
    is_constant: bool = False
    exported: Node | Resource | None = None

    def fitted_to(self, source: str) -> "Snippet":
        """Where `source` has a Timer of its own, this says `godot.Timer`."""
        expression, imports = self.expression, list(self.imports)
        for index, wanted in enumerate(imports):
            if would_hide(wanted, source):
                in_full = f"{wanted.module}.{wanted.name.partition(' as ')[0]}"
                called_or_last = rf"^{wanted.bound_name}(?=\()|\b{wanted.bound_name}(?=\)$)"
                expression = re.sub(called_or_last, in_full, expression)
                imports[index] = NewImport(wanted.module)
        return replace(self, expression=expression, imports=tuple(imports))


def quoted(text: str) -> Snippet:
    return Snippet(string_literal(text))


def get_node(node: Node, start: Node) -> Snippet:
    return Snippet(f"self.get_node({string_literal(node_paths.path_to(node, start))})")


def onready(node: Node, start: Node, script: Script) -> Snippet:
    """The engine's class would hide the members of the node's script from a type checker."""
    kind = _global_class(node, script) if node.get_script() else engine_base(type(node)).__name__
    kinds = (kind,) if kind else ()
    arguments = ", ".join((string_literal(node_paths.path_to(node, start)), *kinds))
    return Snippet(f"onready({arguments})", _imports("onready", *kinds), node.name)


def preload(path: str, is_declared: bool) -> Snippet:
    title = PurePosixPath(path).stem if is_declared else ""
    return Snippet(f"preload({string_literal(path)})", _imports("preload"), title, is_constant=True)


def export(value: Node | Resource, script: Script) -> Snippet:
    kind = _global_class(value, script) or engine_base(type(value)).__name__
    if isinstance(value, Node):
        title = value.name
    else:
        title = value.resource_name or PurePosixPath(value.resource_path).stem
    return Snippet(f"export({kind})", _imports("export", kind), title, exported=value)


def _imports(*names: str) -> tuple[NewImport, ...]:
    return tuple(filter(None, map(importable.find, names)))


def _global_class(value: Node | Resource, user: Script) -> str:
    """Return its Python class's global name, but not `user`'s own, which is not yet defined."""
    script = value.get_script()
    name = script.get_global_name() if PythonScript.behind(script) and script != user else ""
    return name if importable.find(name) else ""
