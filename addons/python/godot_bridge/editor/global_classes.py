"""Global classes: those that Add Node lists and that GDScript can name.

The editor asks about every `.py` file before it has imported any asset, and a script that does
not run must keep its name. So the answer is read from the source, which is not run.
"""

import ast
import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from godot_bridge.editor.parsing import parse_file
from godot_bridge.engine import api
from godot_bridge.engine.locations import location_of
from godot_bridge.language import script_modules

_INHERITANCE_DEPTH_MAX = 32  # Two files can each claim to inherit the other.


@dataclass(frozen=True)
class _Definition:
    """A class statement, and the file that it is in."""

    node: ast.ClassDef
    tree: ast.Module
    location: str

    def options(self) -> dict[str | None, object] | None:
        """The literal arguments of its `@exposed`, or None if it has none."""
        for decorator in self.node.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if ast.unparse(call.func).rpartition(".")[2] == "exposed":
                given = ((keyword.arg, keyword.value) for keyword in call.keywords)
                return {name: node.value for name, node in given if isinstance(node, ast.Constant)}
        return None

    def global_name(self) -> str:
        name = (self.options() or {}).get("global_name")
        return self.node.name if name is True else str(name or "")


def describe_file(path: str) -> dict[str, object]:
    """Return the engine's record of the file's global class. It is empty if there is none."""
    found = _global_definition(path)
    if found is None:
        return {}
    options = found.options() or {}
    return {
        "name": found.global_name(),
        "base_type": _base_name(found, _INHERITANCE_DEPTH_MAX) or "Object",
        "icon_path": icon_path(str(options.get("icon", "")), path),
        "is_abstract": False,
        "is_tool": bool(options.get("tool")),
    }


def python_name_of(path: str) -> str:
    """Return what the file's global class is called in Python: `global_name` may differ."""
    found = _global_definition(path)
    return found.node.name if found else ""


def icon_path(icon: str, script_path: str) -> str:
    if not icon or "://" in icon:
        return icon
    folder = posixpath.dirname(script_path.removeprefix("res://"))
    return "res://" + posixpath.normpath(posixpath.join(folder, icon))


def _global_definition(path: str) -> _Definition | None:
    return next((known for known in _definitions(location_of(path)) if known.global_name()), None)


def _definitions(location: str) -> list[_Definition]:
    tree = parse_file(location)
    return [_Definition(node, tree, location) for node in tree.body if type(node) is ast.ClassDef]


def _base_name(definition: _Definition, depth: int) -> str:
    """Return the nearest ancestor that is a global class or one of the engine's."""
    for base in definition.node.bases if depth else ():
        spelt = ast.unparse(base)
        for parent in _candidates(spelt, definition):
            if name := parent.global_name() or _base_name(parent, depth - 1):
                return name
        name = _imported_as(spelt, definition.tree).rpartition(".")[2]
        if name in api.data["classes"]:
            return name
    return ""


def _candidates(spelt: str, user: _Definition) -> Iterator[_Definition]:
    """Yield the project's class statements that a base's name may refer to."""
    dotted = _imported_as(spelt, user.tree)
    module, _, name = dotted.lstrip(".").rpartition(".")
    if level := len(dotted) - len(dotted.lstrip(".")):
        stem = os.path.normpath(os.path.join(user.location, *[".."] * level, *module.split(".")))
        locations = [f"{stem}.py", os.path.join(stem, "__init__.py")]
    else:
        locations = script_modules.possible_locations(module) if module else [user.location]
    for location in locations:
        yield from (known for known in _definitions(location) if known.node.name == name)


def _imported_as(spelt: str, tree: ast.Module) -> str:
    """Return a name in full: `Zone` is `scripts.zone.Zone` after importing it from there."""
    first, dot, rest = spelt.partition(".")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if (alias.asname or alias.name) != first:
                    continue
                if isinstance(node, ast.Import):
                    return alias.name + dot + rest
                module = f"{node.module}." if node.module else ""
                return "." * node.level + module + alias.name + dot + rest
    return spelt
