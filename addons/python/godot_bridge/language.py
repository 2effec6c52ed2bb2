"""Python as one of the engine's script languages."""

from __future__ import annotations

import ast
import keyword
import re

from godot import ERR_UNAVAILABLE, Object, Script, ScriptLanguage
from godot_bridge.extension import Extension
from godot_bridge.script_files import read_source
from godot_bridge.script_resource import PythonScript

_CONTROL_FLOW = re.compile(
    "if|elif|else|for|while|break|continue|return|pass|match|case|try|except|finally|raise|yield"
)
_TEMPLATE = """from godot import {base}, exposed


@exposed
class {name}({base}):
    pass
"""


class PythonLanguage(Extension):
    parent = "ScriptLanguageExtension"

    def _get_name(self) -> str:
        return "Python"

    def _get_type(self) -> str:
        return PythonScript.__name__

    def _get_extension(self) -> str:
        return "py"

    def _get_recognized_extensions(self) -> list[str]:
        return ["py"]

    def _get_reserved_words(self) -> list[str]:
        return [*keyword.kwlist, "match", "case", "self"]

    def _is_control_flow_keyword(self, word: str) -> bool:
        return _CONTROL_FLOW.fullmatch(word) is not None

    def _get_comment_delimiters(self) -> list[str]:
        return ["#"]

    def _get_string_delimiters(self) -> list[str]:
        return ['" "', "' '", '""" """', "''' '''"]

    def _preferred_file_name_casing(self) -> int:
        return ScriptLanguage.SCRIPT_NAME_CASING_SNAKE_CASE

    def _create_script(self) -> Script:
        # The engine takes a bare pointer, so something must hold the script until it has a Ref.
        script: Script = PythonScript.create()
        self._newest_script = script
        return script

    def _make_template(self, template: str, class_name: str, base: str) -> Script:
        name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", class_name))
        script: Script = PythonScript.create()
        script.source_code = _TEMPLATE.format(
            base=base, name=name if name.isidentifier() else "New"
        )
        return script

    def _validate(self, source: str, path: str, *wanted: bool) -> dict[str, object]:
        try:
            compile(source, path, "exec", dont_inherit=True)
        except SyntaxError as error:
            place = {"path": path, "line": error.lineno or 1, "column": error.offset or 1}
            return {"valid": False, "errors": [place | {"message": error.msg}]}
        functions = (
            node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)
        )
        return {"valid": True, "functions": [f"{node.name}:{node.lineno}" for node in functions]}

    def _find_function(self, name: str, source: str) -> int:
        found = re.search(rf"^[ \t]*def {re.escape(name)}\(", source, re.MULTILINE)
        return source.count("\n", 0, found.start()) + 1 if found else -1

    def _complete_code(self, source: str, path: str, owner: Object) -> dict[str, object]:
        return {"result": ERR_UNAVAILABLE, "force": False, "call_hint": ""}

    def _lookup_code(self, source: str, symbol: str, path: str, owner: Object) -> dict[str, int]:
        return {"result": ERR_UNAVAILABLE, "type": 0}

    def _auto_indent_code(self, source: str, first_line: int, last_line: int) -> str:
        return source  # Indentation is meaning, so there is nothing to work out.

    def _reload_all_scripts(self) -> None:
        self._reload_scripts([script.owner for script in PythonScript.living()], True)

    def _reload_scripts(self, resources: list[Script], soft: bool) -> None:
        for resource in resources:
            script = PythonScript.behind(resource)
            if script and script.path:
                script.source = read_source(script.path)
                script.load()

    def _reload_tool_script(self, resource: Script, soft: bool) -> None:
        resource.reload(True)
