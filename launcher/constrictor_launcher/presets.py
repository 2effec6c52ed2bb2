"""Reads which builds a project's export_presets.cfg has for a system."""

import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .steps import SetupError
from .targets import Target

FILE_NAME = "export_presets.cfg"
_SUFFIXES = {"linux": "", "windows": ".exe", "macos": ".app"}


class Preset(NamedTuple):
    name: str
    file_name: str
    """What a player starts."""
    has_template: bool
    """It names a custom template of its own."""


def for_target(root: Path, target: Target) -> dict[str, Preset]:
    """Return the first preset of each kind, by its build's folder: `game`, `server` or both."""
    path, found = root / FILE_NAME, dict[str, Preset]()
    text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
    for section in re.findall(r"^\[preset\.\d+\]$(.*?)(?=^\[preset\.\d+\]|\Z)", text, re.M | re.S):
        values = dict(reversed(re.findall(r'^([\w/]+)="?(.*?)"?$', section, re.M)))
        if values.get("platform") == target.preset:
            kind = "server" if values.get("dedicated_server") == "true" else "game"
            stem = PurePosixPath(values.get("export_path") or kind).stem
            name = re.sub(r"\\(.)", r"\1", values.get("name", ""))
            has_template = bool(values.get("custom_template/release"))
            found.setdefault(kind, Preset(name, stem + _SUFFIXES[target.system], has_template))
    if not found:
        raise SetupError(
            f"{path} has no preset for {target.preset}. Add one in the editor, in Project > Export."
        )
    return dict(sorted(found.items()))
