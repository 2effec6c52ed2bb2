"""Separate random streams from one secret. Knowing a stream tells nothing of any other."""

import hashlib

import numpy as np

SECRET_BYTES = 16


def secret_from_seed(seed: int) -> bytes:
    return seed.to_bytes(SECRET_BYTES, "little")


def derive(secret: bytes, purpose: str) -> bytes:
    """Make a child secret, from which the parent cannot be worked out."""
    return hashlib.sha256(secret + purpose.encode()).digest()[:SECRET_BYTES]


def generator(secret: bytes, purpose: str) -> np.random.Generator:
    """Return a fast stream, which repeats exactly only under the same version of numpy."""
    return np.random.default_rng(int.from_bytes(derive(secret, purpose), "little"))


class HashStream:
    """SHA-256 in counter mode: unpredictable, and the same in every version of everything."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._drawn = 0

    def uniform(self) -> float:
        """Draw from [0, 1)."""
        self._drawn += 1
        digest = hashlib.sha256(self._secret + self._drawn.to_bytes(8, "little")).digest()
        return (int.from_bytes(digest[:8], "little") >> 11) / (1 << 53)
