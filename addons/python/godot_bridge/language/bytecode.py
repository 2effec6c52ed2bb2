"""Keeps the project's `__pycache__` folders out of the editor's FileSystem dock, and of git."""

import os
import sys
from contextlib import suppress
from importlib import machinery
from typing import Any


class _TidyLoader(machinery.SourceFileLoader):
    def set_data(self, path: str, data: Any, *, _mode: int = 0o666) -> None:
        super().set_data(path, data, _mode=_mode)
        # A read-only project gets no cache, and so has nothing to hide.
        for name in (".gdignore", ".gitignore"):
            with suppress(OSError), open(os.path.join(os.path.dirname(path), name), "xb") as file:
                file.write(b"*\n")


def hide_caches_under(project: str) -> None:
    def find_in(folder: str) -> machinery.FileFinder:
        if not (os.path.isdir(folder) and (folder + os.sep).startswith(project + os.sep)):
            raise ImportError("not a folder of the project")
        return machinery.FileFinder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (_TidyLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    sys.path_hooks.insert(0, find_in)
