"""Copies a runtime's Python into a build: its standard library, its packages and the binding."""

import shutil
import subprocess
from fnmatch import fnmatch
from pathlib import Path

from godot_bridge.api_format import API_FILE_NAME
from godot_bridge.runtime_record import RECORD_FILE_NAME, format_record
from godot_export import declared, elf
from godot_export.build import Build, copy_files, relative_path
from godot_export.runtime import BINDING, CARRIED, Runtime, record_folder

BINDING_PACKAGES = ("godot", "godot_bridge")
LANDMARK = "os.py"
"""The loader takes it as the sign that the standard library is there."""
# Python's own tests and tools, and terminal and database modules that bring GPL libraries.
STANDARD_LEFT_OUT = (
    *("test", "_test*", "_ctypes_test", "_xx*", "xx*", "site-packages", "dist-packages"),
    *("config-*", "sitecustomize", "distutils", "ensurepip", "lib2to3", "pydoc_data", "venv"),
    *("idlelib", "tkinter", "_tkinter", "turtle*", "curses", "_curses*", "readline"),
    *("_dbm", "_gdbm", "nis", "_sysconfigdata_*_conda*", "_sysconfigdata_*apple*"),
)
_NOT_RUN = shutil.ignore_patterns(
    *("__pycache__", "tests", "*.pyi", "*.a", "*.pdb", "*.orig", ".gdignore")
)


def is_left_out(name: str) -> bool:
    """Take the name of a standard module, or of its file."""
    return any(fnmatch(name.partition(".")[0], pattern) for pattern in STANDARD_LEFT_OUT)


def carry(build: Build, runtime: Runtime, modules: dict[str, Path]) -> None:
    """`modules` are the project's and its packages' files, by place."""
    carry_python(build, runtime, {"package": build.packages, "data": build.data})
    copy_files(modules, build.packages)
    if build.system == "linux":
        for path in filter(Path.is_file, build.packages.rglob("*.so")):
            path.chmod(path.stat().st_mode | 0o200)
            elf.drop_debugging_data(path)
    for place, source in runtime.compiled.items():
        _copy_part(source, build.packages / place)
    for name in BINDING_PACKAGES:
        shutil.copytree(BINDING / name, build.packages / name, ignore=_NOT_RUN)
    if python := runtime.bytecode_compiler:
        # As in python.org's embeddable package: half the files, and much smaller.
        standard_library = build.python / runtime.standard_library
        _keep_only_bytecode(python, standard_library, build.folder)
        _keep_only_bytecode(python, build.packages / declared.NEEDED_BY_THE_BINDING, build.folder)
        _compile(python, build.packages, build.folder)


def carry_python(build: Build, runtime: Runtime, recorded: dict[str, Path]) -> None:
    """Copy all that the loader opens. `recorded` are more entries for its record."""
    for place, source in runtime.parts.items():
        _copy_part(source, build.python / place)
    if build.system == "linux":
        for path in (build.python / runtime.executable, *build.python.rglob("*.so*")):
            elf.drop_debugging_data(path)
    if runtime.is_pinned and build.system != "windows":
        # Its OpenSSL looks for certificates only in the folder that it was built for.
        copy_files({"certificates.pth": CARRIED / "certificates.pth"}, build.packages)
    _copy_part(runtime.core, build.libraries / runtime.core.name)
    shutil.copyfile(record_folder() / API_FILE_NAME, build.folder / API_FILE_NAME)
    _write_record(build, runtime, recorded)


def _copy_part(source: Path, path: Path) -> None:
    def not_wanted(folder: str, names: list[str]) -> set[str]:
        at_top = Path(folder) in (source, source / "lib-dynload")
        return _NOT_RUN(folder, names) | {name for name in names if at_top and is_left_out(name)}

    path.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, path, ignore=not_wanted, ignore_dangling_symlinks=True)
    else:
        shutil.copyfile(source, path)
        path.chmod(0o755)


def _write_record(build: Build, runtime: Runtime, more: dict[str, Path]) -> None:
    record = [
        ("libpython", build.python / runtime.libpython),
        ("landmark", build.python / runtime.standard_library / LANDMARK),
        ("executable", build.python / runtime.executable),
        ("core", build.libraries / runtime.core.name),
        ("site", build.packages),
        *more.items(),
    ]
    if build.system == "windows":
        record.append(("forwarder", build.python / "python3.dll"))
        # With this file, Python takes no folders from the registry, where others leave theirs.
        search_path = (build.python / runtime.libpython).with_suffix("._pth")
        search_path.write_text("Lib\nDLLs\n..\\packages\n", "utf-8")
    relative = [(key, relative_path(path, build.folder)) for key, path in record]
    (build.folder / RECORD_FILE_NAME).write_text(format_record(relative), "utf-8", newline="\n")


def _compile(python: Path, folder: Path, build_folder: Path, *flags: str) -> None:
    """A build may be read-only, and archives round file times, so this bytecode is not checked.

    A file that does not compile is left as source: packages keep examples of such.
    """
    options = "-qq", "--invalidation-mode=unchecked-hash", "-s", str(build_folder)
    command = [str(python), "-I", "-m", "compileall", *options, *flags, str(folder)]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)


def _keep_only_bytecode(python: Path, folder: Path, build_folder: Path) -> None:
    _compile(python, folder, build_folder, "-b", "-o2")
    for bytecode in folder.rglob("*.pyc"):
        if (source := bytecode.with_suffix(".py")) != folder / LANDMARK:
            source.unlink(missing_ok=True)
