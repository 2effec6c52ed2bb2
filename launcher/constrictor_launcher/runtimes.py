"""Gathers what a build for any system runs on: a Python, the project's wheels and the binding.

The editor's exporter runs `main`, and copies what it describes. Its `Runtime` explains each field.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import cache, engine, environments, host, lock_file, loops, project, pythons, targets
from .engine import Engine
from .steps import SetupError, run
from .targets import Target

PROGRAM_SOURCES = "addons/python/godot_export/carried"
_COMPILE_BINDING = """
import pathlib, sys
addon, output, home, system, headers, include, *compiler = sys.argv[1:]
sys.path.insert(0, addon)
from godot_build import toolchain
source, output = pathlib.Path(addon, "core"), pathlib.Path(output)
try:
    toolchain.compile_libraries(compiler, [include, headers], source, output, system, home)
except toolchain.BuildError as error:
    sys.exit(str(error))
"""


def describe(root: Path, godot: Engine, target: Target) -> dict[str, object]:
    """Fetch and build whatever the project's build is missing."""
    shipped = environments.ensure_lock(root).pins([lock_file.SHIPPED])
    compiled = _compile_loops(root, godot, target) if loops.are_in(root) else {}
    return describe_with(root, godot, target, shipped) | {"compiled": compiled}


def describe_with(root: Path, godot: Engine, target: Target, pins: list[str]) -> dict[str, object]:
    """`pins` are the packages that it gets, from the project's lock."""
    python = pythons.pinned()[target.conda]
    home, binding = python.ensure(), ensure_binding(root, godot, target)
    suffix = target.library_suffix
    notices = {path.name: str(path) for path in sorted((home / pythons.NOTICES).iterdir())}
    parts = {place: str(home / source) for place, source in python.parts.items()}
    if target.system == "linux":
        parts[python.places["executable"]] = str(binding / "python")
    return {
        "parts": parts,
        **python.places,
        "sites": [str(_ensure_wheels(root, target, pins) / "packages")],
        "is_pinned": True,
        "core": str(binding / f"python_core{suffix}"),
        "loader": str(binding / f"python_loader{suffix}"),
        "starter": str(binding / "starter.exe") if target.system == "windows" else "",
        "bytecode_compiler": _bytecode_compiler(),
        "notices": notices | (_linked_by_zig(root) if target.system == "windows" else {}),
    }


def main() -> int:
    root, editor, system, answer = sys.argv[1:]
    try:
        godot = engine.examine(Path(editor), "the editor")
        described = describe(Path(root), godot, targets.named(system))
    except (SetupError, OSError) as error:
        Path(answer).write_text(str(error), "utf-8")
        return 1
    Path(answer).write_text(json.dumps(described), "utf-8")
    return 0


def ensure_binding(root: Path, godot: Engine, target: Target) -> Path:
    """Zig compiles it for any system, against the headers of the Python that the build carries."""
    python, addon = pythons.pinned()[target.conda], root / "addons/python"
    programs, libpython = root / PROGRAM_SOURCES, python.places["libpython"]
    sources = [*sorted(addon.glob("core/*.[ch]")), addon / "godot_build/toolchain.py"]
    inputs = [path.read_bytes() for path in (*sources, *sorted(programs.glob("*.c")))]
    home, tools = python.ensure(), environments.ensure(root, "compiler")
    zig = _zig(root, target)
    variables, failure = project.tool_variables(godot), f"could not compile for {target.system}"

    def make(folder: Path) -> None:
        with TemporaryDirectory() as headers:
            dump = [str(godot.executable), "--headless", "--dump-gdextension-interface"]
            run(dump, "the engine wrote no header", cwd=Path(headers), variables=variables)
            arguments = map(str, (addon, folder, home, target.python, headers, _headers(home)))
            command = [str(tools), "-Ic", _COMPILE_BINDING, *arguments, *zig]
            run(command, failure, variables=variables)
        if target.system == "windows":
            compile_program(folder / "starter.exe", f'-DLIBPYTHON=L"{libpython}"', "-municode")
        elif target.system == "linux":
            compile_program(folder / "python", f'-DLIBPYTHON="{libpython}"', "-ldl")

    def compile_program(path: Path, *flags: str) -> None:
        files = str(programs / f"{path.stem}.c"), "-o", str(path)
        strict = "-O2", "-Wall", "-Wextra", "-Werror"
        run([*zig, *strict, *files, *flags], failure, variables=variables)

    depends_on = (inputs, godot.version, python.packages, zig)
    title = f"compiling the binding for {target.system}"
    return cache.CacheEntry(f"binding-{target.conda}", depends_on, title, 200, make).ensure()


def _compile_loops(root: Path, godot: Engine, target: Target) -> dict[str, str]:
    home, folder = pythons.pinned()[target.conda].ensure(), root / ".godot/loops" / target.conda
    tools = loops.Toolchain(_zig(root, target), [_headers(home)], target.system, home)
    with cache.locked(folder.with_suffix(".lock")):
        loops.install(root, tools, folder, project.tool_variables(godot))
    return {f"{loops.PLACE}/{path.name}": str(path) for path in folder.iterdir()}


def _zig(root: Path, target: Target) -> list[str]:
    tools = environments.ensure(root, "compiler")
    return [str(tools), "-m", "ziglang", "cc", "-target", target.zig, "-s"]


def _linked_by_zig(root: Path) -> dict[str, str]:
    """Return the notices of the start-up code and C library that it puts in a Windows program."""
    where = "import ziglang; print(ziglang.__path__[0])"
    zig = Path(run([environments.ensure(root, "compiler"), "-IXutf8", "-c", where], "no Zig")[-1])
    return {"mingw-w64 runtime": str(zig / "lib/libc/mingw/COPYING"), "zig": str(zig / "LICENSE")}


def _headers(home: Path) -> Path:
    return next(home.glob("include/**/Python.h")).parent


def _ensure_wheels(root: Path, target: Target, pins: list[str]) -> Path:
    lock, resolver = environments.ensure_lock(root), environments.resolver()
    requirements = lock.with_hashes(pins)
    version = pythons.pinned()[target.conda].short_version
    return cache.CacheEntry(
        f"wheels-{target.conda}",
        (requirements, version, target.uv),
        f"fetching Python packages for {target.system}",
        300,
        lambda folder: resolver.install(requirements, folder, version, target.uv),
    ).ensure()


def _bytecode_compiler() -> str:
    """Bytecode suits any system but only one minor version, so ours of that version writes it."""
    target = targets.own() or (targets.named("windows") if host.system() == "windows" else None)
    if target is None:
        return ""
    python = pythons.pinned()[target.conda]
    return str(python.ensure() / python.parts[python.places["executable"]])
