"""A host's lasting key, with the self-signed certificate that TLS needs. It uses no engine."""

import datetime
import hmac
import os
import ssl
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from constrictor_kit.address import fingerprint_of

FILE_BYTES_MAX = 16 * 1024
_PEM, _DER = serialization.Encoding.PEM, serialization.Encoding.DER


class HostKey:
    def __init__(self, key: Ed25519PrivateKey | None = None) -> None:
        """With no key, it makes one that lasts as long as this object."""
        self._key = key or Ed25519PrivateKey.generate()
        certificate = _certificate(self._key)
        self.fingerprint = fingerprint_in(certificate.public_bytes(_DER))
        self.context = _context(ssl.PROTOCOL_TLS_SERVER)
        self.context.num_tickets = 0
        password = os.urandom(16).hex().encode()
        with TemporaryDirectory() as folder:  # `ssl` reads only files.
            locked = _as_pem(self._key, serialization.BestAvailableEncryption(password))
            (path := Path(folder, "key.pem")).write_bytes(locked + certificate.public_bytes(_PEM))
            self.context.load_cert_chain(path, password=password)

    def secret_for(self, purpose: str) -> str:
        return hmac.digest(self._key.private_bytes_raw(), purpose.encode(), "sha256")[:16].hex()


def load_key(path: Path) -> HostKey:
    """Make the file if there is none. Raises OSError, or ValueError if it holds something else."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        _create(path, _as_pem(Ed25519PrivateKey.generate(), serialization.NoEncryption()))
    with path.open("rb") as file:
        data = file.read(FILE_BYTES_MAX)
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        if isinstance(key := serialization.load_pem_private_key(data, None), Ed25519PrivateKey):
            return HostKey(key)
    raise ValueError(
        f"{path} is not an Ed25519 key in PEM. Restore it, or delete it to have a new one made."
    )


def fingerprint_in(certificate_der: bytes) -> str:
    """Raises ValueError. It is of the key alone, since nothing else in the certificate counts."""
    try:
        key = x509.load_der_x509_certificate(certificate_der).public_key()
    except (x509.InvalidVersion, UnsupportedAlgorithm) as error:
        raise ValueError(str(error)) from None
    return fingerprint_of(key.public_bytes(_DER, serialization.PublicFormat.SubjectPublicKeyInfo))


def guest_context() -> ssl.SSLContext:
    """No authority vouches for a host. TLS proves that it holds its key, and we check which."""
    context = _context(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _context(side: int) -> ssl.SSLContext:
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    # Or a caller could choose a group that stalls the host. Python 3.11.2 cannot name X25519.
    context.set_ecdh_curve("prime256v1")
    return context


def _create(path: Path, data: bytes) -> None:
    """Whole or not at all, and for its owner alone. Of two servers at once, the first wins."""
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        with open(draft := Path(folder, path.name), "xb") as file:
            draft.chmod(0o600)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        try:
            os.link(draft, path)
        except OSError:  # It exists, or the disk has no links.
            if not path.exists():
                draft.replace(path)


def _as_pem(key: Ed25519PrivateKey, lock: serialization.KeySerializationEncryption) -> bytes:
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, lock)


def _certificate(key: Ed25519PrivateKey) -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "host")])
    lifetime = datetime.datetime(2000, 1, 1), datetime.datetime(9999, 12, 31)
    return x509.CertificateBuilder(name, name, key.public_key(), 1, *lifetime).sign(key, None)
