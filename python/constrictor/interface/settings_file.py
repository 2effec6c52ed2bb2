"""Keeps the settings in a TOML file. Nothing in that file can stop the game, or is thrown away."""

import codecs
import os
import shutil
import tomllib
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from constrictor import schema
from constrictor.interface.settings import Settings

VERSION = 1
FILE_BYTES_MAX = 64 * 1024


class Loaded(NamedTuple):
    settings: Settings
    problem: str
    """For the player to read; empty if all was well."""


def load_settings(path: Path) -> Loaded:
    """Use every sound key. A file with any fault is moved aside, and a sound one left instead."""
    try:
        settings, faults = _salvage(_read_table(path))
    except FileNotFoundError:
        return Loaded(Settings(), "")
    except OSError as error:
        settings, faults = Settings(), [f"it cannot be read: {error.strerror}"]
    except (ValueError, RecursionError) as error:
        settings, faults = Settings(), [str(error)]
    if not faults:
        return Loaded(settings, "")
    more = f" (and {len(faults) - 1} more)" if faults[1:] else ""
    problem = f"{path}: {faults[0][:300]}{more}. Defaults stand in for what could not be used."
    try:
        aside = _move_aside(path)
        problem += f" The file is kept as {aside.name}."
        save_settings(path, settings)
    except OSError as error:
        problem += f" It could not be replaced: {error.strerror}."
    return Loaded(settings, problem)


def save_settings(path: Path, settings: Settings) -> None:
    """Replace the file whole or not at all. Raises OSError."""
    path = path.resolve()  # A link to the file stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            tomli_w.dump({"version": VERSION, **schema.flatten(settings, named=True)}, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read_table(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(FILE_BYTES_MAX + 1)
    if len(data) > FILE_BYTES_MAX:
        raise ValueError(f"it is over {FILE_BYTES_MAX // 1024} KiB")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not text; save it as UTF-8") from None
    table = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    if (version := table.pop("version", VERSION)) != VERSION:
        raise ValueError(f"it says version = {version!r}; this game reads version = {VERSION}")
    return table


def _salvage(table: dict[str, Any]) -> tuple[Settings, list[str]]:
    sound: dict[str, Any] = {"keys": {}, "pad": {}}
    faults = []
    for key, value in table.items():
        is_bindings = key in ("keys", "pad") and isinstance(value, dict)
        for piece in [dict([entry]) for entry in value.items()] if is_bindings else [value]:
            trial = {**sound, key: sound[key] | piece if is_bindings else piece}
            try:
                schema.build(Settings, trial)
                sound = trial
            except schema.Misfit as misfit:
                faults.append(str(misfit))
    return schema.build(Settings, sound), faults


def _move_aside(path: Path) -> Path:
    """Named after its time and size, so that one damaged file does not replace another."""
    status = path.stat()
    tag = zlib.crc32(f"{status.st_mtime_ns} {status.st_size}".encode())
    return Path(shutil.move(path, path.with_name(f"{path.stem}.damaged-{tag:08x}{path.suffix}")))
