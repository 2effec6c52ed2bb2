"""What a frame costs the real client, HUD and all, with 30 or more other players in view.

Run as `python3 benchmarks/frame_cost.py`. A real server on loopback fills two teams with bots;
frame_cost_probe.py joins it in a window, and runs and shoots. With no display it uses xvfb-run.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
RUN = [sys.executable, str(ROOT / "run.py")]
PYTHON_MS_MAX, DRAW_CALLS_MAX = 4.0, 600
TIMEOUT_S = 240
BOTS = {"arena": 37, "island": 61}
"""A brawl, with many shots and ragdolls; and the map that takes the most draw calls."""
RULES = "[deathmatch]\nteams = true\nscore_limit = 1000\n"
"""Teammates are always drawn, which on the island is the only way to keep 30 in view."""


@contextmanager
def started(command: list[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    variables = os.environ | {"XDG_DATA_HOME": str(log.parent)}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, ending)
                process.wait(10)


def wait_for(pattern: str, process: subprocess.Popen[bytes], log: Path) -> str:
    deadline_s = time.monotonic() + TIMEOUT_S
    while True:
        is_over = process.poll() is not None or time.monotonic() > deadline_s
        output = log.read_text(errors="replace")
        if "ERROR:" not in output and (found := re.search(pattern, output)):
            return found[1]
        if is_over or "ERROR:" in output:
            raise RuntimeError(f"{log.stem} failed:\n{output[-4000:]}")
        time.sleep(0.2)


def measure_on(name: str) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        config, server_log, client_log = (
            Path(scratch, file) for file in ("rules.toml", "server.log", "client.log")
        )
        config.write_text(RULES)
        serve = [*RUN, "server", "--bind", "127.0.0.1", "--port", "0", "--seed", "1"]
        serve += ["--map", name, "--mode", "deathmatch", "--bots", str(BOTS[name])]
        serve += ["--config", str(config)]
        with started(serve, server_log) as server:
            address = wait_for(r"Listening on (127\.0\.0\.1:\d+)\s", server, server_log)
            join = [*RUN, "godot", "--", "--audio-driver", "Dummy", "--resolution", "1280x720"]
            join += ["res://benchmarks/frame_cost.tscn", "--", "join", address]
            if not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
                join = ["xvfb-run", "-a", "-s", "-screen 0 1280x720x24", *join]
            with started(join, client_log) as client:
                figures: dict[str, float] = json.loads(
                    wait_for(r"RESULT (.*)\n", client, client_log)
                )
                client.wait(TIMEOUT_S)
    return figures


def measure() -> dict[str, float]:
    """Return each map's figures, as `MAP_FIGURE`."""
    return {f"{name}_{key}": value for name in BOTS for key, value in measure_on(name).items()}


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the games are ended too.
    missed = False
    for case in sys.argv[1:] or BOTS:
        result = measure_on(case)
        for key, value in result.items():
            print(f"{case}_{key:24}{value:8.2f}")
        missed |= result["python_ms"] > PYTHON_MS_MAX or result["draw_calls"] >= DRAW_CALLS_MAX
    sys.exit("Over budget." if missed else 0)
