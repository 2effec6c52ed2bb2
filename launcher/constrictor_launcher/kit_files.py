"""Where the binding and the kit lie in someone else's project. `new` and `addon` both go by it."""

from pathlib import Path

BINDING = "addons/python"
NODES = "addons/constrictor_kit"
LAUNCHER = "addons/constrictor_launcher"
PLACES = {
    BINDING: BINDING,
    "addons/setup_notice": "addons/setup_notice",
    NODES: NODES,
    "python/constrictor_kit": f"{NODES}/python/constrictor_kit",
}
"""Each part's place there, by its place here. The binding imports from any add-on's python/."""
_BUILD_PRODUCTS = {"__pycache__", ".godot", "bin"}

Files = dict[str, bytes]
"""Contents, by a path that has slashes and starts at the project."""


def gather(root: Path) -> Files:
    files = {f"{NODES}/python/.gdignore": b""}
    for source, place in PLACES.items():
        files |= read(root / source, place)
    licence = (root / "LICENSE").read_bytes()
    return files | {f"{place}/LICENSE": licence for place in (BINDING, NODES)}


def read(source: Path, place: str) -> Files:
    """Return what is in a folder, less what set-up and Python have made there."""
    return {
        Path(place, relative).as_posix(): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if _BUILD_PRODUCTS.isdisjoint((relative := path.relative_to(source)).parts)
        if path.is_file()
    }
