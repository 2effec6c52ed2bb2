"""Writes a generator's files, and keeps any that somebody has edited since it last wrote them.

generated.sha256 lists what was last written, in the format of `sha256sum`.
"""

import argparse
import hashlib
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tools import editor
from tools.editor import PROJECT

RECORD = "tools/generated.sha256"
Maker = TypeVar("Maker", bound=Callable[..., object])


class Output:
    def __init__(self, project: Path = PROJECT, *, overwrite: bool = False) -> None:
        self._project, self._overwrite = project, overwrite
        lines = (project / RECORD).read_text("utf-8").splitlines()
        self._digests = {path: digest for digest, path in (line.split("  ", 1) for line in lines)}
        self.kept: list[str] = []

    def write(self, path: str, data: bytes) -> None:
        """`path` is relative to the project. A file that was deleted is written again."""
        file, digest = self._project / path, hashlib.sha256(data).hexdigest()
        found = hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else None
        if found not in (None, digest, self._digests.get(path)) and not self._overwrite:
            self.kept.append(path)
            return
        if found != digest:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            print(f"wrote {path}", file=sys.stderr)
        self._digests[path] = digest
        record = "".join(f"{self._digests[path]}  {path}\n" for path in sorted(self._digests))
        (self._project / RECORD).write_text(record, "utf-8", newline="\n")


def by_name(*makers: Maker) -> dict[str, Maker]:
    """For files that are named after the functions that make them."""
    return {maker.__name__: maker for maker in makers}


def run(description: str | None, *modules: str) -> int:
    """Have each module's `write(output)` called. Return 1 if an edited file was kept."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--overwrite", action="store_true", help="replace edited files too")
    return editor.run(__name__, "overwrite" if parser.parse_args().overwrite else "keep", *modules)


async def main(edited: str, *modules: str) -> list[str]:
    """The editor's side of `run`. Return what to say of the files that were kept."""
    output = Output(overwrite=edited == "overwrite")
    for module in modules:
        importlib.import_module(module).write(output)
    return [f"kept {path}: it was edited. Delete it, or pass --overwrite." for path in output.kept]
