"""What a build runs on: a Python for its system, the project's wheels, and the binding."""

import json
import os
import platform
import re
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from godot_bridge.runtime_record import read_record
from godot_export.build import ExportError

BINDING = Path(__file__).parents[1]
CARRIED = Path(__file__).with_name("carried")
DESCRIPTION_FILE_NAME = "runtime.json"
"""Each system's folder of the add-on has one, for `Runtime.read`."""
LAUNCHER_FOLDERS = ("launcher", "addons")
_ASK_LAUNCHER = """
import sys
sys.path.insert(0, sys.argv.pop(1))
from constrictor_launcher import runtimes
sys.exit(runtimes.main())
"""


@dataclass(frozen=True)
class Runtime:
    parts: dict[str, Path]
    """Python's files and folders, by their places under runtime/python."""
    executable: str
    libpython: str
    standard_library: str
    """These three are places in `parts`."""
    sites: list[Path]
    """Folders of installed packages."""
    core: Path
    loader: Path
    starter: Path | None
    """For Windows, the program that a player starts."""
    bytecode_compiler: Path | None
    """A Python of the same minor version that runs on this computer."""
    notices: dict[str, Path]
    """A licence file, or a folder of them, by the name and version of what it covers."""
    is_pinned: bool
    """It brings its own libraries. The editor's own Python takes them from this computer."""
    compiled: dict[str, Path] = field(default_factory=dict)
    """What was compiled for this system from the project's modules, by place among the packages."""

    @staticmethod
    def read(description: Path) -> "Runtime":
        """It is JSON with these fields. A relative path starts at its folder."""
        facts, find = json.loads(description.read_bytes()), description.parent.joinpath
        for key in ("parts", "notices", "compiled"):
            facts[key] = {name: find(path) for name, path in facts.get(key, {}).items()}
        for key in ("core", "loader", "starter", "bytecode_compiler"):
            facts[key] = find(facts[key]) if facts[key] else None
        return Runtime(**facts | {"sites": [*map(find, facts["sites"])]})


def is_prebuilt() -> bool:
    """Tell whether the editor is running on the add-on's own Python."""
    return Path(sys.executable).is_relative_to(BINDING / "bin")


def record_folder() -> Path:
    """Return the folder of the loader that the editor has opened."""
    folder = BINDING / "bin"
    return folder / Path(sys.executable).relative_to(folder).parts[0] if is_prebuilt() else folder


def package_folders() -> list[Path]:
    """Return those of the Python that the editor is running."""
    return [Path(path) for key, path in read_record(str(record_folder())) if key == "site"]


def obtain(project: Path, editor: str, system: str, architecture: str) -> Runtime:
    """The add-on has some, and the launcher fetches any. Otherwise there is the editor's own."""
    if is_prebuilt():
        return _from_addon(system, architecture)
    for folder in (project / name for name in LAUNCHER_FOLDERS):
        if (folder / "constrictor_launcher/runtimes.py").is_file():
            return _from_launcher([str(folder), str(project), editor, system])
    if not system == sys.platform == "linux":
        raise ExportError(
            "Without the launcher, Python can be carried only from Linux to Linux. "
            f"Add it with `constrictor new {project}`."
        )
    return _own()


def engine_flags(editor: str) -> dict[str, bool]:
    """Read from its help which flags the engine knows, and whether each takes a value."""
    asked = subprocess.run([editor, "--help"], stdin=subprocess.DEVNULL, capture_output=True)
    text = re.sub(r"\x1b\[[0-9;]*m", "", asked.stdout.decode(errors="replace"))
    rows = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( <)?", text, re.MULTILINE)
    flags = {flag: bool(value) for names, value in rows for flag in names.split(", ")}
    return flags | {"--python-debug": False}


def _from_launcher(arguments: list[str]) -> Runtime:
    with TemporaryDirectory() as scratch:
        answer = Path(scratch, "answer")
        done = subprocess.run(
            [sys.executable, "-Ic", _ASK_LAUNCHER, *arguments, answer],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if done.returncode:
            raise ExportError(answer.read_text("utf-8") if answer.exists() else done.stderr)
        return Runtime.read(answer)


def _from_addon(system: str, architecture: str) -> Runtime:
    description = BINDING / f"bin/{system}-{architecture}" / DESCRIPTION_FILE_NAME
    if not description.exists():
        raise ExportError(
            f"The add-on here has no Python for {system} on {architecture}. "
            "Unzip the add-on for that system into the project too."
        )
    return replace(Runtime.read(description), bytecode_compiler=Path(sys.executable))


def _own() -> Runtime:
    record = {key: Path(path) for key, path in read_record(str(BINDING / "bin"))}
    parts = {
        "bin/python": Path(os.path.realpath(record["executable"])),
        f"lib/{record['libpython'].name}": record["libpython"],
        f"{sys.platlibdir}/python{sysconfig.get_python_version()}": record["landmark"].parent,
    }
    executable, libpython, standard_library = parts
    return Runtime(
        parts,
        executable,
        libpython,
        standard_library,
        package_folders(),
        record["core"],
        BINDING / "bin/python_loader.so",
        None,
        record["executable"],
        {f"python {platform.python_version()}": parts[standard_library] / "LICENSE.txt"},
        is_pinned=False,
    )
