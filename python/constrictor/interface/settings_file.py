"""Keeps the settings in a TOML file. Nothing in that file can stop the game, or is thrown away."""

from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from constrictor.core import schema
from constrictor.interface.settings import Settings
from constrictor.storage import files, toml_text
from constrictor.storage.toml_text import Key, Statement

VERSION = 1
FILE_BYTES_MAX = 64 * 1024
_TABLES = ("keys", "pad")
_UNASKED = {("recent_servers",), ("has_played",)}
"""The game changes these by itself, which is no reason to touch a line that is yet to be mended."""


class Loaded(NamedTuple):
    settings: Settings
    problem: str
    """For the player to read; empty if all was well."""


class _Fault(NamedTuple):
    statement: Statement
    text: str


def load_settings(path: Path) -> Loaded:
    """Use every sound line. The others are left for the player to mend."""
    try:
        settings, faults = _salvage(toml_text.decode(files.read(path, FILE_BYTES_MAX)))
    except FileNotFoundError:
        return Loaded(Settings(), "")
    except OSError as error:
        return Loaded(Settings(), f"{path}: it cannot be read: {error.strerror}.")
    except ValueError as error:
        return Loaded(Settings(), f"{path}: {str(error)[:300]}.")
    if not faults:
        return Loaded(settings, "")
    (statement, text), *others = faults
    more = f" (and {len(others)} more)" if others else ""
    cure = "Defaults stand in until you mend or delete what is wrong."
    return Loaded(settings, f"{path}: line {statement.line}: {text[:300]}{more}. {cure}")


def save_settings(path: Path, settings: Settings, before: Settings) -> None:
    """Save what differs from `before`, and keep what a person or another game has changed.

    Raises OSError, or ValueError for a file that this game must not touch.
    """

    def merge(data: bytes) -> bytes:
        if not data:
            table = {"version": VERSION, **schema.flatten(settings, named=True)}
            return tomli_w.dumps(table).encode()
        faults = _salvage(text := toml_text.decode(data))[1]
        faulty = [fault.statement for fault in faults if not fault.statement.is_header]
        # To choose a value in the menu is to mend its line.
        chosen = _differences(before, settings).keys() - _UNASKED
        text = toml_text.comment_out(text, (line for line in faulty if line.key in chosen))
        saved, unmended = _salvage(text)[0], _UNASKED & {line.key for line in faulty}
        changes = _differences(saved, saved.with_changes(before, settings))
        text = toml_text.edit(text, {k: value for k, value in changes.items() if k not in unmended})
        return toml_text.encode(text, like=data)

    files.update(path, merge, FILE_BYTES_MAX)


def _differences(before: Settings, after: Settings) -> dict[Key, object]:
    """A binding that is back at its default is None."""
    old, new = _values(before), _values(after)
    return {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}


def _values(settings: Settings) -> dict[Key, object]:
    table = schema.flatten(settings, named=True)
    bindings = {(name, action): to for name in _TABLES for action, to in table.pop(name).items()}
    return {**{(name,): value for name, value in table.items()}, **bindings}


def _salvage(text: str) -> tuple[Settings, list[_Fault]]:
    sound: dict[str, Any] = {table: {} for table in _TABLES}
    faults = []
    for statement in toml_text.statements(text):
        if statement.problem:
            faults.append(_Fault(statement, statement.problem))
        if (version := statement.table.pop("version", VERSION)) != VERSION:
            problem = f"it says version = {version!r}; this game reads version = {VERSION}"
            if isinstance(version, int) and version > VERSION:
                raise ValueError(problem)
            faults.append(_Fault(statement, problem))
        for key, value in statement.table.items():
            is_bindings = key in _TABLES and isinstance(value, dict)
            for piece in [dict([entry]) for entry in value.items()] if is_bindings else [value]:
                try:
                    schema.build(Settings, {key: piece})
                except schema.ValidationError as error:
                    faults.append(_Fault(statement, str(error)))
                    continue
                if piece.keys() & sound[key].keys() if is_bindings else key in sound:
                    faults.append(_Fault(statement, "sets what an earlier line did"))
                sound[key] = sound[key] | piece if is_bindings else piece
    return schema.build(Settings, sound), faults
