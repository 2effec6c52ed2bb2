"""Fetch a file of a known checksum, trusting the certificates that the system trusts."""

import hashlib
import http.client
import ssl
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from . import environments
from .steps import NETWORK_CURE, SetupError, show_detail

CHUNK_BYTES = 2**18
SILENCE_MAX_S = 30
CERTIFICATE_CURE = (
    "This computer does not trust the server's certificate. Check its clock; behind a proxy that "
    "inspects traffic, add the proxy's certificate to the system's."
)


def save(url: str, path: Path, algorithm: str, checksum: str, bytes_max: int) -> None:
    digest = hashlib.new(algorithm)
    with path.open("wb") as file:
        for chunk in chunks(url, bytes_max):
            digest.update(chunk)
            file.write(chunk)
    if digest.hexdigest() != checksum:
        path.unlink()
        raise SetupError(
            f"{path.name} does not match its published checksum, so it was thrown away.\n"
            "Try again; if that fails too, something between you and the server is altering it."
        )


def chunks(url: str, bytes_max: int) -> Iterator[bytes]:
    context = _system_trust() if url.startswith("https:") else None
    try:
        with urllib.request.urlopen(url, timeout=SILENCE_MAX_S, context=context) as response:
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
        is_untrusted = isinstance(reason, ssl.SSLCertVerificationError)
        cure = CERTIFICATE_CURE if is_untrusted else NETWORK_CURE
        raise SetupError(f"could not download {url}: {reason}\n{cure}") from error


def _system_trust() -> ssl.SSLContext:
    """python.org's Python for macOS has no certificates of its own until a script is run."""
    environments.make_importable("downloads")
    import truststore

    context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return context
