"""Separate random streams from one secret. Knowing a stream tells nothing of any other."""

import hashlib

import numpy as np

from constrictor_kit.secret import SECRET_BYTES


def derive(secret: bytes, purpose: str) -> bytes:
    """Make a child secret, from which the parent cannot be worked out."""
    return hashlib.sha256(secret + purpose.encode()).digest()[:SECRET_BYTES]


def generator(secret: bytes, purpose: str) -> np.random.Generator:
    """Return a fast stream, which repeats exactly only under the same version of numpy."""
    return np.random.default_rng(int.from_bytes(derive(secret, purpose), "little"))
