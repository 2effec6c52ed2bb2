"""Download Godot's official release, and check it against the checksum published beside it."""

import hashlib
import http.client
import urllib.error
import urllib.request
import zipfile
from collections.abc import Iterator
from pathlib import Path

from .steps import NETWORK_CURE, SetupError, show_detail

CHECKSUMS = "SHA512-SUMS.txt"
CHECKSUMS_BYTES_MAX = 10**6
ARCHIVE_BYTES_MAX = 500 * 10**6
CHUNK_BYTES = 2**18
SILENCE_MAX_S = 30


def unpack(release_url: str, archive_name: str, folder: Path) -> None:
    """Unpack one archive of a release into `folder`, but only if it is what was published."""
    expected = _published_checksum(release_url, archive_name)
    archive, digest = folder / archive_name, hashlib.sha512()
    with archive.open("wb") as file:
        for chunk in _download(f"{release_url}/{archive_name}", ARCHIVE_BYTES_MAX):
            digest.update(chunk)
            file.write(chunk)
    if digest.hexdigest() != expected:
        raise SetupError(
            f"{archive_name} does not match its published checksum, so it was thrown away.\n"
            "Try again; if that fails too, something between you and the server is altering it."
        )
    try:
        with zipfile.ZipFile(archive) as contents:
            contents.extractall(folder)
    except zipfile.BadZipFile as error:
        raise SetupError(f"{release_url}/{archive_name} is not a zip archive: {error}") from error
    archive.unlink()


def _published_checksum(release_url: str, archive_name: str) -> str:
    listing = b"".join(_download(f"{release_url}/{CHECKSUMS}", CHECKSUMS_BYTES_MAX))
    for line in listing.decode(errors="replace").splitlines():
        checksum, _, name = line.partition(" ")
        if name.strip(" *") == archive_name:
            return checksum.lower()
    raise SetupError(f"{release_url}/{CHECKSUMS} lists no checksum for {archive_name}.")


def _download(url: str, bytes_max: int) -> Iterator[bytes]:
    try:
        with urllib.request.urlopen(url, timeout=SILENCE_MAX_S) as response:
            total, received = int(response.headers.get("Content-Length", 0)), 0
            while chunk := response.read(CHUNK_BYTES):
                received += len(chunk)
                if received > bytes_max:
                    raise SetupError(f"{url} is larger than {bytes_max // 10**6} MB.")
                show_detail(f"{received // 10**6} of {total // 10**6 or '?'} MB")
                yield chunk
            if received < total:
                raise ConnectionError(f"it broke off after {received} of {total} bytes")
    except (urllib.error.HTTPError, ValueError) as error:
        raise SetupError(f"could not download {url}: {error}") from error
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise SetupError(f"could not download {url}: {reason}\n{NETWORK_CURE}") from error
