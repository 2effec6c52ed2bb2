"""Runs a function inside the real engine, with a real map loaded, and brings its result back."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
RUN = [sys.executable, str(ROOT / "run.py")]
RESULT = "RESULT "


def engine_command(scene: str, *arguments: object) -> list[str]:
    """Return the argv that plays one of this folder's scenes, headless."""
    engine = ["--headless", "--no-header", f"res://benchmarks/{scene}", "--"]
    return [*RUN, "godot", "--", *engine, *map(str, arguments)]


def result_in(output: str) -> Any:
    results = [line for line in output.splitlines() if line.startswith(RESULT)]
    if not results or "ERROR:" in output:
        raise RuntimeError(f"the engine failed:\n{output[-4000:]}")
    return json.loads(results[-1].removeprefix(RESULT))


def on_map(name: str, function: Callable[..., Any], timeout_s: float = 3600, **options: Any) -> Any:
    """Return `function(world, layout, **options)`. Options and result must be JSON."""
    target = f"{function.__module__}:{function.__name__}"
    command = engine_command("on_map.tscn", name, target, json.dumps(options))
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=timeout_s
    )
    return result_in(done.stdout)
