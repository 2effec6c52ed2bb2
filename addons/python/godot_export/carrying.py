"""Puts into a build all that it needs besides the engine and its pack."""

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from godot_export import interpreter, libraries, licences, pe
from godot_export.build import Build, ExportError, relative_path
from godot_export.elf import Executable
from godot_export.runtime import BINDING, CARRIED, Runtime


@dataclass(frozen=True)
class Contents:
    """What the project and its preset ask for."""

    modules: dict[str, Path]
    """The files of the project's own modules and of its packages, by place."""
    start_script: Path | None
    is_dedicated_server: bool
    notices: dict[str, str]
    engine_flags: dict[str, bool]
    """Whether each of the engine's own flags takes a value."""


def carry_runtime(build: Build, runtime: Runtime, contents: Contents, runs_here: bool) -> list[str]:
    """Return the names of whatever was carried with no licence notice to go with it."""
    interpreter.carry(build, runtime, contents.modules)
    shutil.copyfile(CARRIED / "start.py", build.runtime / "start.py")
    if script := contents.start_script:
        if not script.is_file():
            raise ExportError(f"The preset's start script, {script}, is missing.")
        shutil.copyfile(script, build.runtime / "project_start.py")

    shared: dict[str, Path] = {}
    if build.system == "windows":
        _write_windows_starter(build, runtime, contents.is_dedicated_server)
    elif build.system == "linux" and runs_here:
        shared = _carry_system_libraries(build, runtime, contents)
    else:
        # The app must be whole by itself, since that is all that a player will keep.
        inside = [build.folder / "start"] if build.system == "macos" else []
        for starter in (build.starter, *inside):
            _write_script(starter, build.python, f"./{runtime.executable}")
    settings = {
        "engine": relative_path(build.engine, build.folder),
        "glibc": libraries.glibc_version(shared["libc.so.6"]) if shared else None,
        "is_dedicated_server": contents.is_dedicated_server,
        "engine_flags": contents.engine_flags,
    }
    (build.runtime / "start.json").write_text(json.dumps(settings), "utf-8")
    ours = BINDING / "LICENSE"  # In our own game, it is the project's.
    notices = runtime.notices | ({"binding and kit of Constrictor": ours} if ours.exists() else {})
    return licences.write(build.licences, contents.notices, notices, shared, build.packages)


def _carry_system_libraries(build: Build, runtime: Runtime, contents: Contents) -> dict[str, Path]:
    """Only the engine's own loader can tell which it needs, so this takes a computer it runs on."""
    engine = Executable(build.engine)
    files = contents.modules.values()
    programs = [runtime.parts[runtime.executable], runtime.parts[runtime.libpython], runtime.core]
    programs += [path for path in files if path.match("*.cpython-*.so") or path.match("*.abi3.so")]
    native = build.python / runtime.standard_library / "lib-dynload"
    originals = runtime.parts[runtime.standard_library] / "lib-dynload"
    modules = [originals / path.name for path in native.glob("*.so")]
    carried = [*runtime.parts.values(), *runtime.sites]
    needed = libraries.needed_by(engine, programs, modules, carried)
    for module in needed.unloadable:  # Nothing here imports it, or the checks would have failed.
        (native / module.name).unlink()
    loader = libraries.carry(build.runtime, engine.loader, needed.files)
    engine.relocate(loader)
    shutil.copyfile(CARRIED / "fonts.conf", build.runtime / "fonts.conf")
    python = f"--library-path .:../libraries:../python/lib ../python/{runtime.executable}"
    _write_script(build.starter, build.runtime / "system", f"./{loader} {python}")
    return needed.files


def _write_script(path: Path, folder: Path, python: str) -> None:
    """It goes to `folder`, which is in runtime/, and from there runs the command `python`."""
    text = (CARRIED / "starter.sh").read_text("utf-8").replace("@PYTHON@", python)
    text = text.replace("@FOLDER@", shlex.quote(relative_path(folder, path.parent)))
    path.write_text(text, "utf-8", newline="\n")
    path.chmod(0o755)


def _write_windows_starter(build: Build, runtime: Runtime, has_console: bool) -> None:
    assert runtime.starter
    shutil.copyfile(CARRIED / "start_on_windows.py", build.runtime / "start_on_windows.py")
    subsystem = pe.CONSOLE if has_console else pe.WINDOWED
    program = pe.dress(runtime.starter.read_bytes(), build.engine.read_bytes(), subsystem)
    build.starter.write_bytes(program)
    build.starter.chmod(0o755)
