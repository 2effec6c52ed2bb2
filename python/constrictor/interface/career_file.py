"""Keeps the career in a small TOML file. A file that cannot be used is never written over."""

import tomllib
from pathlib import Path

from constrictor import schema
from constrictor.interface.career import Career, Report, Summary
from constrictor.interface.settings_file import write_whole

VERSION = 1
FILE_BYTES_MAX = 16 * 1024


class CareerError(Exception):
    """Its text names the file and the cause."""


def load_career(path: Path) -> Career:
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES_MAX + 1)
        if len(data) > FILE_BYTES_MAX:
            raise ValueError(f"it is over {FILE_BYTES_MAX // 1024} KiB")
        table = tomllib.loads(data.decode("utf-8-sig"))
        if (version := table.pop("version", None)) != VERSION:
            raise ValueError(f"it says version = {version!r}; this game reads version = {VERSION}")
        return schema.build(Career, table)
    except FileNotFoundError:
        return Career()
    except OSError as error:
        raise CareerError(f"{path}: it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CareerError(f"{path}: it is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise CareerError(f"{path}: {str(error)[:200]}") from None


def save_career(path: Path, career: Career) -> None:
    try:
        write_whole(path, {"version": VERSION, **schema.flatten(career, named=True)})
    except OSError as error:
        raise CareerError(f"{path}: it cannot be written: {error.strerror}") from None


def record_match(path: Path, summary: Summary) -> Report:
    """Add a match to the file as it is now, since another window may have added one."""
    before = load_career(path)
    save_career(path, after := before.with_match(summary))
    return Report(summary, tuple(before.beaten_by(summary)) if before.matches else (), after)
