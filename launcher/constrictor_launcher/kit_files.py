"""Where the binding and the kit lie in someone else's project. `new` and `addon` both go by it."""

from pathlib import Path

from . import lock_file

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
PACKAGES = ("cryptography", "numpy")
"""What the kit imports."""
_NEEDED_IN_TURN = ("cffi", "pycparser")
"""By those. A lock does not say which package needs which."""
_BUILD_PRODUCTS = {"__pycache__", ".godot", "bin"}

Files = dict[str, bytes]
"""Contents, by a path that has slashes and starts at the project."""


def gather(root: Path) -> Files:
    files = {f"{NODES}/python/.gdignore": b""}
    files[f"{NODES}/{lock_file.ADDON_PACKAGES}"] = "\n".join([*PACKAGES, ""]).encode()
    for source, place in PLACES.items():
        files |= read(root / source, place)
    licence = (root / "LICENSE").read_bytes()
    return files | {f"{place}/LICENSE": licence for place in (BINDING, NODES)}


def packages(lock: lock_file.Lock) -> tuple[list[str], list[str]]:
    """Return our pins for the kit's packages: as declared, and as resolved."""
    names = {*PACKAGES, *_NEEDED_IN_TURN}
    declared, resolved = (
        [pin for pin in groups[lock_file.SHIPPED] if lock_file.name_of(pin) in names]
        for groups in (lock.declared, lock.resolved)
    )
    return declared, resolved


def read(source: Path, place: str) -> Files:
    """Return what is in a folder, less what set-up and Python have made there."""
    return {
        Path(place, relative).as_posix(): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if _BUILD_PRODUCTS.isdisjoint((relative := path.relative_to(source)).parts)
        if path.is_file()
    }
