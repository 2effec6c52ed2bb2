"""The statements that a loop may hold."""

import ast

from constrictor.loops import operations
from constrictor.loops.expressions import Expressions
from constrictor.loops.frame import Value
from constrictor.loops.kinds import OBJECT, Kind, Unlisted, kind_of
from constrictor.loops.places import ObjectPart, Stored


class Statements:
    def __init__(self, expressions: Expressions, result: Kind) -> None:
        self._scope, self._frame, self._result = expressions, expressions.frame, result

    def body(self, nodes: list[ast.stmt]) -> bool:
        """Return whether the end of these can be reached."""
        goes_on = True
        for node in nodes:
            self._scope.line = node.lineno
            if not goes_on:
                raise Unlisted("has a line that cannot be reached")
            goes_on = self._statement(node)
        return goes_on

    def _statement(self, node: ast.stmt) -> bool:
        scope, frame = self._scope, self._frame
        match node:
            case ast.Pass():
                pass
            case ast.Expr(value):
                scope.value(value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)) if len(targets) == len(parts):
                values = [frame.now(*scope.value(part)) for part in parts]
                for target, each in zip(targets, values, strict=True):
                    self._assign(target, each)
            case ast.Assign([target], value):
                self._assign(target, scope.value(value))
            case ast.Assign(targets, value):
                kept = frame.now(*scope.value(value))
                for target in targets:
                    self._assign(target, kept)
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                scope.bind(name, scope.value(value), self._kind(annotation))
            case ast.AugAssign(target, operator, value):
                self._update(target, operator, value)
            case ast.If(test, body, other):
                return self._branch(self._test(test), body, other)
            case ast.For(target, items, body, []):
                head, item = scope.each_in(items)
                with frame.block(head):
                    self._assign(target, item())
                    self.body(body)
            case ast.While(test, body, []):
                with frame.block("while True:"):
                    frame.write(f"if not {self._test(test)}: break")
                    self.body(body)
            case ast.Break() | ast.Continue():
                frame.write(ast.unparse(node))
                return False
            case ast.Return(returned):
                self._return(returned)
                return False
            case ast.For() | ast.While():
                raise Unlisted("gives a loop an `else`")
            case _:
                raise Unlisted(f"uses `{ast.unparse(node).splitlines()[0]}`")
        return True

    def _test(self, node: ast.expr) -> str:
        """A `:=` may only be the whole test, so that no variable changes in mid-expression."""
        if not isinstance(node, ast.NamedExpr):
            return self._scope.test(node)
        self._scope.bind(node.target.id, self._scope.value(node.value))
        return self._frame.truth(self._scope.value(node.target))

    def _branch(self, test: str, body: list[ast.stmt], other: list[ast.stmt]) -> bool:
        frame, reaching = self._frame, []
        for head, nodes in ((f"if {test}:", body), ("else:", other)):
            with frame.block(head):
                if self.body(nodes):
                    reaching.append(frame.assigned)
        if reaching:
            frame.assigned = set.intersection(*reaching)
        return bool(reaching)

    def _return(self, node: ast.expr | None) -> None:
        value = self._scope.value(node) if node else Value(OBJECT, "None")
        if self._result is not None:
            if not node and self._result != OBJECT:
                raise Unlisted("returns nothing, against its annotation")
            self._frame.write(f"return {self._frame.converted(value, self._result)}")
        elif node and ast.unparse(node) != "None":
            raise Unlisted("returns something, against its annotation")
        else:
            self._frame.write("return 0")

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self._scope.bind(target.id, value)
        elif isinstance(target, ast.Tuple):
            parts = self._frame.parts(self._frame.now(*value), len(target.elts))
            for each, part in zip(target.elts, parts, strict=True):
                self._assign(each, part)
        else:
            self._place(target).write(self._frame, value)

    def _update(self, target: ast.expr, operator: ast.operator, node: ast.expr) -> None:
        scope, frame = self._scope, self._frame
        place = None if isinstance(target, ast.Name) else self._place(target)
        old = place.read(frame) if place else scope.value(target)
        new = operations.binary(frame, operator, old, scope.value(node), in_place=True)
        if place:
            place.write(frame, new)
        else:
            self._assign(target, new)

    def _place(self, node: ast.expr) -> ObjectPart | Stored:
        if isinstance(node, ast.Attribute | ast.Subscript) and not self._scope.global_at(node):
            place = self._scope.place(node)
            if not isinstance(place, Value):
                return place
        raise Unlisted(f"assigns to {ast.unparse(node)}")

    def _kind(self, annotation: ast.expr) -> Kind:
        for node in ast.walk(annotation):
            if isinstance(node, ast.expr):
                self._scope.global_at(node)
        return kind_of(eval(ast.unparse(annotation), self._scope.source.__globals__))
