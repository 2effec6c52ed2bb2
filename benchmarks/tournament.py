"""Times the `tournament` command from outside, start-up included."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import processes

_NO_PLAY = "--minutes", 0.01, "--jobs", 1
_RUNS = {
    "Start-up, and one match of 0.6 s": (1, _NO_PLAY),
    "The same, and 100 more": (101, _NO_PLAY),
    "The defaults, on one core": (20, ("--jobs", 1)),
    "The defaults, on every core": (20, ()),
    "Royale with 24 players, on every core": (4, ("--mode", "royale", "--players", 24)),
}
_TIMEOUT_S = 1200


def main() -> None:
    print("| Run | Matches | Seconds | Matches a minute |\n|---|---|---|---|")
    for title, (matches, flags) in _RUNS.items():
        with TemporaryDirectory() as folder:
            usual = "normal", "hard", "--seed", 1, "--matches", matches, "--record", folder
            began_s = time.monotonic()
            with processes.game(Path(folder), "tournament", *usual, *flags) as run:
                if run.popen.wait(_TIMEOUT_S):
                    raise RuntimeError(f"the tournament failed:\n{run.output[-4000:]}")
            taken_s = time.monotonic() - began_s
        print(f"| {title} | {matches} | {taken_s:.1f} | {60 * matches / taken_s:.1f} |", flush=True)
