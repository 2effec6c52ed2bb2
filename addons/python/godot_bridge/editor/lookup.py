"""Where a name is defined, for Ctrl-click and tooltips: in a script, or in the class reference."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import godot
from godot import ERR_UNAVAILABLE, OK, Node, ResourceLoader, Script, ScriptLanguageExtension
from godot_bridge.editor import inference
from godot_bridge.editor.inference import CURSOR, STUBS
from godot_bridge.editor.typed_nodes import TypedSource, with_node_types
from godot_bridge.engine import api
from godot_bridge.engine.locations import path_of

_BINDING = Path(__file__).parents[2]
_METHOD_HEADING = re.compile(rf"^( +)(?:async )?def (\w*){CURSOR}(\w*)\(", re.MULTILINE)


def look_up(marked_source: str, symbol: str, path: str, owner: Node | None) -> dict[str, object]:
    """Return the engine's record. `owner` is the edited scene's node that has the script."""
    found = None
    if symbol.isidentifier() and CURSOR in marked_source:
        # A method's own heading leads to the method that it overrides.
        source = _METHOD_HEADING.sub(
            rf"\1def _(self): super().\2{CURSOR}\3\n\1def \2\3(", marked_source
        )
        typed = with_node_types(source, owner)
        found = inference.ask(typed.text, path, partial(_definition, typed))
    return {"result": OK if found else ERR_UNAVAILABLE, "type": 0} | (found or {})


def _definition(
    source: TypedSource, script: Any, line: int, column: int
) -> dict[str, object] | None:
    names = script.goto(line, column, follow_imports=True)
    name = next((known for known in names if known.line and known.module_path), None)
    if name is None:
        return None
    file, added = name.module_path, source.added_lines
    if file == script.path:
        if name.line > len(added):
            return {"location": name.line - len(added)}
        return _foreign_member(added[name.line - 1], name.name)
    if file.is_relative_to(STUBS):
        return _reference_page(file.stem, name.name, name.type)
    path = path_of(str(file))
    if not path.startswith("res://") or file.suffix != ".py" or file.is_relative_to(_BINDING):
        return None
    # A mere hover comes here. Loading a script runs it, which the editor has done if it lists it.
    is_listed = godot.EditorInterface.get_resource_filesystem().get_file_type(path)
    if is_listed or b"exposed" not in file.read_bytes():
        return {"script": ResourceLoader.load(path), "location": name.line}
    return None


def _foreign_member(script: Script | None, name: str) -> dict[str, object] | None:
    """No script can be asked for a member's line, so GDScript's declarations are searched for."""
    declaration = re.compile(
        rf"^(?![\s#]).*\b(?:var|func|signal|const|enum) +{name}\b", re.MULTILINE
    )
    while script:
        if found := declaration.search(script.source_code):
            line = script.source_code.count("\n", 0, found.start()) + 1
            return {"script": script, "location": line}
        script = script.get_base_script()
    return None


def _reference_page(stub: str, name: str, jedi_type: str) -> dict[str, object]:
    """`stub` is the name of the class that the file declares, or else `__init__`."""
    if name in api.data["classes"] or name in api.data["values"]:
        return _page("CLASS", name, "")
    if stub == "__init__":
        is_engines = name in api.data["constants"] or name in api.data["utilities"]
        stub = "@GlobalScope" if is_engines else "@GDScript"
    if stub in api.data["classes"] and name in api.class_data(stub)["signals"]:
        kind = "CLASS_SIGNAL"
    elif jedi_type == "function":
        kind = "CLASS_METHOD"
    else:
        kind = "CLASS_CONSTANT" if name.isupper() else "CLASS_PROPERTY"
    return _page(kind, stub, name)


def _page(kind: str, class_name: str, member: str) -> dict[str, object]:
    result_type = getattr(ScriptLanguageExtension, f"LOOKUP_RESULT_{kind}")
    return {"type": result_type, "class_name": class_name, "class_member": member}
