"""How the game feels on a bad link, through real Godot processes and a loopback proxy."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks import processes
from benchmarks.lossy_proxy import LossyProxy
from benchmarks.marksmanship import RANGE_RULES
from benchmarks.processes import read_log
from constrictor_kit.bad_link import BAD_LINK, Conditions
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink, microseconds

Lines = list[dict[str, Any]]
SETTLE_S = 5
_PHASES = [
    {"radius_share": 0.5, "wait_s": 0, "shrink_s": 120, "damage_per_s": 0},
    {"radius_share": 0, "wait_s": 60, "shrink_s": 60, "damage_per_s": 1},
]
_RULES: dict[str, Any] = {
    "server": {"countdown_s": 0},
    "royale": {"plane": False, "loadout": ["rifle"]},
    "respawn": {"protection_s": 0},
    "zone": {"phases": _PHASES, "small_match_pace": 1},
}


@contextmanager
def _played(
    staging: str, seconds: float, *clients: tuple[str, Conditions, int], rules: dict[str, Any]
) -> Iterator[list[Path]]:
    """Play with a (pilot, link, frame rate) for each client. Give the server's log, then theirs."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        logs = [folder / f"{number}.jsonl" for number in range(1 + len(clients))]
        flags = [*processes.server_flags(folder, _RULES, rules), "--min-players", len(clients)]
        flags += ["--log", logs[0], "--map", "island" if staging == "range" else "arena"]
        with ExitStack() as stack:
            server = stack.enter_context(
                processes.scene(folder, "staged_server.tscn", staging, 0, *flags)
            )
            for seed, ((pilot, link, fps), log) in enumerate(zip(clients, logs[1:], strict=True)):
                proxy = stack.enter_context(LossyProxy(server.port(), link, seed))
                join = [pilot, "join", proxy.address, "--headless", "--fps", fps, "--log", log]
                stack.enter_context(processes.scene(folder, "scripted_client.tscn", *join))
            server.wait_for(" Match 1: ")
            time.sleep(SETTLE_S + seconds + 1)
        yield logs


def _settled(logs: list[Path], side: int, event: str, seconds: float) -> Lines:
    """Return one side's lines from the measured stretch, which is by the server's clock."""
    start_s = read_log(logs[0], "match_start")[0]["t"] + SETTLE_S
    return [line for line in read_log(logs[side], event) if 0 <= line["t"] - start_s < seconds]


def duel(link: Conditions, seconds: float = 20) -> dict[str, float]:
    """A marksman fires at the drawn head of a dodger 30 m away. Both are on this link."""
    clients = ("Marksman", link, 60), ("Dodger", link, 60)
    with _played("range", seconds, *clients, rules=RANGE_RULES) as logs:
        shots, hits = (_settled(logs, 0, event, seconds) for event in ("shot", "damage"))
        samples = _settled(logs, 1, "sample", seconds)
        corrections = [line["corrections"] for line in _settled(logs, 2, "sample", seconds)]
        (zone,), reference = read_log(logs[0], "zone"), read_log(logs[0], "sample")[-1]
        frames = _settled(logs, 1, "avatar", seconds)
    true_s = [line["mono"] + reference["t"] - reference["mono"] for line in samples]
    times = microseconds(zone["start"]), microseconds(zone["duration"])
    shrink = Shrink(*times, 0, Circle(*zone["from"]), Circle(*zone["to"]), 0)
    circles = [
        (Circle(*s["zone"]), shrink.at(microseconds(t)))
        for s, t in zip(samples, true_s, strict=True)
    ]
    steps_m = np.linalg.norm(np.diff([frame["position"] for frame in frames], axis=0), axis=1)
    still = steps_m < 1e-4
    return {
        "shots": len(shots),
        "head_share": sum(hit["headshot"] for hit in hits) / len(shots),
        "clock_p95_ms": float(
            np.percentile(np.abs(np.subtract([s["t"] for s in samples], true_s)), 95)
        )
        * 1000,
        "zone_error_m": max(
            math.fsum([a.gap_to(b), abs(a.radius_m - b.radius_m)]) for a, b in circles
        ),
        "corrections": corrections[-1] - corrections[0],
        "freezes": int((still[2:] & still[1:-1] & still[:-2]).sum()),
    }


def shot_counts(rates: tuple[int, ...] = (5, 30, 144), seconds: float = 10) -> dict[int, int]:
    """Count, on the server, each client's shots in part of one longer hold."""
    rules = {"weapons": {"rifle": {"magazine": 10_000, "interval_s": 0.07}}}
    clients = (("Trigger", Conditions(), fps) for fps in rates)
    with _played("spawns", seconds, *clients, rules=rules) as logs:
        shooters = [line["player"] for line in _settled(logs, 0, "shot", seconds)]
        players = [read_log(log, "joined")[0]["player"] for log in logs[1:]]
    return {fps: shooters.count(player) for fps, player in zip(rates, players, strict=True)}


def main() -> None:
    print("| Link | Shots on the head | Clock, p95 | Zone, worst | Corrections | Freezes |")
    print("|---|---|---|---|---|---|")
    for name, link in (
        ("100 ms", Conditions(100)),
        ("100 ms, a tenth held 50 ms", Conditions(100, held=0.1)),
        ("Bad link", BAD_LINK),
    ):
        n = duel(link)
        errors = f"{n['clock_p95_ms']:.1f} ms | {n['zone_error_m']:.3f} m"
        landed = f"{n['head_share']:.1%} of {n['shots']}"
        print(f"| {name} | {landed} | {errors} | {n['corrections']} | {n['freezes']} |", flush=True)
    counts = ", ".join(f"{count} at {fps}" for fps, count in shot_counts().items())
    print(f"\nShots in 10 s, by frames a second: {counts}")
