"""Finds the project's global names that the kit has too. Godot would drop one of each pair."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .kit_files import Files

_DECLARATIONS = {
    # Comments and strings are matched too, so that nothing inside one is.
    ".gd": rb'''(?s)#[^\n]*|""".*?"""|"(?:\\.|[^"\\])*"|'[^'\n]*'|\bclass_name[ \t]+(\w+)''',
    ".cs": rb"(?s)\[[^\]]*\bGlobalClass\b.*?\bclass\s+(\w+)",
    ".py": rb"""(?ms)^@[\w.]*exposed\([^)]*?global_name=(?:["'](\w+)|True.*?^class\s+(\w+))""",
    ".godot": rb'(?m)^(\w+)="\*(?:res|uid)://',  # An autoload.
}


def collisions(folder: Path, users_files: Iterable[str], kit: Files) -> list[str]:
    ours = {name for place, text in kit.items() for name in _declared(place, text)}
    return [
        f"{name}, in {place}"
        for place in users_files
        if place not in kit
        if not any((folder / above / ".gdignore").exists() for above in Path(place).parents)
        for name in _declared(place, (folder / place).read_bytes())
        if name in ours
    ]


def _declared(place: str, text: bytes) -> Iterator[str]:
    if pattern := _DECLARATIONS.get(Path(place).suffix):
        for match in re.finditer(pattern, text.removeprefix(b"\xef\xbb\xbf")):
            if name := b"".join(match.groups(b"")):
                yield name.decode()
