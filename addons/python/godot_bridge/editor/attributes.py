"""Names a new attribute of a script's class, and finds its place in the source."""

import keyword
import re
from collections.abc import Container
from typing import Any

from godot_bridge.editor.templates import INDENT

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
    found = re.findall(
        r"^\s+def (\w+)|^[ \t]{0,4}(\w+) *[:=]|\bself\.(\w+) *[:=]", source, re.MULTILINE
    )
    return {"".join(groups) for groups in found}


def place_for_attribute(source: str, row: int) -> tuple[int, str]:
    """Return the place nearest to `row` that is directly in the script's class, and its indent.

    Rows count from 0. In a file with no class, that is the top level.
    """
    import parso  # jedi's parser, which reads past a half-typed line.

    lines, module = source.split("\n"), parso.parse(source)  # type: ignore[no-untyped-call]
    classes = [cls for cls in module.iter_classdefs() if cls.children[-1].type == "suite"]
    if not (classes := list(filter(_is_exposed, classes)) or classes):
        has_empty_class = any(line.startswith("class ") for line in lines[:row])
        return _nearest_gap(module.children, row), INDENT if has_empty_class else ""
    cls = next((one for one in reversed(classes) if _rows(one).start <= row), classes[0])
    members = cls.children[-1].children[1:]  # After the heading's line break.
    top, column = members[0].start_pos
    indent = lines[top - 1][:column]
    is_in_class = _rows(cls).start < row < cls.get_next_leaf().start_pos[0]
    if is_in_class and not lines[row].strip() and _nearest_gap(members, row) == row:
        return row, indent
    place = top - 1
    for member in members:  # Below the attributes that come before the first method.
        if member.type != "simple_stmt":
            break
        place = _rows(member).stop
    return place, indent


def _is_exposed(cls: Any) -> bool:
    return any("exposed" in line.get_code(include_prefix=False) for line in cls.get_decorators())


def _nearest_gap(statements: list[Any], row: int) -> int:
    """Return `row`, or if that is inside one of the statements, the row after that."""
    spans = map(_rows, statements)
    return next((rows.stop for rows in spans if rows.start < row < rows.stop), row)


def _rows(node: Any) -> range:
    line, column = node.end_pos  # A statement ends after its line break, if it has one.
    return range(node.start_pos[0] - 1, line if column else line - 1)
