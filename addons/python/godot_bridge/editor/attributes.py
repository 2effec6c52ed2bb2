"""Names a new attribute of a script's class, and finds its place in the source."""

import ast
import keyword
import re
from collections.abc import Container

from godot_bridge.editor.parsing import parse_start

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])")


def attribute_name(title: str, taken: Container[str], is_constant: bool) -> str:
    """`CollisionShape3D` gives `collision_shape_3d`, as it does in GDScript."""
    letters = (
        letter if f"a{letter}".isidentifier() else " " for letter in _WORD_BREAK.sub(" ", title)
    )
    stem = "_".join("".join(letters).split())
    stem = stem.upper() if is_constant else stem.lower()
    name = stem = stem if stem.isidentifier() else f"_{stem}"
    count = 1
    while name in taken or keyword.iskeyword(name):
        count += 1
        name = f"{stem}_{count}"
    return name


def names_in_use(source: str) -> set[str]:
    """Return what the file's classes declare, and what their methods assign to `self`."""
    found = re.findall(r"^ +def (\w+)|^ {1,4}(\w+) *[:=]|\bself\.(\w+) *[:=]", source, re.MULTILINE)
    return {"".join(groups) for groups in found}


def row_for_attribute(source: str, row: int) -> int:
    """Return the row, counted from 0, that is nearest to `row` and directly in a class's body."""
    body = parse_start(source.encode()).body
    classes = [node for node in body if isinstance(node, ast.ClassDef)]
    if not classes:
        return row
    cls = next((node for node in reversed(classes) if node.lineno <= row + 1), classes[0])
    following = [_first_row(node) for node in body if node.lineno > cls.lineno]
    is_blank = not source.split("\n")[row].strip()
    is_in_class = cls.lineno <= row < min(following, default=row + 1)
    is_in_member = any(_first_row(node) <= row < (node.end_lineno or 0) for node in cls.body)
    if is_blank and is_in_class and not is_in_member:
        return row
    place = _first_row(cls.body[0])
    for node in cls.body:  # Below the attributes that come before the first method.
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            break
        place = node.end_lineno or place
    return place


def _first_row(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
