"""The build's steps, in order."""

import argparse
import json
import os
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from godot_bridge.api_format import API_FILE_NAME
from godot_bridge.runtime_record import RECORD_FILE_NAME, format_record
from godot_build import editors, toolchain
from godot_build.api_data import encode, make_api_data
from godot_build.stubs import StubWriter
from godot_build.toolchain import BuildError

ADDON = Path(__file__).resolve().parents[1]
EXTENSION_PATH = "res://addons/python/python.gdextension"
ENGINE_VERSION_MIN = (4, 6)


def main() -> int:
    parser = argparse.ArgumentParser(description="Build the Python binding for Godot.")
    parser.add_argument("--godot", required=True, metavar="EXE", help="the Godot editor")
    parser.add_argument("--cc", default="cc", metavar="COMMAND", help="a GCC-like C compiler")
    parser.add_argument(
        "--include", action="append", default=[], metavar="DIR", help="a folder of Python's headers"
    )
    parser.add_argument("--libpython", type=Path, metavar="FILE", help="Python's shared library")
    options = parser.parse_args()
    compiler = [word.strip('"') for word in shlex.split(options.cc, posix=os.name == "posix")]
    try:
        build(options.godot, compiler, options.include, options.libpython)
    except (BuildError, OSError) as error:
        print(f"The Python binding was not built: {error}", file=sys.stderr)
        return 1
    return 0


def build(godot: str, compiler: list[str], includes: list[str], libpython: Path | None) -> None:
    record = format_record(toolchain.describe_runtime(libpython))
    output = ADDON / "bin"
    (output / "stubs").mkdir(parents=True, exist_ok=True)
    (output / ".gdignore").touch()
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=output) as folder:
        staging = Path(folder)
        dump = _dump_api(godot, staging)
        with ThreadPoolExecutor(1) as background:
            compiling = background.submit(
                toolchain.compile_libraries, compiler, [*includes, folder], ADDON / "core", staging
            )
            (staging / API_FILE_NAME).write_bytes(encode(make_api_data(dump)))
            (staging / "stubs/godot_api/classes").mkdir(parents=True)
            for name, text in StubWriter(dump).files().items():
                (staging / "stubs/godot_api" / name).write_text(text, "utf-8")
            (staging / RECORD_FILE_NAME).write_text(record, "utf-8", "surrogateescape")
            compiling.result()
        # Each file arrives whole, and the one that the engine opens first comes last.
        os.replace(output / "stubs", staging / "old_stubs")
        for name in ("stubs", API_FILE_NAME, RECORD_FILE_NAME, toolchain.CORE, toolchain.LOADER):
            os.replace(staging / name, output / name)
    editors.configure(ADDON)
    _list_extension(ADDON.parents[1] / ".godot/extension_list.cfg")


def _dump_api(godot: str, folder: Path) -> dict[str, Any]:
    # Outside the project, or the engine would find it above `folder` and load the old binding.
    with tempfile.TemporaryDirectory() as scratch:
        executable = os.path.abspath(godot) if os.path.dirname(godot) else godot
        flags = ["--headless", "--dump-extension-api-with-docs", "--dump-gdextension-interface"]
        toolchain.run([executable, *flags], Path(scratch))
        try:
            dump: dict[str, Any] = json.loads(Path(scratch, "extension_api.json").read_bytes())
            header = Path(scratch, "gdextension_interface.h").read_bytes()
        except FileNotFoundError:
            raise BuildError(f"{godot} wrote no API dump; is it the Godot 4 editor?") from None
    (folder / "gdextension_interface.h").write_bytes(header)
    about = dump["header"]
    if (about["version_major"], about["version_minor"]) < ENGINE_VERSION_MIN:
        raise BuildError(f"Godot 4.6 or newer is needed, and this is {about['version_full_name']}")
    if about["precision"] != "single":
        raise BuildError("double-precision builds of Godot are not supported")
    return dump


def _list_extension(path: Path) -> None:
    """Without this list the engine knows no `.py` loader until the editor has scanned once."""
    listed = path.read_text("utf-8").splitlines() if path.exists() else []
    if EXTENSION_PATH not in listed:
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text("".join(f"{line}\n" for line in [*listed, EXTENSION_PATH]), "utf-8")
        os.replace(draft, path)
