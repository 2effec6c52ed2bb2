"""Run the slow steps of set-up: show their progress, and turn a failure into one message."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

OUTPUT_LINES_KEPT = 400
OUTPUT_LINES_SHOWN = 15
DISK_CURE = "Free some disk space, or set CONSTRICTOR_CACHE to a folder on another disk."
NETWORK_CURE = "Set-up needs the network once. Check your connection or proxy, then try again."
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NETWORK_FAULT = re.compile(
    r"Failed to fetch|Could not (resolve|connect)|Temporary failure|Retrying \(Retry"
    r"|Connection ?(refused|reset|Error)|timed out|Network is unreachable"
)

Command = Sequence[str | Path]


class SetupError(Exception):
    """Something the user must put right. The text says what, and how."""


class CacheError(SetupError):
    """The cache is full or cannot be written, so no other way of fetching would do better."""


def say(text: str) -> None:
    """Tell the user, on standard error: standard output belongs to the game."""
    show_detail("")
    print(text, file=sys.stderr, flush=True)


def show_detail(text: str) -> None:
    """On a terminal, overwrite the last line with what the current step is doing."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"  {text}"[:width].ljust(width), end="\r", file=sys.stderr, flush=True)


@contextmanager
def step(title: str, heading: str = "Set-up") -> Iterator[None]:
    say(f"{heading}: {title} ...")
    started = time.monotonic()
    yield
    say(f"  done in {time.monotonic() - started:.0f} s")


def run(
    command: Command,
    failure: str,
    *,
    cure: str = "",
    cwd: Path | None = None,
    variables: Mapping[str, str] | None = None,
    heard: Callable[[str], None] = lambda line: None,
) -> list[str]:
    """Run a tool and return the end of its output, or raise with `failure` and a cure.

    `heard` gets every line as it comes.
    """
    lines: deque[str] = deque(maxlen=OUTPUT_LINES_KEPT)
    with subprocess.Popen(
        command,
        cwd=cwd,
        env={**os.environ, "LC_ALL": "C.UTF-8", **(variables or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        # The tool inherits our locks. If we are killed, the next set-up waits until it stops too.
        close_fds=False,
    ) as process:
        assert process.stdout
        try:
            for coloured in process.stdout:
                if line := _COLOUR.sub("", coloured).rstrip():
                    lines.append(line)
                    heard(line)
                    show_detail(line)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise SetupError(_explain(failure, list(lines) or [f"exit {process.returncode}"], cure))
    return list(lines)


def _explain(failure: str, lines: list[str], cure: str) -> str:
    output = "\n".join(lines)
    if "No space left" in output or "enough free space" in output:
        cure = DISK_CURE
    elif _NETWORK_FAULT.search(output):
        cure = NETWORK_CURE
    quoted = [f"  | {line[:240]}" for line in lines[-OUTPUT_LINES_SHOWN:]]
    return "\n".join([f"{failure}:", *quoted, cure]).rstrip()
