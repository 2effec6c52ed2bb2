"""Keeps the career in a small TOML file. A file that cannot be used is never written over."""

from pathlib import Path

from constrictor.core import schema
from constrictor.interface.career import Career, Report, Summary
from constrictor.storage import files, toml_text

VERSION = 1
FILE_BYTES_MAX = 16 * 1024


class CareerError(Exception):
    """Its text names the file and the cause."""


def load_career(path: Path) -> Career:
    try:
        return _parse(path, files.read(path, FILE_BYTES_MAX))
    except FileNotFoundError:
        return Career()
    except OSError as error:
        raise CareerError(f"{path}: it cannot be read: {error.strerror}") from None


def record_match(path: Path, summary: Summary) -> Report:
    """Add a match to the file as it is now, since another window may have added one."""
    before = Career()

    def add(data: bytes) -> bytes:
        nonlocal before
        before = _parse(path, data) if path.exists() else Career()
        table = {"version": VERSION, **vars(before.with_match(summary))}
        text = toml_text.edit(toml_text.decode(data), {(k,): value for k, value in table.items()})
        return toml_text.encode(text, like=data)

    try:
        files.update(path, add, FILE_BYTES_MAX)
    except OSError as error:
        raise CareerError(f"{path}: it cannot be written: {error.strerror}") from None
    bests = tuple(before.beaten_by(summary)) if before.matches else ()
    return Report(summary, bests, before.with_match(summary))


def _parse(path: Path, data: bytes) -> Career:
    try:
        table = toml_text.parse(data)
        if (version := table.pop("version", None)) != VERSION:
            raise ValueError(f"it says version = {version!r}; this game reads version = {VERSION}")
        return schema.build(Career, table)
    except ValueError as error:
        raise CareerError(f"{path}: {str(error)[:200]}") from None
