"""Compiling the core, and finding the parts of the running Python. Knows each platform's ways."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

_SUFFIXES = {"win32": ".dll", "darwin": ".dylib"}
_SUFFIX = _SUFFIXES.get(sys.platform, ".so")
LOADER = "python_loader" + _SUFFIX
CORE = "python_core" + _SUFFIX

STEP_TIMEOUT_S = 600  # The first run of `zig cc` builds its own C library.
COMPILER_FLAGS = [
    *("-std=c11", "-O2", "-shared", "-fPIC", "-fvisibility=hidden"),
    "-ffp-contract=off",  # So that every processor rounds a ray's fraction alike.
    # Callbacks have signatures that the engine and Python dictate.
    *("-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"),
]


class BuildError(Exception):
    """A cause that the person building can do something about."""


def run(command: list[str], folder: Path | None = None) -> None:
    try:
        finished = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=STEP_TIMEOUT_S,
        )
    except OSError as error:
        raise BuildError(f"cannot run {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise BuildError(f"{command[0]} did not finish in {STEP_TIMEOUT_S} s") from None
    if finished.returncode:
        output = (finished.stdout + finished.stderr).strip()
        raise BuildError(f"{command[0]} failed with code {finished.returncode}:\n{output}")


def compile_libraries(
    compiler: list[str],
    includes: list[str],
    source: Path,
    output: Path,
    platform: str = sys.platform,
    python_home: str = sys.base_prefix,
) -> None:
    """With a cross-compiler, give the `platform` that it builds for, and a Python of that one's."""
    includes = [*includes, sysconfig.get_path("include"), sysconfig.get_path("platinclude")]
    if not any(Path(folder, "Python.h").is_file() for folder in includes):
        raise BuildError("Python.h is missing: install Python's headers, or pass --include")
    command = [*compiler, *COMPILER_FLAGS]
    for folder in includes:
        command += ["-isystem", folder]
    loader_sources = [source / "loader.c", source / "platform.c"]
    core_sources = sorted(set(source.glob("*.c")) - set(loader_sources))
    # The core takes Python's symbols from the library that the loader has opened.
    loader_flags, core_flags = {
        "win32": ([], [f"-L{Path(python_home, 'libs')}", "-lpython3"]),
        "darwin": ([], ["-undefined", "dynamic_lookup"]),
    }.get(platform, (["-ldl"], ["-fno-plt"]))
    suffix = _SUFFIXES.get(platform, ".so")
    loader, core = ((output / name).with_suffix(suffix) for name in (LOADER, CORE))
    run([*command, *map(str, loader_sources), *loader_flags, "-o", str(loader)])
    run([*command, *map(str, core_sources), *core_flags, "-o", str(core)])


def describe_runtime(libpython: Path | None) -> list[tuple[str, str]]:
    """Return the entries of runtime.cfg for the running interpreter."""
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise BuildError("free-threaded Python has no limited API; use an ordinary build")
    libpython = libpython or _find_libpython()
    if not libpython.is_file():
        raise BuildError(f"there is no file {libpython}")
    entries = [
        ("libpython", str(libpython.absolute())),
        ("home", sys.base_prefix),
        ("landmark", os.path.join(sysconfig.get_path("stdlib"), "os.py")),
        ("executable", sys.executable),
        ("core", CORE),
        ("package", ".."),
    ]
    if sys.platform == "win32":
        entries.append(("forwarder", str(libpython.with_name("python3.dll"))))
    installed = (path for path in sys.path if path.endswith(("site-packages", "dist-packages")))
    return entries + [("site", path) for path in dict.fromkeys(installed)]


def _find_libpython() -> Path:
    major, minor = sys.version_info[:2]
    variable = sysconfig.get_config_var
    folders = [variable("LIBDIR"), os.path.join(sys.base_prefix, "lib"), sys.base_prefix]
    if variable("MULTIARCH"):
        folders.append(os.path.join(sys.base_prefix, "lib", variable("MULTIARCH")))
    names = [
        f"libpython{major}.{minor}.so.1.0",
        f"libpython{major}.{minor}.so",
        f"libpython{major}.{minor}.dylib",
        f"python{major}{minor}.dll",
    ]
    for folder in filter(None, folders):
        for name in names:
            if Path(folder, name).is_file():
                return Path(folder, name)
    raise BuildError(
        f"{sys.executable} has no shared library: install libpython{major}.{minor}, "
        "build Python with --enable-shared, or pass --libpython"
    )
