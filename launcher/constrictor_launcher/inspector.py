"""Tells whether `rules` needs the engine, which alone can read a scene's settings."""

import re
from pathlib import Path

SERVER_SCENE = "scenes/server.tscn"
MECHANICS = ("safe_zone", "respawner", "shooting")


def is_untouched(root: Path) -> bool:
    """True only if each of the server's mechanics has its own script and stores nothing else."""
    text = (root / SERVER_SCENE).read_text("utf-8", errors="replace")
    for name in MECHANICS:
        script = re.search(rf'path="res://scripts/mechanics/{name}\.py" id=("[^"]+")', text)
        if script is None:
            return False
        line = f"script = ExtResource({script[1]})"
        sections = [section for section in re.split(r"\n(?=\[)", text) if line in section]
        if [section.strip().splitlines()[1:] for section in sections] != [[line]]:
            return False
    return True
