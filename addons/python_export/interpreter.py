"""Copies the Python that the editor is running: its standard library and its packages."""

import compileall
import py_compile
import shutil
import subprocess
import sys
import sysconfig
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.metadata import Distribution
from pathlib import Path

from addons.python_export import declared
from godot_bridge.runtime_record import read_record

BINDING = Path(__file__).parents[1] / "python"
BINDING_PACKAGES = ("godot", "godot_bridge")
# Python's own tests and tools, and terminal and database modules that bring GPL libraries.
STANDARD_LEFT_OUT = (
    *("test", "_test*", "_ctypes_test", "_xx*", "xx*", "site-packages", "dist-packages"),
    *("config-*", "sitecustomize", "distutils", "ensurepip", "lib2to3", "pydoc_data", "venv"),
    *("idlelib", "tkinter", "_tkinter", "turtle*", "curses", "_curses*", "readline"),
    *("_dbm", "_gdbm", "nis"),
)
_NOT_RUN = shutil.ignore_patterns("__pycache__", "tests", "*.pyi", "*.a", ".gdignore")


@dataclass(frozen=True)
class Carried:
    standard_library: Path
    packages: Path
    executable: Path
    libpython: Path
    core: Path
    programs: list[Path]
    """The originals of the native files that must load."""
    standard_modules: list[Path]
    """The originals of the standard library's native modules."""


def is_left_out(name: str) -> bool:
    """Take the name of a standard module, or of its file."""
    return any(fnmatch(name.partition(".")[0], pattern) for pattern in STANDARD_LEFT_OUT)


def package_folders() -> list[Path]:
    return [Path(path) for key, path in read_record(str(BINDING / "bin")) if key == "site"]


def carry(runtime: Path, module_folders: list[Path], shipped: Sequence[Distribution]) -> Carried:
    """`module_folders` are the project's own. Like packages, they stay files, data and all."""
    record = {key: Path(path) for key, path in read_record(str(BINDING / "bin"))}
    source, home, packages = record["landmark"].parent, runtime / "python", runtime / "packages"
    standard_library = home / sys.platlibdir / f"python{sysconfig.get_python_version()}"
    native = source / "lib-dynload"

    def not_wanted(folder: str, names: list[str]) -> set[str]:
        at_top = Path(folder) in (source, native)
        return _NOT_RUN(folder, names) | {name for name in names if at_top and is_left_out(name)}

    shutil.copytree(source, standard_library, ignore=not_wanted, ignore_dangling_symlinks=True)
    declared.copy(shipped, packages)
    for folder in module_folders:
        shutil.copytree(folder, packages, ignore=_NOT_RUN, dirs_exist_ok=True)
    for name in BINDING_PACKAGES:
        shutil.copytree(BINDING / name, packages / name, ignore=_NOT_RUN)
    for folder in (standard_library, packages):
        _compile(folder, runtime.parent)

    def copy(original: Path, path: Path) -> Path:
        path.parent.mkdir(exist_ok=True)
        shutil.copy(original, path)
        return path

    programs = [record["executable"].resolve(), record["libpython"], record["core"]]
    files = [*declared.files_of(shipped).values()]
    files += [path for folder in module_folders for path in folder.rglob("*.so")]
    programs += [path for path in files if path.match("*.cpython-*.so") or path.match("*.abi3.so")]
    carried = Carried(
        standard_library,
        packages,
        copy(record["executable"], home / "bin/python"),
        copy(record["libpython"], runtime / "libraries" / record["libpython"].name),
        copy(record["core"], runtime / "libraries" / record["core"].name),
        programs,
        [path for path in native.glob("*.so") if not is_left_out(path.name)],
    )
    _strip([carried.libpython, *standard_library.glob("lib-dynload/*.so")])
    return carried


def _strip(libraries: list[Path]) -> None:
    """A Python built from source keeps 35 MB of debugging data. Whoever built one has `strip`."""
    if shutil.which("strip"):
        subprocess.run(["strip", "--strip-debug", *libraries], capture_output=True)


def _compile(folder: Path, build_folder: Path) -> None:
    """A build may be read-only, and archives round file times, so this bytecode is not checked."""
    with warnings.catch_warnings(action="ignore"):
        compileall.compile_dir(
            folder,
            quiet=2,
            stripdir=str(build_folder),
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
        )
