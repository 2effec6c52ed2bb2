"""Where an import goes in a source: in isort's order, and with the rest left as it was typed."""

import ast
import re
import sys
from dataclasses import dataclass

from godot_bridge.editor.parsing import column_in, parse_start
from godot_bridge.editor.templates import INDENT

LINE_LENGTH_MAX = 100  # The editor's own guideline.


@dataclass(frozen=True)
class NewImport:
    module: str
    name: str = ""  # Perhaps with an `as`. With none, the module itself is imported.

    @property
    def bound_name(self) -> str:
        return self.name.rpartition(" as ")[2] or self.module

    def __str__(self) -> str:
        return f"from {self.module} import {self.name}" if self.name else f"import {self.module}"


@dataclass(frozen=True)
class Splice:
    """Puts `text` in place of some characters of one line. Rows and columns count from 0."""

    row: int
    column: int
    text: str
    removed: int = 0


def would_hide(wanted: NewImport, source: str) -> bool:
    """Tell whether the top of the file gives that name another meaning."""
    for node in parse_start(source.encode()).body:
        match node:
            case ast.ImportFrom(module, names) if module != wanted.module:
                bound = [alias.asname or alias.name for alias in names]
            case ast.ClassDef(name) | ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
                bound = [name]
            case _:
                continue
        if wanted.bound_name in bound:
            return True
    return False


def splice_for(wanted: NewImport, source: str) -> Splice | None:
    """Return None if the source has the import already."""
    body, lines = parse_start(source.encode()).body, source.split("\n")
    statements = [
        node
        for node in body
        if isinstance(node, ast.ImportFrom) and (node.module, node.level) == (wanted.module, 0)
    ]
    present = {ast.unparse(alias) for node in statements for alias in node.names}
    unparsed = lines[body[-1].end_lineno if body else 0 :]
    if str(wanted) in (*map(ast.unparse, body), *unparsed) or (
        wanted.name and present & {wanted.name, "*"}
    ):
        return None
    if wanted.name and statements:
        return _new_name(wanted.name, statements[0], lines)
    return _new_statement(wanted, body, lines)


def _order(name: str) -> tuple[int, str]:
    """Constants, then classes, then functions."""
    return 0 if name.isupper() else 1 if name[0].isupper() else 2, name.lower()


def _new_name(name: str, statement: ast.ImportFrom, lines: list[str]) -> Splice:
    later = next((known for known in statement.names if _order(known.name) > _order(name)), None)
    neighbour = later or statement.names[-1]
    row = neighbour.lineno - 1
    line = lines[row]
    start = column_in(line, neighbour.col_offset)
    end = column_in(line, neighbour.end_col_offset or 0)
    if line[:start].isspace() and re.fullmatch(r",\s*(#.*)?", line[end:]):  # One name a line.
        return Splice(row if later else row + 1, 0, f"{line[:start]}{name},\n")
    column, text = (start, f"{name}, ") if later else (end, f", {name}")
    longer = line[:column] + text + line[column:]
    parts = re.fullmatch(r"(from \S+ import )([\w, ]+?)(\s*#.*)?", longer)
    if parts and len(longer) > LINE_LENGTH_MAX:
        names = "".join(f"{INDENT}{known.strip()},\n" for known in parts[2].split(","))
        return Splice(row, 0, f"{parts[1]}({parts[3] or ''}\n{names})", removed=len(line))
    return Splice(row, column, text)


def _new_statement(wanted: NewImport, body: list[ast.stmt], lines: list[str]) -> Splice:
    """The standard library's go first, and others after the imports at the top of the file."""
    rows_above = next((row for row, line in enumerate(lines) if not line.startswith("#")), 0)
    gap = "\n"
    for node in body:
        match node:
            case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
                gap = "\n"
            case ast.Import() | ast.ImportFrom() if wanted.module not in sys.stdlib_module_names:
                gap = ""
            case _ if node.lineno > rows_above:  # Or it follows a semicolon.
                break
        rows_above = node.end_lineno or rows_above
    if not rows_above:
        return Splice(0, 0, f"{wanted}\n")
    return Splice(rows_above - 1, len(lines[rows_above - 1]), f"\n{gap}{wanted}")
