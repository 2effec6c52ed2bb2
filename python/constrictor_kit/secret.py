"""Random numbers from a secret. Seeing some of them tells nothing of the rest."""

import hashlib

SECRET_BYTES = 16


def secret_from_seed(seed: int) -> bytes:
    return seed.to_bytes(SECRET_BYTES, "little")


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
