"""Which lines belong to one statement.

Python reports a line each time that it comes back to it, as it does after the arguments of a long
call and for each item of a comprehension. The user expects one stop.
"""

import ast
import warnings
from functools import lru_cache


def lines_of_statement(source: bytes, line: int) -> range:
    """For a statement with a body, such as `for`, that is only the part before the body."""
    spans = (span for span in _spans(source) if line in span)
    return min(spans, key=len, default=range(line, line + 1))


@lru_cache(maxsize=8)
def _spans(source: bytes) -> list[range]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They were given when it was compiled.
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # The file has been edited since it ran.
        return []
    return [_span(node) for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _span(statement: ast.stmt) -> range:
    if isinstance(statement, ast.Match):
        return range(statement.lineno, statement.cases[0].pattern.lineno)
    body = getattr(statement, "body", None)
    end = body[0].lineno if body else (statement.end_lineno or statement.lineno) + 1
    return range(statement.lineno, end)
