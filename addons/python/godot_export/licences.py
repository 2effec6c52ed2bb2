"""Gathers the licence notice of everything that a build carries, with an index."""

import gzip
import importlib.metadata
import re
import shutil
from pathlib import Path

DPKG_LISTS = "var/lib/dpkg/info"
COMMON_LICENCES = Path("/usr/share/common-licenses")
"""Debian's notices refer to these for the full text of the GPL and others."""
_NOTICE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_HEADING = """\
What this build carries, and where in this folder each notice is.

The libraries are separate files under runtime/, which you may replace. Those from Debian's packages
are given with their source package and version, which Debian publishes in its archive.
Python, its own libraries and what its starter links are under python/.

"""


def write(
    folder: Path,
    notices: dict[str, str],
    python: dict[str, Path],
    libraries: dict[str, Path],
    packages: Path,
) -> list[str]:
    """Return the names of what has no notice. `python` is a runtime's notices."""
    index: dict[str, str | None] = {}
    for name, text in notices.items():
        (folder / name).write_text(text, "utf-8")
        index["Godot Engine" if name == "godot.txt" else f"This project ({name})"] = name

    def add(what: str, source: Path, name: str) -> None:
        index.setdefault(what, None)
        if source.is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
            index[what] = name

    for what, source in python.items():
        place = place_of(what)
        for file in source.rglob("*") if source.is_dir() else [source]:
            add(what, file, f"{place}/{file.name}")
        index[what] = place if index.get(what) else None

    for package in importlib.metadata.distributions(path=[str(packages)]):
        what, place = f"{package.name} {package.version}", f"packages/{package.name}"
        for entry in package.files or ():
            if entry.parts[0].endswith(".dist-info") and _NOTICE.search(str(entry)):
                add(what, packages / entry, "/".join([place, *entry.parts[1:]]))
        index[what] = place if index.get(what) else None

    documents = _debian_documents(set(libraries.values()))
    for name, path in sorted(libraries.items()):
        if found := documents.get(path):
            add(f"{name}{_source_of(found)}", found / "copyright", f"libraries/{found.name}.txt")
        else:
            index[name] = None
    if documents and COMMON_LICENCES.is_dir():
        shutil.copytree(COMMON_LICENCES, folder / "libraries/common-licenses")

    lines = [f"{what}: {place or 'no notice was found'}\n" for what, place in index.items()]
    (folder / "README.txt").write_text(_HEADING + "".join(lines), "utf-8")
    return [what for what, place in index.items() if not place]


def place_of(part_of_python: str) -> str:
    """Take its name and version."""
    return f"python/{part_of_python.partition(' ')[0]}"


def _debian_documents(libraries: set[Path]) -> dict[Path, Path]:
    """Return the documentation folder of each library's package, installed or only unpacked."""
    roots = {root for path in libraries for root in path.parents if (root / DPKG_LISTS).is_dir()}
    documents = {}
    for root in roots:
        # A package may list /lib/x for the file that is now at /usr/lib/x.
        wanted = {
            f"/{path.relative_to(root)}".removeprefix("/usr"): path
            for path in libraries
            if path.is_relative_to(root)
        }
        for listing in (root / DPKG_LISTS).glob("*.list"):
            for line in listing.read_text("utf-8", "replace").splitlines():
                if library := wanted.get(line.removeprefix("/usr")):
                    documents[library] = root / "usr/share/doc" / listing.stem.partition(":")[0]
    return documents


def _source_of(documents: Path) -> str:
    """A changelog opens with the source package and its version. Slim systems keep none."""
    try:
        with gzip.open(documents / "changelog.Debian.gz", "rt", errors="replace") as changelog:
            source, version = changelog.readline().split()[:2]
    except (OSError, ValueError):
        return ""
    return f", from {source} {version.strip('()')}"
