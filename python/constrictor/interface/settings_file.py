"""Keeps the settings in a TOML file. Nothing in that file can stop the game, or is thrown away."""

import codecs
import hashlib
import os
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from constrictor import schema
from constrictor.interface.settings import Settings

VERSION = 1
FILE_BYTES_MAX = 64 * 1024
_STATEMENT_LINES_MAX = 12
_TABLES = ("keys", "pad")


class Loaded(NamedTuple):
    settings: Settings
    problem: str
    """For the player to read; empty if all was well."""


class _Fault(NamedTuple):
    text: str
    is_unread: bool = False
    """The line is not TOML at all, so what it was meant to set is unknown."""


def load_settings(path: Path) -> Loaded:
    """Use every sound line. A file with any fault is copied aside.

    It is then rewritten without its bad values, unless it has a line that could not be read: that
    is left for the player to mend.
    """
    try:
        settings, faults = _salvage(_read_text(path))
    except FileNotFoundError:
        return Loaded(Settings(), "")
    except OSError as error:
        return Loaded(Settings(), f"{path}: it cannot be read: {error.strerror}.")
    except ValueError as error:
        settings, faults = Settings(), [_Fault(str(error))]
    if not faults:
        return Loaded(settings, "")
    more = f" (and {len(faults) - 1} more)" if faults[1:] else ""
    problem = f"{path}: {faults[0].text[:300]}{more}. Defaults stand in for what could not be used."
    try:
        problem += f" The file is kept as {_copy_aside(path).name}."
        if not any(fault.is_unread for fault in faults):
            save_settings(path, settings)
    except OSError as error:
        problem += f" It could not be replaced: {error.strerror}."
    return Loaded(settings, problem)


def save_settings(path: Path, settings: Settings) -> None:
    write_whole(path, {"version": VERSION, **schema.flatten(settings, named=True)})


def write_whole(path: Path, table: dict[str, Any]) -> None:
    """Replace a TOML file whole or not at all. Raises OSError."""
    path = path.resolve()  # A link to the file stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            tomli_w.dump(table, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(FILE_BYTES_MAX + 1)
    if len(data) > FILE_BYTES_MAX:
        raise ValueError(f"it is over {FILE_BYTES_MAX // 1024} KiB")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _statements(text: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Parse each statement alone. Give its first line's number, and its table or what is wrong."""
    lines, header, at = text.split("\n"), "", 0
    while at < len(lines):
        first, at, problem = at, at + 1, ""
        is_header = lines[first].lstrip().startswith("[")
        for end in range(at, at + (1 if is_header else _STATEMENT_LINES_MAX)):
            statement = "\n".join(lines[first:end])
            try:
                statement.encode()
                table = tomllib.loads(statement if is_header else f"{header}\n{statement}")
            except UnicodeError:
                problem = problem or "holds bytes that are not text; save it as UTF-8"
            except (ValueError, RecursionError) as error:
                cause = str(error).partition(" (at ")[0]
                problem = problem or f"{lines[first].strip()[:60]!r} is not TOML: {cause}"
            else:
                header, at = statement if is_header else header, end
                yield first + 1, table
                break
        else:
            yield first + 1, problem
            if is_header and (name := lines[first].strip("[] \t")) in _TABLES:
                header = f"[{name}]"


def _salvage(text: str) -> tuple[Settings, list[_Fault]]:
    sound: dict[str, Any] = {table: {} for table in _TABLES}
    faults = []
    for line, table in _statements(text):
        if isinstance(table, str):
            faults.append(_Fault(f"line {line}: {table}", is_unread=True))
            continue
        if (version := table.pop("version", VERSION)) != VERSION:
            raise ValueError(f"it says version = {version!r}; this game reads version = {VERSION}")
        for key, value in table.items():
            is_bindings = key in _TABLES and isinstance(value, dict)
            for piece in [dict([entry]) for entry in value.items()] if is_bindings else [value]:
                trial = {**sound, key: sound[key] | piece if is_bindings else piece}
                is_repeat = piece.keys() & sound[key].keys() if is_bindings else False
                try:
                    schema.build(Settings, trial)
                except schema.ValidationError as error:
                    faults.append(_Fault(f"line {line}: {error}"))
                    continue
                if is_repeat or (key in sound and not is_bindings):
                    faults.append(_Fault(f"line {line}: sets what an earlier line did", True))
                sound = trial
    return schema.build(Settings, sound), faults


def _copy_aside(path: Path) -> Path:
    """Named after its contents, so that one damaged file does not replace another."""
    with path.open("rb") as file:
        tag = hashlib.file_digest(file, "sha256").hexdigest()[:8]
    return Path(shutil.copyfile(path, path.with_name(f"{path.stem}.damaged-{tag}{path.suffix}")))
