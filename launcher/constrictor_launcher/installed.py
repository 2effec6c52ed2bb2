"""Runs the project from a wheel. Set-up writes inside a project, so it gets a copy in the cache."""

import hashlib
import shutil
from pathlib import Path

from . import cache

PACKAGES = Path(__file__).resolve().parents[1]
BUNDLE = PACKAGES / "constrictor_launcher/bundle"
"""All of the project but its two packages, which a wheel has at its top. See pyproject.toml."""
PARTS = {
    ".": BUNDLE,
    "python/constrictor": PACKAGES / "constrictor",
    "python/constrictor_kit": PACKAGES / "constrictor_kit",
    "launcher/constrictor_launcher": BUNDLE.parent,
}
PEAK_MEGABYTES = 50


def is_wheel() -> bool:
    return (BUNDLE / "project.godot").exists()


def project_copy() -> cache.CacheEntry:
    files = {
        Path(place, path.relative_to(source)): path
        for place, source in PARTS.items()
        for path in sorted(source.rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
        if source == BUNDLE or not path.is_relative_to(BUNDLE)
    }
    digest = hashlib.sha256()
    for name, path in files.items():
        digest.update(f"{name}\0{path.stat().st_size}\0".encode() + path.read_bytes())

    def make(folder: Path) -> None:
        for name, path in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)

    depends_on = (digest.hexdigest(),)
    return cache.CacheEntry("project", depends_on, "unpacking the game", PEAK_MEGABYTES, make)
