"""Syntax trees of code that may be half typed."""

import ast


def parse_file(location: str) -> ast.Module:
    try:
        with open(location, "rb") as file:
            return parse_start(file.read())
    except OSError:
        return parse_start(b"")


def parse_start(source: bytes) -> ast.Module:
    """Of a source with a syntax error, return the statements before it."""
    lines = source.splitlines(keepends=True)
    while True:
        try:
            return ast.parse(b"".join(lines))
        except (SyntaxError, ValueError) as error:
            del lines[min(len(lines), getattr(error, "lineno", None) or 1) - 1 :]


def column_in(line: str, offset: int) -> int:
    """A tree counts bytes, and the editor characters."""
    return len(line.encode()[:offset].decode(errors="ignore"))
