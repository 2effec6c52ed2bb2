"""What a frame costs the real client, HUD and all, with 30 or more other players in view.

A real server on loopback fills two teams with bots; frame_cost_probe.py joins it in a window, and
runs and shoots. With CONSTRICTOR_CHARACTER set to a scene's res:// path, everyone wears that.
"""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import processes
from benchmarks.on_map import result_in

BOTS = {"arena": 65, "island": 61}
"""A brawl, with many shots and ragdolls; and the map that takes the most draw calls."""
ROUNDS = 5
RULES = {"deathmatch": {"teams": True, "score_limit": 1000}}
"""Teammates are always drawn, which under fog of war is the only way to keep 30 in view."""


def measure_on(name: str) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        match = ["--map", name, "--mode", "deathmatch", "--bots", BOTS[name]]
        with processes.game(folder, *processes.server_flags(folder, RULES), *match) as server:
            join = ["join", f"127.0.0.1:{server.port()}"]
            figures: dict[str, float] = result_in(processes.in_window("frame_cost.tscn", *join))
    return figures


def main() -> None:
    for name in BOTS:
        runs = [measure_on(name) for _ in range(ROUNDS)]
        for key in runs[0]:
            values = [run[key] for run in runs]
            spread = f"{min(values):.2f} to {max(values):.2f}"
            print(f"{name:8}{key:20}{statistics.median(values):8.2f}  ({spread})", flush=True)
