"""The Python that a build carries: conda-forge's, pinned by checksum in pythons.json.

`python3 -m tools.pythons` writes that file. Nothing is installed: the packages are only unpacked.
"""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from . import cache, environments

PINS = Path(__file__).with_name("pythons.json")
CHANNEL = "conda-forge"
PACKAGE_BYTES_MAX = 100 * 10**6
PEAK_MEGABYTES = 400
NOTICES = "notices"
"""The folder with a folder of licence files for each package, named `NAME VERSION`."""


@dataclass(frozen=True)
class PinnedPython:
    subdir: str
    """conda's name for the system and processor."""
    version: str
    packages: dict[str, str]
    """The SHA-256 of each, by its path in the channel."""
    places: dict[str, str]
    """Where a build has its `executable`, `libpython` and `standard_library`."""
    parts: dict[str, str]
    """All that a build gets: where it is in the packages, by its place in the build's Python."""

    @property
    def short_version(self) -> str:
        return self.version.rpartition(".")[0]

    def ensure(self) -> Path:
        """Return the folder in which the packages lie, unpacked over each other."""
        title = f"fetching Python {self.version} for {self.subdir}"
        entry = cache.CacheEntry(
            f"python-{self.subdir}",
            (self.packages, NOTICES),
            title,
            PEAK_MEGABYTES,
            lambda folder: unpack(self.packages, folder),
        )
        if not entry.is_complete():
            environments.ensure(environments.TOOLS, "export")  # A step of its own.
        return entry.ensure()


def pinned() -> dict[str, PinnedPython]:
    pins = json.loads(PINS.read_bytes())
    return {subdir: PinnedPython(subdir, **facts) for subdir, facts in pins.items()}


def unpack(packages: Mapping[str, str], folder: Path) -> None:
    from . import downloads  # Its HTTP and TLS imports would slow every warm start.

    environments.make_importable("export")
    from rattler import Channel, package_streaming

    channel = os.environ.get("CONSTRICTOR_CONDA_URL") or Channel(CHANNEL).base_url
    for path, checksum in packages.items():
        archive, contents = folder / path.rpartition("/")[2], folder / "unpacking"
        url = f"{channel.rstrip('/')}/{path}"
        downloads.save(url, archive, "sha256", checksum, PACKAGE_BYTES_MAX)
        package_streaming.extract(archive, contents)
        archive.unlink()
        notices = folder / NOTICES / " ".join(archive.name.rsplit("-", 2)[:2])
        notices.parent.mkdir(exist_ok=True)
        if (contents / "info/licenses").is_dir():
            (contents / "info/licenses").rename(notices)
        else:
            notices.mkdir()
            licence = json.loads((contents / "info/index.json").read_bytes())["license"]
            (notices / "SPDX.txt").write_text(f"SPDX-License-Identifier: {licence}\n", "utf-8")
        shutil.rmtree(contents / "info")
        for file in [file for file in contents.rglob("*") if file.is_symlink() or file.is_file()]:
            place = folder / file.relative_to(contents)
            place.parent.mkdir(parents=True, exist_ok=True)
            file.replace(place)
        shutil.rmtree(contents)
