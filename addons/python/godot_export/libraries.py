"""Finds the shared libraries that a build loads, by asking the engine's own loader."""

import re
import shutil
import subprocess
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from godot_export.build import ExportError
from godot_export.elf import Executable

# Graphics drivers may ask for any of these, and a computer's own would not suit our C library.
GLIBC = (
    *("libc.so.6", "libm.so.6", "libmvec.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1"),
    *("libutil.so.1", "libresolv.so.2", "libanl.so.1"),
)
# What a build shares with the desktop's drivers and settings. See carried/start.py.
SYSTEM = (
    *GLIBC,
    *("libstdc++.so.*", "libgcc_s.so.*", "libz.so.*", "libzstd.so.*", "libexpat.so.*"),
    *("libdrm*", "libgbm.so.*", "libwayland-*", "libxcb*", "libX11*", "libXau.*", "libXdmcp.*"),
    *("libXext.*", "libXfixes.*", "libxkbcommon.*", "libasound.*", "libfontconfig.*"),
)
# Where every distribution keeps each loader, less the first slash.
LOADER_FOLDERS = {"ld-linux-x86-64.so.2": "lib64", "ld-linux-aarch64.so.1": "lib"}
_FOUND = re.compile(r"^\t([^/\s]+) => (.+) \(0x[0-9a-f]+\)$", re.MULTILINE)


@dataclass
class Needed:
    files: dict[str, Path] = field(default_factory=dict)
    """Each library, by the name that it is asked for by."""
    unloadable: list[Path] = field(default_factory=list)
    """The optional modules that lack a library even on this computer."""


def needed_by(
    engine: Executable, programs: list[Path], optional: list[Path], carried: list[Path]
) -> Needed:
    """`carried` are the files and folders that the build gets anyway."""
    needed = Needed()
    # Python runs in the engine's process, so where both have a library, it gets the engine's.
    command = [str(engine.loader), "--library-path", engine.search_path or "/nonexistent", "--list"]
    for path in (engine.path, *programs, *optional):
        listing = subprocess.run([*command, str(path)], capture_output=True, errors="replace")
        if not listing.returncode:
            for name, found in _FOUND.findall(listing.stdout):
                needed.files.setdefault(name, Path(found).resolve())
        elif path in optional:
            needed.unloadable.append(path)
        else:
            raise ExportError(f"{path.name} cannot be loaded: {listing.stderr.strip()}")
    if "libc.so.6" not in needed.files or engine.loader.name not in LOADER_FOLDERS:
        raise ExportError("Only an export template for glibc on x86-64 or Arm can carry Python.")
    beside_libc = map(needed.files["libc.so.6"].with_name, GLIBC)
    needed.files |= {path.name: path.resolve() for path in beside_libc if path.exists()}
    carried = [path.resolve() for path in carried]
    needed.files = {
        name: path
        for name, path in needed.files.items()
        if not (name.startswith("libpython") or any(map(path.is_relative_to, carried)))
    }
    return needed


def carry(runtime: Path, loader: Path, files: dict[str, Path]) -> str:
    """Return the loader's path. It leads to ours from runtime/system, and to any other from /."""
    relative = f"{LOADER_FOLDERS[loader.name]}/{loader.name}"
    (runtime / "system" / relative).parent.mkdir(parents=True)
    shutil.copy(loader, runtime / "system" / relative)
    for name, path in files.items():
        is_system = any(fnmatch(name, pattern) for pattern in SYSTEM)
        shutil.copyfile(path, runtime / ("system" if is_system else "libraries") / name)
    return relative


def glibc_version(libc: Path) -> tuple[int, int]:
    """Return the newest interface that this C library offers."""
    return 2, max(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", libc.read_bytes())))
