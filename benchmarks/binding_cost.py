"""What Python pays to call the engine, as a multiple of what typed GDScript pays in the same run.

The loops are in binding_cost_loops.py and .gd.
"""

import json
import subprocess

from benchmarks.on_map import RUN

LOOPS = "res://benchmarks/binding_cost_loops.py"
TIMEOUT_S = 300


def measure() -> dict[str, float]:
    """Return `CASE_gdscript_us`, `CASE_python_us` and `CASE_ratio` for each case.

    A ray's cases also have `CASE_batch_us` and `CASE_batch_ratio`, for `godot.batch`.
    """
    command = [*RUN, "godot", "--", "--headless", "--script", LOOPS]
    run = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
    if run.returncode or "ERROR" in run.stderr:
        raise RuntimeError(f"the loops failed:\n{run.stdout}{run.stderr}")
    figures: dict[str, float] = {}
    for case, costs_us in json.loads(run.stdout.splitlines()[-1]).items():
        figures |= {f"{case}_{way}_us": cost_us for way, cost_us in costs_us.items()}
        figures[f"{case}_ratio"] = costs_us["python"] / costs_us["gdscript"]
        if "batch" in costs_us:
            figures[f"{case}_batch_ratio"] = costs_us["batch"] / costs_us["gdscript"]
    return figures


def main() -> None:
    for name, figure in measure().items():
        print(f"{name:32}{figure:7.3f}")
