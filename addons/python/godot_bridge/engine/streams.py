"""Where `print` goes: to the editor's Output panel if one is listening, else to the terminal."""

import io
import sys
from collections.abc import Callable

from godot_bridge.engine import namespace


class EngineStream(io.TextIOBase):
    """The engine prints whole lines, so a line waits here for its end, or for a flush."""

    encoding = "utf-8"

    def __init__(self, print_line: Callable[[str], None]) -> None:
        self._print_line = print_line
        self._unfinished = ""

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        lines, newline, self._unfinished = (self._unfinished + text).rpartition("\n")
        if newline:
            self._print_line(lines)
        return len(text)

    def flush(self) -> None:
        if self._unfinished:
            self.write("\n")


def install(has_panel: bool) -> None:
    for name, function in (("stdout", "print"), ("stderr", "printerr")):
        stream = getattr(sys, name)
        if has_panel or stream is None:
            setattr(sys, name, EngineStream(namespace.look_up(function)))
        else:
            # By the line even into a pipe, to stay in order with what the engine prints.
            stream.reconfigure(line_buffering=True, errors="backslashreplace")


def uninstall() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if isinstance(stream, EngineStream):
            stream.flush()
            setattr(sys, name, getattr(sys, f"__{name}__"))
