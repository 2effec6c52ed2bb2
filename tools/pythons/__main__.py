"""Writes the launcher's pythons.json: `python3 -m tools.pythons 3.13`, on Linux or macOS.

It solves each system's Python, and keeps the packages whose libraries that Python links.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "launcher"))

from constrictor_launcher import environments, pythons
from tools.pythons.links import is_native, linked_by

OLDEST_SYSTEMS = {
    "linux-64": {"__unix": "0", "__linux": "4", "__glibc": "2.28"},
    "linux-aarch64": {"__unix": "0", "__linux": "4", "__glibc": "2.28"},
    "osx-arm64": {"__unix": "0", "__osx": "11.0"},
    "win-64": {"__win": "10"},
}
NOT_CARRIED = (
    *("tk", "ncurses", "readline"),  # No build has the modules that use these.
    *("libgcc", "libstdcxx", "libcxx", "ucrt"),  # Every computer has its own.
    *("pip", "tzdata", "ca-certificates", "ld_impl", "libgomp", "vcomp14"),
)
ALSO_ON_WINDOWS = ("python3.dll", "vcruntime140_1.dll", "msvcp140.dll")
"""Wheels count on these."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="such as 3.13")
    parser.add_argument("subdirs", nargs="*", default=[*OLDEST_SYSTEMS], help="default: all")
    options = parser.parse_args()
    pins = json.loads(pythons.PINS.read_bytes()) if pythons.PINS.exists() else {}
    for subdir in options.subdirs:
        with TemporaryDirectory() as scratch:
            pins[subdir] = _pin(subdir, options.version, Path(scratch))
        pythons.PINS.write_text(json.dumps(pins, indent=2, sort_keys=True) + "\n", "utf-8")
        print(subdir, *pins[subdir]["packages"], sep="\n  ")


def _solve(subdir: str, version: str) -> list[Any]:
    environments.make_importable("export")
    import rattler
    from rattler.exceptions import SolverError

    build = rattler.BuildString("0")
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(least), build)
        for name, least in OLDEST_SYSTEMS[subdir].items()
    ]

    def solve(*wanted: str) -> list[Any]:
        solving = rattler.solve(
            [pythons.CHANNEL],
            wanted,
            platforms=[subdir, "noarch"],
            virtual_packages=system,
            constraints=["icu <0"],  # Some builds of SQLite link it, and it is 35 MB.
        )
        records = asyncio.run(solving)
        return [each for each in records if not each.name.normalized.startswith(NOT_CARRIED)]

    records = solve(f"python {version}.* *_cp{version.replace('.', '')}")
    python = next(each for each in records if each.name.normalized == "python")
    try:  # Later builds keep the shared library in a package of its own.
        return solve(f"python =={python.version} {python.build}", f"libpython =={python.version}")
    except SolverError:
        return records


def _pin(subdir: str, version: str, scratch: Path) -> dict[str, Any]:
    records = {f"{each.subdir}/{each.file_name}": each for each in _solve(subdir, version)}
    checksums = {path: record.sha256.hex() for path, record in records.items()}
    owners: dict[str, str] = {}
    for path, checksum in checksums.items():
        pythons.unpack({path: checksum}, scratch)
        for file in scratch.rglob("*"):
            owners.setdefault(file.relative_to(scratch).as_posix(), path)

    places = _places(subdir, version)
    is_windows = subdir == "win-64"
    pending = [*places.values(), *(("DLLs", *ALSO_ON_WINDOWS) if is_windows else ())]
    parts: dict[str, str] = {}
    while pending:
        place = pending.pop()
        found = (scratch / folder / place for folder in ("", "Library/bin"))
        source = next((path.resolve() for path in found if path.exists()), None)
        if source is None or place in parts:
            continue
        parts[place] = source.relative_to(scratch.resolve()).as_posix()
        for program in filter(is_native, [source, *source.rglob("*")]):
            names = [name.rpartition("/")[2] for name in linked_by(program) if name[0] != "/"]
            pending += [name.lower() if is_windows else f"lib/{name}" for name in names]
    if missing := set(places.values()) - set(parts):
        sys.exit(f"{subdir} has no {', '.join(missing)}")
    python = next(path for path, record in records.items() if record.name.normalized == "python")
    used = {python, *(owners[source] for source in parts.values())}
    return {
        "version": str(records[python].version),
        "packages": {path: checksums[path] for path in used},
        "places": places,
        "parts": parts,
    }


def _places(subdir: str, version: str) -> dict[str, str]:
    if subdir == "win-64":
        library = f"python{version.replace('.', '')}.dll"
        return {"executable": "python.exe", "libpython": library, "standard_library": "Lib"}
    suffix = "dylib" if subdir.startswith("osx") else "so.1.0"
    return {
        "executable": f"bin/python{version}",
        "libpython": f"lib/libpython{version}.{suffix}",
        "standard_library": f"lib/python{version}",
    }


if __name__ == "__main__":
    main()
