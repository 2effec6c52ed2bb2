"""Finds and runs a user's own Python files.

They run with all the rights of the game. Only paths that the user names come here: never anything
from the network or from a recording.
"""

import itertools
import sys
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from constrictor.mods import mod_calls
from constrictor.mods.faults import ModError, describe_fault

Base = TypeVar("Base")
FILE_BYTES_MAX = 1024**2
MODS_PER_FOLDER_MAX = 100
_NOT_MODS = ("_", ".", "test_", "conftest.py")
_serials = itertools.count(1)


def mods_in(folder: Path) -> list[Path]:
    """List a folder's Python files and packages, less tests and hidden or private ones."""
    try:
        found = [
            entry
            for entry in sorted(folder.iterdir())
            if not entry.name.startswith(_NOT_MODS)
            if entry.suffix.lower() == ".py" or (entry / "__init__.py").is_file()
        ]
    except OSError as error:
        raise ModError(f"{folder}: cannot be read: {error.strerror}") from None
    if len(found) > MODS_PER_FOLDER_MAX:
        raise ModError(f"{folder}: has over {MODS_PER_FOLDER_MAX} Python files; is it for mods?")
    return found


def run_file(path: Path) -> ModuleType:
    """Run one file, or one package's `__init__.py`, afresh and under a name of its own."""
    package = f"constrictor_mod_{next(_serials)}"
    module, file = ModuleType(package), path / "__init__.py" if path.is_dir() else path
    module.__file__, source = str(file), source_of(file)
    if path.is_dir():
        module.__package__, module.__path__ = package, [str(path)]
    sys.modules[package] = module  # Dataclasses and relative imports look for it there.
    try:
        code = compile(source, str(file), "exec")
        mod_calls.run({package}, exec, code, vars(module), patience=mod_calls.SET_UP_PATIENCE)
    except BaseException as error:
        fault = describe_fault(error, {package}, str(file))
        name = error.name if isinstance(error, ModuleNotFoundError) else None
        if name and (file.parent / f"{name}.py").is_file():
            cure = f"put both in a folder, this as __init__.py, and write `from . import {name}`"
            fault = ModError(f"{fault}; {cure}")
        raise fault from None
    return module


def subclasses_in(module: ModuleType, base: type[Base]) -> list[type[Base]]:
    """List those that it defines, and not those that it imports from elsewhere."""
    return [
        value
        for value in dict.fromkeys(v for v in vars(module).values() if isinstance(v, type))
        if issubclass(value, base) and is_within(module.__name__, value.__module__)
    ]


def is_within(package: str, module: str) -> bool:
    return module.partition(".")[0] == package


def source_of(file: Path) -> bytes:
    try:
        if file.exists() and not file.is_file():
            raise ModError(f"{file}: is not a file")
        with file.open("rb") as opened:
            source = opened.read(FILE_BYTES_MAX + 1)
    except OSError as error:
        raise ModError(f"{file}: cannot be read: {error.strerror}") from None
    if len(source) > FILE_BYTES_MAX:
        raise ModError(f"{file}: is over {FILE_BYTES_MAX // 1024**2} MiB; is it a mod?")
    if b"\0" in source:
        raise ModError(f"{file}: is not UTF-8 text; save it as UTF-8")
    return source
