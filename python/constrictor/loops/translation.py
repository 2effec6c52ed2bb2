"""Writes the loops out for Cython, with the functions that they call, or refuses them.

Nothing passes through unread. `statements`, `expressions` and `operations` list the forms that a
loop may use, and write each so that it gives what Python gives, errors included. The one limit
is met as it runs: a whole number that needs more than 64 bits raises `OverflowError`.
"""

import ast
import inspect
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from constrictor.loops import Loop
from constrictor.loops.declarations import Declarations
from constrictor.loops.expressions import Expressions, Prototype
from constrictor.loops.frame import Frame, Value
from constrictor.loops.kinds import OBJECT, SpanOf, Unlisted, is_plain, kind_of
from constrictor.loops.prelude import PRELUDE
from constrictor.loops.rows import fields_of
from constrictor.loops.statements import Statements


class Untranslatable(Exception):
    """A loop uses something that can only run as Python. The message has the file and the line."""


def translate(loops: Mapping[str, Loop[Any]], reads: set[tuple[str, str]] | None = None) -> str:
    """Return the source of a module whose `LOOPS` holds the compiled functions by these names.

    `reads` gains the module and the name of every global that the source was made from.
    """
    module = _Module()
    entries = {name: module.entry(each.source) for name, each in sorted(loops.items())}
    if reads is not None:
        reads.update(module.types.reads)
    listing = "".join(f"{name!r}: {entry}, " for name, entry in entries.items())
    return "\n".join([PRELUDE, *module.types.lines, *module.lines, f"LOOPS = {{{listing}}}\n"])


class _Module:
    def __init__(self) -> None:
        self.types = Declarations()
        self.lines: list[str] = []
        self._prototypes: dict[FunctionType, Prototype] = {}
        self._begun: set[FunctionType] = set()

    def entry(self, source: Any) -> str:
        """Write what Python calls, which takes its arguments as `Loop` does for the source."""
        try:
            name, kinds, result = self._function(source)
            if source.__defaults__:
                raise Unlisted("is a loop, and has a default")
            frame, given = Frame(self.types), [f"a{at}" for at in range(len(kinds))]
            passed = [
                frame.now(kind, f"as_{self.types.passed(kind)}({each})").text
                if isinstance(kind, SpanOf)
                else frame.taken(Value(OBJECT, each), kind)
                for each, kind in zip(given, kinds, strict=True)
            ]
            if result not in (None, OBJECT) and not is_plain(result):
                raise Unlisted("is a loop, and returns a row or a span")
        except Unlisted as fault:
            raise _refusal(source, 1, fault) from None
        frame.write(f"{'' if result is None else 'return '}{name}({', '.join(passed)})")
        parameters = ", ".join([*given, "/"]) if given else ""
        self.lines.append(frame.text(f"def run_{name}({parameters}):"))
        return f"run_{name}"

    def _function(self, source: FunctionType) -> Prototype:
        if source in self._prototypes:
            return self._prototypes[source]
        if source in self._begun:
            raise Unlisted(f"is part of a recursion through {source.__name__}")
        if not source.__qualname__.isidentifier() or hasattr(source, "__wrapped__"):
            raise Unlisted(f"needs {source.__qualname__} to be a plain function of a module")
        self._begun.add(source)
        self.types.note_read(source.__module__, source.__name__)
        scope = Expressions(Frame(self.types), source, self._function)
        try:
            self._prototypes[source] = self._written(scope, f"{source.__name__}_{len(self._begun)}")
        except Unlisted as fault:
            raise _refusal(source, scope.line, fault) from None
        return self._prototypes[source]

    def _written(self, scope: Expressions, name: str) -> Prototype:
        tree = ast.parse(inspect.getsource(scope.source)).body[0]
        if not isinstance(tree, ast.FunctionDef):
            raise Unlisted("is not made by a plain `def`")
        if tree.args.vararg or tree.args.kwarg or tree.args.kwonlyargs:
            raise Unlisted("takes arguments other than by position")
        arguments = [argument.arg for argument in tree.args.posonlyargs + tree.args.args]
        hints = fields_of(scope.source)
        if lacking := {*arguments, "return"} - hints.keys():
            raise Unlisted(f"does not annotate {', '.join(sorted(lacking))}")
        scope.variables = {each: Value(kind_of(hints[each]), f"a_{each}") for each in arguments}
        scope.frame.assigned = set(arguments)
        given = list(scope.variables.values())
        result = None if hints["return"] is type(None) else kind_of(hints["return"])
        reaches_end = Statements(scope, result).body(tree.body)
        scope.line = tree.lineno
        if reaches_end and result not in (None, OBJECT):
            raise Unlisted("can reach its end without a `return`")
        typed = ", ".join(f"{self.types.passed(kind)} {text}" for kind, text in given)
        head = f"{'int' if result is None else self.types.passed(result)} {name}({typed})"
        can_raise = scope.frame.can_raise() or OBJECT in (result, *(kind for kind, _ in given))
        promise = "" if can_raise else " noexcept"
        self.lines.append(scope.frame.text(f"cdef inline {head}{promise}:"))
        return Prototype(name, [value.kind for value in given], result)


def _refusal(source: FunctionType, line: int, fault: Unlisted) -> Untranslatable:
    code, module = source.__code__, source.__module__.rpartition(".")[2]
    place = f"{code.co_filename}:{code.co_firstlineno + line - 1}"
    return Untranslatable(f"{place}: {module}.{source.__name__} {fault}")
