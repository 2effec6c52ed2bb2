"""Starts the game's processes for a benchmark, and ends those and only those."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import tomli_w

from benchmarks.on_map import RUN, engine_command

STARTED_VARIABLE = "CONSTRICTOR_BENCH_STARTED"


class Process:
    """Its output goes to a file in `folder`, so that no pipe can ever fill and stall it."""

    may_report_errors = False

    def __init__(self, folder: Path, command: list[str]) -> None:
        self._path = folder / f"output-{len(list(folder.iterdir()))}.txt"
        with self._path.open("wb") as output:
            self.popen = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.popen.terminate()
        try:
            self.popen.wait(10)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()
        if error is None and not self.may_report_errors and "ERROR:" in self.output:
            raise RuntimeError(f"the engine reported errors:\n{self.output[:4000]}")

    @property
    def output(self) -> str:
        return self._path.read_text(errors="replace")

    def wait_for(self, pattern: str, timeout_s: float = 180) -> re.Match[str]:
        until_s = time.monotonic() + timeout_s
        while True:
            is_over = self.popen.poll() is not None or time.monotonic() > until_s
            if found := re.search(pattern, self.output, re.MULTILINE):
                return found
            if is_over:
                raise RuntimeError(f"never printed {pattern!r}:\n{self.output[-4000:]}")
            time.sleep(0.2)

    def port(self) -> int:
        return int(self.wait_for(r"^Listening on [\d.]+:(\d+)\n")[1])


def game(folder: Path, *arguments: object) -> Process:
    return Process(folder, [*RUN, *map(str, arguments)])


def scene(folder: Path, name: str, *arguments: object) -> Process:
    return Process(folder, engine_command(name, *arguments))


def in_window(name: str, *arguments: object, timeout_s: float = 300) -> str:
    """Play a scene to its end in a window, under Xvfb if there is no display. Return its output."""
    engine = ["--audio-driver", "Dummy", "--resolution", "1280x720", f"res://benchmarks/{name}"]
    command = [*RUN, "godot", "--", *engine, "--", *map(str, arguments)]
    with ExitStack() as stack:
        variables = dict(os.environ)
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & variables.keys():
            xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
            xvfb.append("-noreset")  # Or it restarts after the engine's first look, and refuses it.
            screen = stack.enter_context(subprocess.Popen(xvfb, stdout=subprocess.PIPE, text=True))
            stack.callback(screen.terminate)
            assert screen.stdout is not None
            variables["DISPLAY"] = f":{screen.stdout.readline().strip()}"
        variables[STARTED_VARIABLE] = str(time.monotonic())
        done = subprocess.run(
            command, env=variables, capture_output=True, text=True, timeout=timeout_s
        )
    return done.stdout + done.stderr


def server_flags(folder: Path, *rules: dict[str, Any]) -> list[object]:
    """Return the start of a `server` command that listens on loopback, with these rules' tables."""
    path = folder / "rules.toml"
    path.write_text(tomli_w.dumps({key: value for table in rules for key, value in table.items()}))
    return ["server", "--bind", "127.0.0.1", "--port", 0, "--seed", 1, "--config", path]


def read_log(path: Path, event: str) -> list[dict[str, Any]]:
    whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [line for line in map(json.loads, whole_lines) if line["event"] == event]
