"""Choose the C compiler for the binding: the system's if it works, else Zig's, from its wheel."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from . import environments, host
from .steps import SetupError

_PROBE = "#include <stdlib.h>\nvoid *probe(void) { return malloc(1); }\n"


def find() -> list[str] | None:
    if command := host.words_of_variable("CC"):
        if not _works(command):
            chosen = host.join_words(command)
            raise SetupError(f"CC is {chosen!r}, which cannot build a C library. Fix or unset it.")
        return command
    return next(([name] for name in host.compiler_names() if _works([name])), None)


def ensure(root: Path) -> list[str]:
    return find() or [str(environments.ensure(root, "compiler")), "-m", "ziglang", "cc"]


def _works(command: list[str]) -> bool:
    """Being on PATH is not enough: a compiler can be there without the C library's headers."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(_PROBE)
        build = [*command, "-shared", "-fPIC", str(source), "-o", str(source.with_suffix(".out"))]
        try:
            return subprocess.run(build, capture_output=True).returncode == 0
        except OSError:
            return False
