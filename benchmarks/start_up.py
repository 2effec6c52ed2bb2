"""The time from `python3 run.py` to the first drawn frame of the menu."""

import statistics

from benchmarks import processes
from benchmarks.on_map import result_in

RUNS = 5


def main() -> None:
    # The first run fills the shader cache, as a player's first start does.
    _, *seconds = (result_in(processes.in_window("start_up.tscn")) for _ in range(RUNS + 1))
    print(f"Start to menu: {statistics.median(seconds):.2f} s, the median of {RUNS}")
