"""Times the `tournament` command from outside, start-up included, and a match from within."""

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
_BOTS_ALONE = "--bots", 24, "--fast", "--min-players", 0, "--matches", 5
_TIMEOUT_S = 1200


def _finish(folder: Path, *arguments: object) -> None:
    with processes.game(folder, *arguments) as run:
        if run.popen.wait(_TIMEOUT_S):
            raise RuntimeError(f"the command failed:\n{run.output[-4000:]}")


def _times_real_time(folder: Path) -> float:
    log = folder / "log.jsonl"
    _finish(folder, *processes.server_flags(folder), *_BOTS_ALONE, "--log", log)
    edges = (processes.read_log(log, event) for event in ("match_start", "match_end"))
    matches = list(zip(*edges, strict=True))
    simulated_s, wall_s = (
        sum(end[clock] - start[clock] for start, end in matches) for clock in ("t", "mono")
    )
    return float(simulated_s / wall_s)


def main() -> None:
    print("| Run | Matches | Seconds | Matches a minute |\n|---|---|---|---|")
    for title, (matches, flags) in _RUNS.items():
        with TemporaryDirectory() as folder:
            usual = "normal", "hard", "--seed", 1, "--matches", matches, "--record", folder
            began_s = time.monotonic()
            _finish(Path(folder), "tournament", *usual, *flags)
            taken_s = time.monotonic() - began_s
        print(f"| {title} | {matches} | {taken_s:.1f} | {60 * matches / taken_s:.1f} |", flush=True)
    with TemporaryDirectory() as folder:
        pace = _times_real_time(Path(folder))
    print(f"\n24 bots on the island run at {pace:.0f} times real time.")
