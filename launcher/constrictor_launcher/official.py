"""Download Godot's official release, and check it against the checksum published beside it."""

import zipfile
from pathlib import Path

from . import downloads
from .steps import SetupError

CHECKSUMS = "SHA512-SUMS.txt"
CHECKSUMS_BYTES_MAX = 10**6
ARCHIVE_BYTES_MAX = 500 * 10**6


def unpack(release_url: str, archive_name: str, folder: Path, bytes_max: int | None = None) -> None:
    """Unpack one archive of a release into `folder`, but only if it is what was published."""
    expected = _published_checksum(release_url, archive_name)
    archive, url = folder / archive_name, f"{release_url}/{archive_name}"
    downloads.save(url, archive, "sha512", expected, bytes_max or ARCHIVE_BYTES_MAX)
    try:
        with zipfile.ZipFile(archive) as contents:
            contents.extractall(folder)
    except zipfile.BadZipFile as error:
        raise SetupError(f"{url} is not a zip archive: {error}") from error
    archive.unlink()


def _published_checksum(release_url: str, archive_name: str) -> str:
    listing = b"".join(downloads.chunks(f"{release_url}/{CHECKSUMS}", CHECKSUMS_BYTES_MAX))
    for line in listing.decode(errors="replace").splitlines():
        checksum, _, name = line.partition(" ")
        if name.strip(" *") == archive_name:
            return checksum.lower()
    raise SetupError(f"{release_url}/{CHECKSUMS} lists no checksum for {archive_name}.")
