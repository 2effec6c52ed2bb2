"""Compiles the game's loops with Cython. They also run without, so a failure stops nothing."""

import json
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from . import cache, compiler, environments, host, interpreter
from .steps import Command, SetupError, run, say

PLACE = "constrictor/__pycache__"
"""Under python/, or among a build's packages. constrictor.loops.library reads what is put there."""
RECORD = "loops.json"
_MODULE = "constrictor_loops"
_FLAGS = (
    *("-O2", "-shared", "-fPIC", "-s", "-w", "-DNDEBUG", "-DPy_LIMITED_API=0x030B0000"),
    *("-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing"),  # To round and wrap as Python does.
)


@dataclass(frozen=True)
class Toolchain:
    compiler: list[str]
    includes: list[Path]
    system: str
    python_home: Path

    @classmethod
    def own(cls, root: Path) -> "Toolchain":
        headers = map(Path, map(sysconfig.get_path, ("include", "platinclude")))
        includes = [*map(Path, interpreter.ensure_parts().include_folders), *headers]
        return cls(compiler.ensure(root), includes, host.system(), Path(sys.base_prefix))

    def command(self, source: Path, library: Path) -> list[str]:
        linking = {
            "windows": [f"-L{self.python_home / 'libs'}", "-lpython3"],
            "macos": ["-undefined", "dynamic_lookup"],
        }.get(self.system, ["-lm"])
        headers = (f"-I{folder}" for folder in self.includes)
        return [*self.compiler, *_FLAGS, *headers, str(source), *linking, "-o", str(library)]


def are_in(root: Path) -> bool:
    """A project from `constrictor new` has none."""
    return (root / "python/constrictor/loops").is_dir()


def install(root: Path, tools: Toolchain, folder: Path, variables: Mapping[str, str]) -> None:
    """Put the library and its record in `folder`, or say why that cannot be done."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        try:
            python = environments.ensure(root, "game")
            command: Command = [python, "-Esm", "constrictor.loops", scratch]
            run(command, "could not read them", cwd=root / "python")
            library = _library(root, tools, scratch / f"{_MODULE}.pyx", variables)
        except SetupError as error:
            say(f"constrictor: the loops will run as Python, which is slower: {error}")
            (folder / RECORD).unlink(missing_ok=True)
            return
        record = json.loads((scratch / RECORD).read_bytes()) | {"library": library.name}
    if not (folder / library.name).exists():
        shutil.copyfile(library, draft := folder / "draft")
        draft.replace(folder / library.name)
    (draft := folder / "draft").write_text(json.dumps(record), "utf-8")
    draft.replace(folder / RECORD)
    for stale in set(folder.glob(f"{_MODULE}-*")) - {folder / library.name}:
        with suppress(OSError):  # Windows holds on to one that a running game has loaded.
            stale.unlink()


def _library(root: Path, tools: Toolchain, source: Path, variables: Mapping[str, str]) -> Path:
    depends_on = source.read_bytes(), environments.pins(root, "cython"), tools, _FLAGS
    suffix = ".pyd" if tools.system == "windows" else ".so"
    name = f"{source.stem}-{cache.fingerprint(depends_on)}{suffix}"
    cython = environments.ensure(root, "cython")

    def make(folder: Path) -> None:
        run([cython, "-Im", "cython", source.name], "Cython refused them", cwd=source.parent)
        command = tools.command(source.with_suffix(".c"), folder / name)
        run(command, "the C compiler refused them", variables=variables)

    title = f"compiling the game's loops for {tools.system}"
    return cache.CacheEntry(f"loops-{tools.system}", depends_on, title, 50, make).ensure() / name
