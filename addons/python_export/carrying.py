"""Puts into a build all that it needs besides the engine and its pack."""

import json
import os
import shutil
from collections.abc import Sequence
from importlib.metadata import Distribution
from pathlib import Path

from addons.python_export import interpreter, libraries, licences
from addons.python_export.build import Build, ExportError
from addons.python_export.elf import Executable
from godot_bridge.api_format import API_FILE_NAME
from godot_bridge.runtime_record import RECORD_FILE_NAME, format_record

CARRIED = Path(__file__).with_name("carried")


def carry_runtime(
    build: Build,
    module_folders: list[Path],
    start_script: Path | None,
    is_dedicated_server: bool,
    notices: dict[str, str],
    shipped: Sequence[Distribution],
) -> list[str]:
    """Return the names of whatever was carried with no licence notice to go with it."""
    engine = Executable(build.engine)
    python = interpreter.carry(build.runtime, module_folders, shipped)
    needed = libraries.needed_by(engine, python.programs, python.standard_modules)
    for module in needed.unloadable:  # Nothing here imports it, or the checks would have failed.
        (python.standard_library / "lib-dynload" / module.name).unlink()
    loader = libraries.carry(build.runtime, engine.loader, needed.files)
    engine.relocate(loader)

    record = [
        ("libpython", python.libpython),
        ("landmark", python.standard_library / "os.py"),
        ("executable", python.executable),
        ("core", python.core),
        ("package", python.packages),
        ("site", python.packages),
    ]
    relative = [(key, str(path.relative_to(build.folder))) for key, path in record]
    (build.folder / RECORD_FILE_NAME).write_text(format_record(relative), "utf-8")
    shutil.copyfile(interpreter.BINDING / "bin" / API_FILE_NAME, build.folder / API_FILE_NAME)

    settings = {
        "engine": build.engine.name,
        "glibc": libraries.glibc_version(needed.files["libc.so.6"]),
        "is_dedicated_server": is_dedicated_server,
    }
    (build.runtime / "start.json").write_text(json.dumps(settings), "utf-8")
    _write_starter(build, loader, start_script)
    return licences.write(build.licences, notices, needed.files, python.packages)


def _write_starter(build: Build, loader: str, start_script: Path | None) -> None:
    for name in ("start.py", "fonts.conf"):
        shutil.copyfile(CARRIED / name, build.runtime / name)
    if start_script:
        if not start_script.is_file():
            raise ExportError(f"The preset's start script, {start_script}, is missing.")
        shutil.copyfile(start_script, build.runtime / "project_start.py")
    text = (CARRIED / "starter.sh").read_text("utf-8")
    build.starter.write_text(text.replace("@LOADER@", loader), "utf-8")
    os.chmod(build.starter, 0o755)
