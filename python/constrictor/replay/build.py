"""Names the code that a match's outcome depends on, to explain why a re-run came out otherwise."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import constrictor_kit

SIMULATION = 3
"""Raise this in a release whose rules would play an earlier recording's commands out otherwise."""
SYSTEM_PARTS = ("system", "engine", "physics")
"""The physics engine rounds differently where any of these differs."""
SIMULATION_PACKAGES = ("loops", "match", "mods", "shared")
SIMULATION_MODULES = (
    *(f"core/{name}" for name in ("arrays", "limits", "streams", "structs", "ticks", "vectors")),
    *("config/rules", "world/height_grid", "world/layout"),
)
KIT_MODULES = (
    "accumulator",
    "arrays",
    "flight",
    "geometry",
    "ground",
    "ray_shapes",
    "rows",
    "secret",
    "spawns",
    "timed",
    "zones",
)
RECORDING_MODULES = ("capture", "entity_rows", "transcript")


def describe_build() -> dict[str, str]:
    """Whoever answers for `World` adds its own parts."""
    root = Path(__file__).parents[1]
    files = [root / f"{name}.py" for name in SIMULATION_MODULES]
    files += [root / "replay" / f"{name}.py" for name in RECORDING_MODULES]
    for package in SIMULATION_PACKAGES:
        files += sorted((root / package).rglob("*.py"))
    files += [Path(constrictor_kit.__file__).with_name(f"{name}.py") for name in KIT_MODULES]
    code = hash_sources(file.read_text("utf-8") for file in files)
    return {"simulation code": code, "numpy": np.__version__}


def hash_sources(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).replace("\r\n", "\n").encode()).hexdigest()[:12]


def differences(recorded: dict[str, str], ours: dict[str, str]) -> list[str]:
    return [
        f"{part} {recorded.get(part, 'none')}, here {ours.get(part, 'none')}"
        for part in {**ours, **recorded}
        if recorded.get(part) != ours.get(part)
    ]
