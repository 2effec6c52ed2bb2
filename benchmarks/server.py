"""Our server and the stock Godot one, side by side, under real ENet clients on the island."""

import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import processes
from benchmarks.on_map import RESULT, result_in

Figures = dict[str, float]
SECONDS = 10
COUNTS = (10, 25, 50, 100, 250)
JUDGED_CLIENTS, FEW_CLIENTS, ROUNDS = 100, 25, 3
"""A shared computer's speed drifts, so at those sizes the servers take turns, and medians count."""
STOCK_CLIENTS_MAX = 100
"""Beyond this the stock server cannot keep up, and its figures would say nothing."""
RULES = {
    "server": {"countdown_s": 0},
    "royale": {"plane": False, "loadout": ["rifle"]},
    "health": {"refill": True},
}


def ours(staging: str, clients: int, bots: int = 0) -> Figures:
    with TemporaryDirectory() as name:
        folder = Path(name)
        flags = [*processes.server_flags(folder, RULES), "--min-players", clients, "--bots", bots]
        flags += ["--log", folder / "match.jsonl"]
        with processes.scene(folder, "staged_server.tscn", staging, SECONDS, *flags) as server:
            load = ["swarm", f"127.0.0.1:{server.port()}", "--seconds", 300, "--clients"]
            scene = ["plain_swarm.tscn"] * (staging == "plain")
            start: Callable[..., processes.Process] = processes.scene if scene else processes.game
            with start(folder, *scene, *load, clients) as swarm:
                if clients == COUNTS[-1]:
                    swarm.wait_for("^All ")
                    with start(folder, *scene, *load, 1) as one_more:
                        one_more.wait_for("The server is full")
                return _result(server, clients)


def stock(staging: str, clients: int) -> Figures:
    with TemporaryDirectory() as name:
        folder, scene = Path(name), "stock/harness.tscn"
        with (
            processes.scene(folder, scene, "serve", staging, clients, SECONDS) as server,
            processes.scene(folder, scene, "join", server.port(), clients),
        ):
            return _result(server, clients)


def _result(server: processes.Process, clients: int) -> Figures:
    time.sleep(SECONDS)
    server.wait_for(f"^{RESULT}.*\n")
    figures: Figures = result_in(server.output)
    if figures["clients_left"] != clients:
        raise RuntimeError(f"clients were lost:\n{server.output[-2000:]}")
    return figures


def _compare(staging: str, clients: int) -> tuple[Figures, Figures | None]:
    if clients > STOCK_CLIENTS_MAX:
        runs = [ours(staging, clients) for _ in range(ROUNDS)]
        return _medians(runs) | {"worst_p99_ms": max(run["p99_ms"] for run in runs)}, None
    rounds = range(ROUNDS if clients in (JUDGED_CLIENTS, FEW_CLIENTS) else 1)
    we, they = zip(
        *((ours(staging, clients), stock(staging, clients)) for _ in rounds), strict=True
    )
    ratios = [our["cpu_ms"] / their["cpu_ms"] for our, their in zip(we, they, strict=True)]
    return _medians(we) | {"least": min(ratios), "most": max(ratios)}, _medians(they)


def _medians(runs: Sequence[Figures]) -> Figures:
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def _row(case: str, we: Figures, they: Figures | None) -> str:
    def against(key: str) -> str:
        return f"{they[key]:.1f} | {we[key] / they[key]:.3f}" if they else " | "

    spread = (
        f" ({we['least']:.2f} to {we['most']:.2f})" if they and we["least"] < we["most"] else ""
    )
    worst = f" (at worst {we['worst_p99_ms']:.1f})" if "worst_p99_ms" in we else ""
    cells = (
        f"{case} | {we['cpu_ms']:.1f} | {against('cpu_ms')}{spread} | {we['p99_ms']:.1f}{worst}",
        f"{we['ticks_per_s']:.0f} / {they['ticks_per_s']:.0f}"
        if they
        else f"{we['ticks_per_s']:.0f}",
        f"{we['down_kb_per_s']:.1f} | {against('down_kb_per_s')} | {we['up_kb_per_s']:.1f}",
        f"{we['known']:.1f} | {we['shots_per_s']:.0f} / {we['hits_per_s']:.0f}",
        f"{we['memory_mb']:.0f}",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    columns = (
        *("Clients", "CPU ms a tick", "stock", "ratio", "p99 ms", "Ticks/s, ours / stock"),
        *(
            "kB/s to a client",
            "stock",
            "ratio",
            "kB/s from",
            "Enemies known",
            "Shots / hits a second",
        ),
        "Peak MB",
    )
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for clients in COUNTS:
        print(_row(str(clients), *_compare("spread", clients)), flush=True)
    print(_row("100, crowd", *_compare("crowd", JUDGED_CLIENTS)), flush=True)
    print(_row("100, no Embree", ours("engine_rays", JUDGED_CLIENTS), None), flush=True)
    print(_row("100, not compiled", ours("source", JUDGED_CLIENTS), None), flush=True)
    bots = _medians([ours("spread", 1, bots=99) for _ in range(ROUNDS)])
    print(_row("1, and 99 bots", bots, None), flush=True)
