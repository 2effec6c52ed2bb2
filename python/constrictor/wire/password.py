"""Proves that a client knows the password without sending it."""

import hashlib
import hmac

_ROUNDS = 100_000


def stretch(password: str, salt: bytes) -> bytes:
    """Make each guess slow for a false server, which has a proof to test guesses against."""
    return hashlib.pbkdf2_hmac("sha256", password.encode("utf-8", "replace"), salt, _ROUNDS)


def prove(key: bytes, nonce: bytes, fingerprint: str) -> bytes:
    """It names the key of the server that it is given to, so no other server accepts it."""
    return hmac.digest(key, nonce + fingerprint.encode(), "sha256")
