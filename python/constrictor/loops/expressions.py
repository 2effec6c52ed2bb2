"""The expressions that a loop may hold. Each comes out as a `Value`, of a kind known here."""

import ast
import builtins
import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from types import BuiltinMethodType, FunctionType, ModuleType
from typing import Any, NamedTuple

from constrictor.loops import operations
from constrictor.loops.frame import Frame, Value
from constrictor.loops.kinds import (
    OBJECT,
    CopyOf,
    Kind,
    SpanOf,
    Unlisted,
    is_plain,
    items_of,
    table_of,
)
from constrictor.loops.places import ObjectPart, Stored, element_in, field_of
from constrictor.loops.rows import U64, element_of, fields_of, is_row, row_in

_LOW_BITS = 2**64 - 1


class Global(NamedTuple):
    module: str
    name: str
    value: Any


class Prototype(NamedTuple):
    name: str
    arguments: list[Kind]
    result: Kind
    """None, for a function that returns nothing."""


class Expressions:
    def __init__(
        self, frame: Frame, source: FunctionType, prototype_of: Callable[[FunctionType], Prototype]
    ) -> None:
        self.frame = frame
        self.source = source
        self._prototype_of = prototype_of
        self.variables: dict[str, Value] = {}
        self.line = 1
        """Where in the function's source the translation has got to."""
        self._locals = {*source.__code__.co_varnames, *source.__code__.co_cellvars}

    def value(self, node: ast.expr) -> Value:
        outer, self.line = self.line, node.lineno
        value = self._value(node)
        self.line = outer
        return value

    def _value(self, node: ast.expr) -> Value:
        frame = self.frame
        if found := self.global_at(node):
            return operations.literal(found.value) or Value(OBJECT, self._imported(found))
        match node:
            case ast.Constant(None | str() | bytes() as text):
                return Value(OBJECT, f"(<object>{text!a})")
            case ast.Constant(number) if literal := operations.literal(number):
                return literal
            case ast.Name(name):
                if name not in frame.assigned:
                    raise Unlisted(f"reads {name}, which may not have been set")
                return self.variables[name]
            case ast.UnaryOp(ast.Not(), operand):
                return Value(bool, f"(not {self.test(operand)})")
            case ast.UnaryOp(operator, operand):
                return operations.unary(frame, operator, self.value(operand))
            case ast.BinOp(ast.BinOp(left, ast.Mult(), right), ast.BitAnd(), mask) if (
                self._whole_at(mask) == _LOW_BITS
            ):
                return operations.wrapped_product(self.value(left), self.value(right))
            case ast.BinOp(left, operator, right):
                return operations.binary(frame, operator, self.value(left), self.value(right))
            case ast.BoolOp(operator, operands):
                return self._short_circuit(operator, operands, self.value)
            case ast.Compare(left, operators, operands):
                return self._chain(self.value(left), operators, operands)
            case ast.IfExp(test, body, other):
                sides = lambda: self.value(body), lambda: self.value(other)
                return frame.either(self.test(test), *sides)
            case ast.Tuple(parts):
                values = list(map(self.value, parts))
                if is_plain(kind := tuple(value.kind for value in values)):
                    return frame.now(kind, ", ".join(value.text for value in values))
                return frame.now(OBJECT, f"({self._listed(values)})")
            case ast.List(parts):
                return frame.now(OBJECT, f"[{self._listed(list(map(self.value, parts)))}]")
            case ast.ListComp(element, [ast.comprehension(ast.Name(name), items, tests, 0)]):
                return self._comprehension(element, name, items, tests)
            case ast.Attribute() | ast.Subscript():
                place = self.place(node)
                return place if isinstance(place, Value) else place.read(frame)
            case ast.Call(function, arguments, []):
                return self._call(function, arguments)
            case ast.Call(function):
                raise Unlisted(f"passes a keyword to {ast.unparse(function)}")
        raise Unlisted(f"uses `{ast.unparse(node)}`")

    def test(self, node: ast.expr) -> str:
        """Where only truth is wanted, the sides of `and` and `or` need not be of one kind."""
        if not isinstance(node, ast.BoolOp):
            return self.frame.truth(self.value(node))
        truth = self._short_circuit(node.op, node.values, lambda each: Value(bool, self.test(each)))
        return truth.text

    def place(self, node: ast.Attribute | ast.Subscript) -> ObjectPart | Stored | Value:
        """Find what a dot or an index names. A part of a tuple is only a value."""
        if isinstance(node, ast.Attribute):
            return self._attribute(self.value(node.value), node.attr)
        found = self.global_at(node.value)
        if found and type(found.value) is tuple and table_of(found.value):
            return self._looked_up(found, self.value(node.slice))
        if isinstance(node.value, ast.Attribute) and not found:
            field = self.place(node.value)
            if isinstance(field, Stored) and element_of(field.hint):
                return field.item(self.frame, self.value(node.slice))
            owner = field if isinstance(field, Value) else field.read(self.frame)
        else:
            owner = self.value(node.value)
        return self._item(owner, node.slice)

    def each_in(self, items: ast.expr) -> tuple[str, Callable[[], Value]]:
        """Return the head of a loop over these, and what gives the item inside it."""
        frame = self.frame
        found = isinstance(items, ast.Call) and self.global_at(items.func)
        if not (isinstance(items, ast.Call) and found and found.value is range):
            if (listed := self.value(items)).kind != OBJECT:
                raise Unlisted("loops over a span or a vector, and not over a range")
            item = frame.variable(OBJECT)
            return f"for {item.text} in {listed.text}:", lambda: item
        if items.keywords or not 1 <= len(items.args) <= 3:
            raise Unlisted(f"uses `{ast.unparse(items)}`")
        bounds = [frame.taken(value, int) for value in list(map(self.value, items.args))]
        # Copies, since the loop's body may change the variables that they came from.
        bounds = [frame.now(int, bound).text for bound in bounds]
        turn = frame.variable(int if len(bounds) < 3 else U64)
        if len(bounds) < 3:
            return f"for {turn.text} in range({', '.join(bounds)}):", lambda: turn
        count = frame.now(U64, f"range_length({', '.join(bounds)})")
        stepped = Value(int, f"({bounds[0]} + <int64_t>{turn.text} * {bounds[2]})")
        return f"for {turn.text} in range({count.text}):", lambda: stepped

    def bind(self, name: str, value: Value, kind: Kind = None) -> None:
        """As in mypy, a variable keeps the kind that it is first given."""
        if name not in self.variables:
            self.variables[name] = self.frame.variable(kind or value.kind)
        variable = self.variables[name]
        self.frame.write(f"{variable.text} = {self.frame.converted(value, variable.kind)}")
        self.frame.assigned.add(name)

    def global_at(self, node: ast.expr) -> Global | None:
        """Find what a global name, or a module's attribute, stands for."""
        if isinstance(node, ast.Name) and node.id not in self._locals:
            module, name = self.source.__module__, node.id
            names = self.source.__globals__ if name in self.source.__globals__ else vars(builtins)
        elif isinstance(node, ast.Attribute) and (owner := self.global_at(node.value)):
            if not isinstance(owner.value, ModuleType):
                return None
            module, name, names = owner.value.__name__, node.attr, vars(owner.value)
        else:
            return None
        if name not in names:
            raise Unlisted(f"reads {ast.unparse(node)}, which is not defined")
        if name in _rebound_in(module):
            raise Unlisted(f"reads {ast.unparse(node)}, which is declared `global` and can change")
        self.frame.types.note_read(module, name)
        return Global(module, name, names[name])

    def _imported(self, found: Global) -> str:
        return self.frame.types.imported(found.module, found.name)

    def _whole_at(self, node: ast.expr) -> int | None:
        """Return a whole number that is known before the loop runs."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return None if (size := self._whole_at(node.operand)) is None else -size
        known = node if isinstance(node, ast.Constant) else self.global_at(node)
        return known.value if known and type(known.value) is int else None

    def _listed(self, values: Sequence[Value]) -> str:
        return "".join(f"{self.frame.boxed(value)}, " for value in values)

    def _short_circuit(
        self, operator: ast.boolop, operands: list[ast.expr], read: Callable[[ast.expr], Value]
    ) -> Value:
        first = read(operands[0])
        if len(operands) == 1:
            return first
        sides = [lambda: first, lambda: self._short_circuit(operator, operands[1:], read)]
        if isinstance(operator, ast.And):
            sides.reverse()
        return self.frame.either(self.frame.truth(first), *sides)

    def _chain(self, left: Value, operators: list[ast.cmpop], operands: list[ast.expr]) -> Value:
        frame, operator = self.frame, operators[0]
        is_search = isinstance(operator, ast.In | ast.NotIn) and len(operators) == 1
        if is_search and left.kind is int and (members := self._members(operands[0])):
            test = " or ".join(f"{left.text} == {member.text}" for member in members)
            return Value(bool, f"({test})" if isinstance(operator, ast.In) else f"(not ({test}))")
        right = self.value(operands[0])
        result = operations.compare(frame, operator, left, right)
        if len(operators) == 1:
            return result
        sides = lambda: self._chain(right, operators[1:], operands[1:]), lambda: result
        return frame.either(frame.truth(result), *sides)

    def _members(self, node: ast.expr) -> list[Value]:
        """List a tuple of constant whole numbers, or else nothing."""
        members: Sequence[Any] = ()
        if isinstance(node, ast.Tuple):
            members = list(map(self._whole_at, node.elts))
        elif (found := self.global_at(node)) and type(found.value) is tuple:
            members = found.value
        values = [value for value in map(operations.literal, members) if value]
        return values if [value.kind for value in values] == [int] * len(members) else []

    def _comprehension(
        self, element: ast.expr, name: str, items: ast.expr, tests: list[ast.expr]
    ) -> Value:
        head, item = self.each_in(items)
        result, outer = self.frame.now(OBJECT, "[]"), (self.variables, self._locals)
        self.variables = {each: value for each, value in self.variables.items() if each != name}
        self._locals = {*self._locals, name}
        with self.frame.block(head):
            self.bind(name, item())
            for test in tests:
                self.frame.write(f"if not {self.test(test)}: continue")
            self.frame.write(f"{result.text}.append({self.frame.boxed(self.value(element))})")
        self.variables, self._locals = outer
        return result

    def _attribute(self, owner: Value, name: str) -> ObjectPart | Stored:
        if owner.kind != OBJECT:
            return field_of(owner, name)
        if not isinstance(hint := owner.kind.hint, type):
            return ObjectPart(f"{owner.text}.{name}")
        self.frame.types.note_read(hint.__module__, hint.__name__)
        return ObjectPart(f"{owner.text}.{name}", fields_of(hint).get(name))

    def _item(self, owner: Value, index: ast.expr) -> ObjectPart | Stored | Value:
        if isinstance(owner.kind, tuple):
            at, count = self._whole_at(index), len(owner.kind)
            if at is None or not -count <= at < count:
                raise Unlisted(f"indexes a tuple of {count} by {ast.unparse(index)}")
            return self.frame.parts(owner, count)[at]
        if owner.kind != OBJECT:
            return element_in(self.frame, owner, self.value(index))
        if isinstance(index, ast.Slice):
            bounds = index.lower, index.upper, index.step
            values = [self.value(each) if each else Value(OBJECT, "None") for each in bounds]
            return ObjectPart(f"{owner.text}[slice({self._listed(values)})]")
        text = f"{owner.text}[{self.frame.boxed(self.value(index))}]"
        return ObjectPart(text, items_of(owner.kind.hint))

    def _looked_up(self, table: Global, index: Value) -> Stored:
        element = table_of(table.value)
        assert element
        span = Value(SpanOf(element), self.frame.types.table(self._imported(table), element))
        return element_in(self.frame, span, index, is_constant=True)

    def _call(self, function: ast.expr, arguments: list[ast.expr]) -> Value:
        found = self.global_at(function)
        if found is None:
            return self._call_method(function, arguments)
        if found.value is row_in and len(arguments) == 3:
            return self._row_in(*arguments)
        called, values = found.value, list(map(self.value, arguments))
        if any(called is each for each in operations.FUNCTIONS):
            return operations.call(self.frame, called, values)
        if isinstance(called, FunctionType):
            return self._call_ours(called, values)
        if isinstance(called, BuiltinMethodType) and not isinstance(called.__self__, ModuleType):
            return self.frame.now(OBJECT, f"{self._imported(found)}({self._listed(values)})")
        raise Unlisted(f"calls {ast.unparse(function)}")

    def _call_method(self, function: ast.expr, arguments: list[ast.expr]) -> Value:
        if not isinstance(function, ast.Attribute):
            raise Unlisted(f"calls {ast.unparse(function)}")
        found = self.global_at(function.value)
        if (owner := self.value(function.value)).kind != OBJECT:
            raise Unlisted(f"calls {ast.unparse(function)}")
        values = list(map(self.value, arguments))
        is_lookup = function.attr == "item" and [value.kind for value in values] == [int]
        if is_lookup and found and type(found.value) is not tuple and table_of(found.value):
            return self._looked_up(found, values[0]).read(self.frame)
        return self.frame.now(OBJECT, f"{owner.text}.{function.attr}({self._listed(values)})")

    def _call_ours(self, called: FunctionType, values: list[Value]) -> Value:
        name, kinds, result = self._prototype_of(called)
        if len(values) != len(kinds):
            raise Unlisted(f"gives {called.__name__} {len(values)} of its {len(kinds)} arguments")
        text = f"{name}({', '.join(map(self.frame.converted, values, kinds))})"
        if result is not None:
            return self.frame.now(result, text)
        self.frame.write(text)
        return Value(OBJECT, "None")

    def _row_in(self, row: ast.expr, data: ast.expr, offset: ast.expr) -> Value:
        frame, found = self.frame, self.global_at(row)
        if not (found and is_row(found.value)):
            raise Unlisted(f"gives row_in {ast.unparse(row)}, which is no Row")
        source, at = self.value(data), self.value(offset)
        copy = frame.variable(CopyOf(found.value))
        given = f"{frame.boxed(source)}, {frame.taken(at, int)}"
        frame.write(f"copy_row(&{copy.text}, sizeof({copy.text}), {given})")
        return copy


@functools.cache
def _rebound_in(module: str) -> set[str]:
    """A global is read only once, so it must not be one that a function of its module sets."""
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (OSError, TypeError):  # It is written in C.
        return set()
    return {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
