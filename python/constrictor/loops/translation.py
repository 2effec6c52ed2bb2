"""Writes the loops out for Cython, which compiles them. Their statements pass through unchanged.

What is added is what Cython cannot see for itself: annotations become C types, the modules'
constants become literals, and the functions that a loop calls are brought along. Anything else,
such as a list or the rules, stays a Python object and behaves as one.
"""

import ast
import builtins
import copy
import inspect
import math
from collections.abc import Callable, Mapping
from types import FunctionType, ModuleType
from typing import Any, get_args, get_origin

import numpy as np

from constrictor.loops import Loop
from constrictor.loops.declarations import PRELUDE, Declarations
from constrictor.loops.rows import bare, dtype_of, element_of, fields_of, is_row, row_in
from constrictor.vectors import Vector

_FORMS: dict[Callable[..., Any], str] = {
    math.sqrt: "math.sqrt({})",
    math.copysign: "math.copysign({}, {})",
    math.floor: "(<int64_t>math.floor({}))",
    math.ceil: "(<int64_t>math.ceil({}))",
    round: "(<int64_t>math.rint({}))",
    int: "(<int64_t>({}))",
    float: "(<double>({}))",
    bool: "(not not ({}))",
}
"""Only what every C library rounds alike."""
_LOCAL = object()


class Untranslatable(Exception):
    """A loop uses something that can only run as Python."""


def translate(loops: Mapping[str, Loop[Any]]) -> str:
    """Return the source of a module whose `LOOPS` holds the compiled functions by these names."""
    module, entries = _Module(), {}
    for name, each in sorted(loops.items()):
        assert isinstance(each.source, FunctionType)
        entries[name] = module.entry(each.source)
        module.lines.append(f"import {each.source.__module__}")  # Which lists it among the loops.
    listing = "".join(f"{name!r}: {entry}, " for name, entry in entries.items())
    return "\n".join([PRELUDE, *module.types.lines, *module.lines, f"LOOPS = {{{listing}}}\n"])


class _Module:
    def __init__(self) -> None:
        self.types = Declarations()
        self.lines: list[str] = []
        self._names: dict[object, str] = {}

    def function(self, source: FunctionType) -> str:
        if source not in self._names:
            self._names[source] = name = f"{source.__name__.strip('_')}_{len(self._names)}"
            text = _Function(self, source).translate(name)
            self.lines.append(text)
        return self._names[source]

    def entry(self, source: FunctionType) -> str:
        name, hints = self.function(source), fields_of(source)
        returns = "" if hints.pop("return") is type(None) else "return "
        passed = (
            f"as_{self.types.passed(hint)}({each})" if element_of(hint) else each
            for each, hint in hints.items()
        )
        call = f"{returns}{name}({', '.join(passed)})"
        self.lines.append(f"def run_{name}({', '.join(hints)}, /):\n    {call}\n")
        return f"run_{name}"

    def imported(self, module: str, path: str) -> str:
        if (key := (module, path)) not in self._names:
            self._names[key] = name = f"global_{len(self._names)}"
            self.lines += [f"import {module} as {name}_", f"cdef object {name} = {name}_.{path}"]
        return self._names[key]

    def table(self, module: str, path: str, element: type) -> str:
        if (key := (module, path, element)) not in self._names:
            given, span = self.imported(module, path), self.types.span(element)
            self._names[key] = name = f"table_{len(self._names)}"
            self.lines.append(f"cdef object {name}_ = np.require({given}, {span}_dtype, 'CW')")
            self.lines.append(f"cdef {span} {name} = as_{span}({name}_)")
        return self._names[key]


class _Function(ast.NodeTransformer):
    def __init__(self, module: _Module, source: FunctionType) -> None:
        self._module, self._types, self._source = module, module.types, source
        self._hints, self._declared = fields_of(source), list[str]()

    def translate(self, name: str) -> str:
        tree = ast.parse(inspect.getsource(self._source)).body[0]
        assert isinstance(tree, ast.FunctionDef)
        arguments = [argument.arg for argument in tree.args.args]
        names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
        self._locals = {*arguments, *(node.id for node in names if isinstance(node.ctx, ast.Store))}
        if lacking := {*arguments, "return"} - self._hints.keys():
            raise self._refusal(f"does not annotate {', '.join(sorted(lacking))}")
        typed = ", ".join(f"{self._types.passed(self._hints[each])} {each}" for each in arguments)
        head = f"cdef inline {self._types.passed(self._hints['return'])} {name}({typed}):"
        statements = [self._text(statement) for statement in tree.body]
        lines = "\n".join([*self._declared, *statements]).splitlines()
        return "\n    ".join([head, *lines]) + "\n"

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return _raw(_literal(node.value) or ast.unparse(node))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._global(node) or node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return self._global(node) or self._read(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        return self._looked_up(node.value, node.slice) or self._read(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called, arguments = self._value(node.func), node.args
        if node.keywords:
            raise self._refusal(f"passes a keyword to {ast.unparse(node.func)}")
        if (
            isinstance(node.func, ast.Attribute)
            and node.func.attr == "item"
            and len(arguments) == 1
        ):
            return self._looked_up(node.func.value, arguments[0]) or self.generic_visit(node)
        if called is len and element_of(self._hint(arguments[0])):
            return _raw(f"{self._text(arguments[0])}.count")
        if called is row_in:
            kind = self._types.stored(self._value(arguments[0]))
            data, offset = map(self._text, arguments[1:])
            return _raw(f"(<{kind}*>bytes_at({data}, {offset}, sizeof({kind})))")
        if callable(called) and _FORMS.get(called, "").count("{}") == len(arguments) > 0:
            return _raw(_FORMS[called].format(*map(self._text, arguments)))
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        value, target = node.value, node.targets[0]
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            pairs = list(map(self._assignment, target.elts, value.elts))
            return _statement(" = ".join(", ".join(side) for side in zip(*pairs, strict=True)))
        others = [self._place(each) for each in node.targets[1:]]
        return _statement(" = ".join([*others, *self._assignment(target, value)]))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if isinstance(node.target, ast.Name):
            return self.generic_visit(node)
        value = ast.BinOp(node.target, node.op, node.value)
        return self.visit_Assign(ast.Assign([node.target], value))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        assert isinstance(node.target, ast.Name) and node.value
        self._declare(node.target.id, eval(ast.unparse(node.annotation), self._source.__globals__))
        return _statement(f"{node.target.id} = {self._text(node.value)}")

    def _declare(self, name: str, hint: Any) -> None:
        """As in mypy, a variable keeps the type that it is first given."""
        if name not in self._hints:
            self._hints[name] = hint
            self._declared.append(f"cdef {self._types.passed(hint)} {name}")

    def _assignment(self, target: ast.expr, value: ast.expr) -> tuple[str, str]:
        if isinstance(target, ast.Name) and (hint := self._hint(value)):
            self._declare(target.id, bare(hint))
        hint, place, text = self._hint(target), self._place(target), f"({self._text(value)})"
        if self._is_stored(target) and bare(hint) == Vector:
            return place, f"write{dtype_of(hint).base.itemsize}({text})"
        if self._is_stored(target) and hint is bool:
            return place, _FORMS[bool].format(text)
        return place, f"{text}[0]" if self._is_stored(target) and is_row(hint) else text

    def _read(self, node: ast.Attribute | ast.Subscript) -> ast.AST:
        """Widen what is stored narrow, so that C works in Python's precision."""
        hint, place = self._hint(node), self._place(node)
        if is_row(hint):
            return _raw(f"(&{place})")
        if bare(hint) == Vector and self._is_stored(node):
            return _raw(f"read{dtype_of(hint).base.itemsize}({place})")
        if bare(hint) in (int, float, bool):
            return _raw(_FORMS[bare(hint)].format(place))
        return _raw(place)

    def _place(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._text(node.value)}.{node.attr}"
        if isinstance(node, ast.Tuple):
            if any(self._is_stored(each) and not self._is_number(each) for each in node.elts):
                raise self._refusal("unpacks a result straight into a vector; name it first")
            return ", ".join(map(self._place, node.elts))
        if not isinstance(node, ast.Subscript):
            return self._text(node)
        owner, hint, index = self._text(node.value), self._hint(node.value), self._text(node.slice)
        if not element_of(hint):
            return f"{owner}[{index}]"
        if self._is_stored(node.value):
            return f"{owner}[checked_index({index}, {dtype_of(hint).shape[0]})]"
        return f"{owner}.data[checked_index({index}, {owner}.count)]"

    def _is_stored(self, node: ast.expr) -> bool:
        """Tell a row's field, or a span's element, from a variable or a Python object's part."""
        owner = self._hint(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else None
        return is_row(owner) or element_of(owner) is not None

    def _is_number(self, node: ast.expr) -> bool:
        return bare(self._hint(node)) in (int, float, bool)

    def _hint(self, node: ast.expr) -> Any:
        """Follow annotations from an argument to its parts. Cython infers the rest."""
        if isinstance(node, ast.Name):
            return self._hints.get(node.id)
        if isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not):
            return bool
        if isinstance(node, ast.BoolOp):
            return bool if all(self._hint(each) is bool for each in node.values) else None
        if isinstance(node, ast.IfExp):
            return hint if (hint := self._hint(node.body)) == self._hint(node.orelse) else None
        if isinstance(node, ast.Call):
            called = self._value(node.func)
            if called is row_in:
                return self._value(node.args[0])
            is_ours = isinstance(called, FunctionType)
            return fields_of(called).get("return") if is_ours else bool if called is bool else None
        owner = self._hint(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else None
        if isinstance(node, ast.Attribute) and isinstance(owner, type):
            return fields_of(owner).get(node.attr)
        if get_origin(owner) is tuple and get_args(owner)[1:] == (...,):
            return get_args(owner)[0]
        return element_of(owner)

    def _value(self, node: ast.expr) -> Any:
        """Return what a global name, or a module's attribute, stands for."""
        if isinstance(node, ast.Attribute):
            owner = self._value(node.value)
            return getattr(owner, node.attr) if isinstance(owner, ModuleType) else _LOCAL
        if not isinstance(node, ast.Name) or node.id in self._locals:
            return _LOCAL
        return self._source.__globals__.get(node.id, getattr(builtins, node.id, _LOCAL))

    def _global(self, node: ast.Name | ast.Attribute) -> ast.AST | None:
        value, path = self._value(node), ast.unparse(node)
        if value is _LOCAL or value is getattr(builtins, path, _LOCAL):
            return None
        if isinstance(function := getattr(value, "source", value), FunctionType):
            return _raw(self._module.function(function))
        return _raw(_literal(value) or self._module.imported(self._source.__module__, path))

    def _looked_up(self, table: ast.expr, index: ast.expr) -> ast.AST | None:
        if not isinstance(value := self._value(table), tuple | np.ndarray):
            return None
        element = type(np.asarray(value).item(0))
        name = self._module.table(self._source.__module__, ast.unparse(table), element)
        return _raw(
            _FORMS[element].format(f"{name}.data[checked_index({self._text(index)}, {name}.count)]")
        )

    def _text(self, node: ast.AST) -> str:
        return ast.unparse(self.visit(copy.deepcopy(node)))

    def _refusal(self, fault: str) -> Untranslatable:
        return Untranslatable(f"{self._source.__module__}.{self._source.__name__} {fault}")


def _literal(value: object) -> str | None:
    if isinstance(value, bool):
        return repr(value)
    if isinstance(value, int):  # C's own literals are 32 bits wide.
        return f"({value}{'LL' if value < 2**63 else 'ULL'})"
    if isinstance(value, float):
        return f"({float(value)!r})".replace("inf", "math.INFINITY")
    if isinstance(value, tuple) and value and all(parts := list(map(_literal, value))):
        return f"({''.join(f'{part}, ' for part in parts)})"
    return None


def _raw(text: str) -> ast.Name:
    """Carry Cython's own syntax through `ast.unparse`."""
    return ast.Name(text)


def _statement(text: str) -> ast.Expr:
    return ast.Expr(_raw(text))
