"""What the script editor and its dialogs ask of the language."""

import keyword
import re

from godot import Callable, Node, Script, ScriptLanguage
from godot_bridge.editor import completion, diagnostics, global_classes, lookup, plugin, templates
from godot_bridge.editor.highlighter import CONTROL_FLOW
from godot_bridge.language.script_language import PythonLanguage
from godot_bridge.language.script_resource import PythonScript

_TEMPLATE_IS_BUILT_IN = 0  # The engine's ScriptLanguage::TemplateLocation.


class LanguageInEditor(PythonLanguage):
    def _get_reserved_words(self) -> list[str]:
        return [*keyword.kwlist, "match", "case", "self"]

    def _is_control_flow_keyword(self, word: str) -> bool:
        return word in CONTROL_FLOW

    def _get_comment_delimiters(self) -> list[str]:
        return ["#"]

    def _get_string_delimiters(self) -> list[str]:
        return ['" "', "' '", '""" """', "''' '''"]

    def _supports_documentation(self) -> bool:
        return True

    def _handles_global_class_type(self, name: str) -> bool:
        return name == PythonScript.name

    def _get_global_class_name(self, path: str) -> dict[str, object]:
        return global_classes.describe_file(path)

    def _preferred_file_name_casing(self) -> int:
        return ScriptLanguage.SCRIPT_NAME_CASING_SNAKE_CASE

    def _is_using_templates(self) -> bool:
        return True

    def _get_built_in_templates(self, base: str) -> list[dict[str, object]]:
        fields = templates.BUILT_IN.get(base)
        common = {"inherit": base, "id": 0, "origin": _TEMPLATE_IS_BUILT_IN}
        return [common | fields] if fields else []

    def _make_template(self, template: str, class_name: str, base: str) -> Script:
        script: Script = PythonScript.create()
        script.source_code = templates.new_script(template, class_name, base)
        return script

    def _can_make_function(self) -> bool:
        return True

    def _make_function(self, class_name: str, name: str, parameters: list[str]) -> str:
        method = templates.new_method(name, parameters)
        Callable(plugin.settle_new_method).call_deferred(method)
        return method

    def _validate(
        self, source: str, path: str, wants_functions: bool, wants_errors: bool, *wanted: bool
    ) -> dict[str, object]:
        return diagnostics.validate(source, path, wants_errors)

    def _find_function(self, name: str, source: str) -> int:
        found = re.search(rf"^[ \t]*(async )?def {re.escape(name)}\(", source, re.MULTILINE)
        return source.count("\n", 0, found.start()) + 1 if found else -1

    def _complete_code(self, source: str, path: str, owner: Node | None) -> dict[str, object]:
        return completion.complete(source, path, owner)

    def _lookup_code(
        self, source: str, symbol: str, path: str, owner: Node | None
    ) -> dict[str, object]:
        return lookup.look_up(source, symbol, path, owner)

    def _auto_indent_code(self, source: str, first_line: int, last_line: int) -> str:
        return source  # Indentation is meaning, so there is nothing to work out.

    def _reload_tool_script(self, resource: Script, soft: bool) -> None:
        resource.reload(True)
