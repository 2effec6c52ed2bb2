"""What is wrong with a script, found without running it: by the compiler, then by pyflakes."""

import ast
import pkgutil
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import godot
from godot_bridge.editor import importable
from godot_bridge.editor.parsing import column_in

_NOQA = re.compile(r"""#\s*noqa\b[^"']*$""", re.IGNORECASE)
_UNSAVED = "<script editor>"
_SCRIPTS_REMEMBERED = 4  # The marks, the colours and the list of methods each ask about one text.


@dataclass(frozen=True, order=True)
class UndefinedName:
    line: int
    column: int
    name: str
    complaint: str = "is not defined"


@dataclass(frozen=True)
class Findings:
    syntax_error: Exception | None = None
    undefined: list[UndefinedName] = field(default_factory=list)
    compiler_warnings: list[warnings.WarningMessage] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)  # Each is `name:line`.


def validate(source: str, path: str, wants_errors: bool) -> dict[str, object]:
    """Return the engine's record.

    The editor lists the methods of a valid script only, and reloads no other in a running game.
    For both it asks without wanting errors, so only then is an undefined name overlooked.
    """
    found = examine(source)
    errors = [_name_error(name) for name in found.undefined if wants_errors]
    if error := found.syntax_error:
        line, column = getattr(error, "lineno", 1) or 1, getattr(error, "offset", 1) or 1
        errors = [{"line": line, "column": column, "message": getattr(error, "msg", repr(error))}]
    return {
        "valid": not errors,
        "errors": [error | {"path": path} for error in errors],
        "functions": found.functions,
        "warnings": [
            {"start_line": known.lineno, "end_line": known.lineno, "code": 0}
            | {"string_code": known.category.__name__, "message": str(known.message)}
            for known in found.compiler_warnings
        ],
    }


@lru_cache(_SCRIPTS_REMEMBERED)
def examine(source: str) -> Findings:
    try:
        # This runs at each pause in typing, so warnings must not go to the Output panel.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            tree = ast.parse(source, _UNSAVED)
            compile(tree, _UNSAVED, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return Findings(syntax_error=error.with_traceback(None))
    definitions = ast.FunctionDef, ast.AsyncFunctionDef
    functions = [f"{n.name}:{n.lineno}" for n in ast.walk(tree) if isinstance(n, definitions)]
    lines = source.split("\n")
    names = {*_unbound_names(tree), *_missing_from_godot(tree)}
    undefined = [
        replace(name, column=column_in(line, name.column))
        for name in sorted(names)
        if not _NOQA.search(line := lines[name.line - 1])
    ]
    return Findings(None, undefined, caught, functions)


def _unbound_names(tree: ast.Module) -> Iterator[UndefinedName]:
    try:
        from pyflakes import checker, messages  # type: ignore[import-untyped]

        reports = checker.Checker(tree).messages
    except (ModuleNotFoundError, RecursionError):  # The second is of a very long expression.
        return
    starred = importable.godot_names()
    for report in reports:
        match report, report.message_args:
            case messages.UndefinedName(), (name,):
                yield UndefinedName(report.lineno, report.col, name)
            case messages.UndefinedLocal(), (name, *_):
                yield UndefinedName(report.lineno, report.col, name, "is read before it is set")
            # pyflakes reads no other module, so after a star it only suspects a name.
            case messages.ImportStarUsage(), (name, "godot") if name not in starred:
                yield UndefinedName(report.lineno, report.col, name)


def _missing_from_godot(tree: ast.Module) -> Iterator[UndefinedName]:
    modules = (module.name for module in pkgutil.iter_modules(godot.__path__))
    known = {*dir(godot), *modules, "*"}
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and node.module == "godot" and not node.level:
            for alias in node.names:
                if alias.name not in known:
                    yield UndefinedName(
                        alias.lineno, alias.col_offset, alias.name, "is not in godot"
                    )


def _name_error(undefined: UndefinedName) -> dict[str, object]:
    message = f'"{undefined.name}" {undefined.complaint}.'
    if importable.find(undefined.name):
        message += " Right-click it to import it."
    return {"line": undefined.line, "column": undefined.column + 1, "message": message}
