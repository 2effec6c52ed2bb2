"""Colours Python in the script editor, with the colours of the editor's theme."""

import builtins
import keyword
import re
from functools import cache
from typing import Any

import godot
from godot import CodeEdit, Color, EditorSyntaxHighlighter, exposed
from godot_bridge.editor import diagnostics
from godot_bridge.editor.templates import INDENT
from godot_bridge.engine import api

CONTROL_FLOW = {
    *("if", "elif", "else", "match", "case", "for", "while", "break", "continue"),
    *("await", "return", "yield", "pass", "try", "except", "finally", "raise"),
}
# A group is named after its colour in the theme.
_TOKEN = re.compile(
    r"""(?P<comment>\#.*)
    | (?P<string>(?i:[rbfu]{0,2})(?P<quote>\"\"\"|'''|"|'))
    | (?P<number>\.?\d(?:[eE][-+]\d|[\w.])*)
    | (?P<annotation>^\s*@[\w.]+)
    | (?P<soft_keyword>^\s*(?:match|case)\b(?=\s.*:\s*(?:\#.*)?$))
    | (?P<word>\w+)
    | (?P<symbol>[^\w\s])""",
    re.VERBOSE,
)
_BARE_NAME = re.compile(r"(?<![\w.])\w+")
_ROLES = {"annotation": "gdscript/annotation", "soft_keyword": "control_flow_keyword"}
_STRING_ENDS = {quote: re.compile(rf"(?:\\.|[^\\])*?{quote}") for quote in ('"""', "'''", '"', "'")}


@cache
def theme_colour(role: str) -> Any:
    settings = godot.EditorInterface.get_editor_settings()
    return settings.get_setting(f"text_editor/theme/highlighting/{role}_color")


def spans(line: str, open_quote: str) -> tuple[list[tuple[int, str]], str]:
    """Return the column and role of each token, and the quote that is still open after the line."""
    found = [(0, "string")] if open_quote else []
    column = 0
    while True:
        if open_quote:
            end = _STRING_ENDS[open_quote].match(line, column)
            if not end:
                return found, open_quote if len(open_quote) == 3 or line.endswith("\\") else ""
            column = end.end()
        token = _TOKEN.search(line, column)
        if not token:
            return found, ""
        kind = token.lastgroup or ""
        role = _role_of_word(line, token) if kind == "word" else _ROLES.get(kind, kind)
        found.append((token.start(), role))
        column, open_quote = token.end(), token["quote"] or ""


def quote_open_after(line: str, open_quote: str) -> str:
    may_change = '"' in line or "'" in line or len(open_quote) == 1
    return spans(line, open_quote)[1] if may_change else open_quote


def ends_in_code(source: str) -> bool:
    """Return whether the last token is neither a string nor a comment."""
    *above, last = source.split("\n")
    open_quote = ""
    for line in above:
        open_quote = quote_open_after(line, open_quote)
    found, _ = spans(last, open_quote)
    return not found or found[-1][1] not in ("string", "comment")


def _role_of_word(line: str, token: re.Match[str]) -> str:
    word, is_call = token[0], line.startswith("(", token.end())
    if keyword.iskeyword(word) or word == "self":
        return "control_flow_keyword" if word in CONTROL_FLOW else "keyword"
    if line.endswith(".", 0, token.start()):
        return "function" if is_call else "member_variable"
    if line.endswith("def ", 0, token.start()):
        return "gdscript/function_definition"
    if word in api.data["classes"]:
        return "engine_type"
    if word in api.data["values"] or isinstance(vars(builtins).get(word), type):
        return "base_type"
    if word[0].isupper() and not word.isupper():
        return "user_type"
    return "function" if is_call else "text"


@exposed(tool=True)
class PythonHighlighter(EditorSyntaxHighlighter):
    """The editor makes one for each open script."""

    def __init__(self) -> None:
        self._open_quotes = [""]  # At the start of each line, as far as has been needed.
        self._version = -1
        self._undefined: set[str] = set()

    def show_undefined_names(self) -> None:
        code = self.get_text_edit()
        self._undefined = {found.name for found in diagnostics.examine(code.text).undefined}
        if code.syntax_highlighter == self:
            # Only a new highlighter, or an edit, makes the box forget the colours that it has.
            code.syntax_highlighter = None
            code.syntax_highlighter = self

    def _get_name(self) -> str:
        return "Python"

    def _get_supported_languages(self) -> list[str]:
        return ["Python", "py"]

    def _update_cache(self) -> None:
        theme_colour.cache_clear()
        self._version = -1
        self.call_deferred("indent_with_spaces")

    def indent_with_spaces(self) -> None:
        """Or the editor's default would turn the whole file's indentation to tabs on saving."""
        if isinstance(code := self.get_text_edit(), CodeEdit):
            code.indent_use_spaces, code.indent_size = True, len(INDENT)

    def _get_line_syntax_highlighting(self, line: int) -> dict[int, dict[str, Color]]:
        code, quotes = self.get_text_edit(), self._open_quotes
        if self._version != code.get_version():
            self._version = code.get_version()
            del quotes[1:]
        while len(quotes) <= line:
            quotes.append(quote_open_after(code.get_line(len(quotes) - 1), quotes[-1]))
        text = code.get_line(line)
        roles = dict(spans(text, quotes[line])[0])
        # The editor's mark moves with its line while the text is edited, and a number would not.
        if code.get_line_background_color(line).a:
            for name in _BARE_NAME.finditer(text):
                if name[0] in self._undefined and roles.get(name.start(), "string") != "string":
                    roles[name.start()] = "brace_mismatch"  # The theme's one colour for a mistake.
        return {column: {"color": theme_colour(role)} for column, role in roles.items()}
